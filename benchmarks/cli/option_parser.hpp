// Hands each word of a command line to its option, and prints the help. CLI11 is used here alone.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace lanewarp {

class OptionParser {
 public:
  /// Gets each value as it was typed. A UsageError that it throws is given the option's name.
  using Take = std::function<void(const std::string&)>;

  OptionParser(const char* introduction, const char* footer, const std::string& version);
  OptionParser(const OptionParser&) = delete;
  OptionParser& operator=(const OptionParser&) = delete;
  ~OptionParser();

  /// The heading in the help for the options that follow.
  void begin_group(std::string heading) { group_ = std::move(heading); }

  void value(const std::string& name, const char* kind, const std::string& help, Take take);

  /// `take` gets each item between commas.
  void list(const std::string& name, const std::string& help, Take take);

  void flag(const std::string& name, const std::string& help, std::function<void()> set);

  bool has(const std::string& name) const;

  /// Of the options that were added, in order.
  const std::vector<std::string>& names() const { return names_; }

  /// The words that no option took; absent after the help or the version was printed. Throws UsageError.
  std::optional<std::vector<std::string>> parse(std::vector<std::string> arguments);

 private:
  std::unique_ptr<CLI::App> app_;
  std::string group_;
  std::vector<std::string> names_;
};

}  // namespace lanewarp
