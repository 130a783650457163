#include "benchmarks/cli/option_parser.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewarp {

OptionParser::OptionParser(const char* introduction, const char* footer, const std::string& version)
    : app_(std::make_unique<CLI::App>(introduction, "lanewarp")) {
  app_->footer(footer);
  app_->get_formatter()->enable_description_formatting(false);
  app_->get_formatter()->enable_footer_formatting(false);
  app_->set_version_flag("--version", version);
  app_->allow_extras();
}

OptionParser::~OptionParser() = default;

void OptionParser::value(const std::string& name, const char* kind, const std::string& help, Take take) {
  // As a plain callback, because CLI11 would split "[a,b]" into a list, which a regular expression or a
  // file's name may look like.
  const auto take_all = [name, take = std::move(take)](const CLI::results_t& values) {
    try {
      for (const std::string& text : values) take(text);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("{}: {}", name, error.what()));
    }
    return true;
  };
  app_->add_option(name, CLI::callback_t(take_all), help)->type_name(kind)->take_all()->group(group_);
  names_.push_back(name);
}

void OptionParser::list(const std::string& name, const std::string& help, Take take) {
  value(name, "LIST", help, [take = std::move(take)](const std::string& text) {
    for (const std::string& item : split(text, ',')) take(item);
  });
}

void OptionParser::flag(const std::string& name, const std::string& help, std::function<void()> set) {
  app_->add_flag_callback(name, std::move(set), help)->group(group_);
  names_.push_back(name);
}

bool OptionParser::has(const std::string& name) const { return app_->get_option_no_throw(name) != nullptr; }

std::optional<std::vector<std::string>> OptionParser::parse(std::vector<std::string> arguments) {
  std::ranges::reverse(arguments);  // as CLI11 takes them
  try {
    app_->parse(arguments);
  } catch (const CLI::Success& done) {
    app_->exit(done);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  return app_->remaining();
}

}  // namespace lanewarp
