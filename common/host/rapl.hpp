// The CPU's energy counters (RAPL), through Linux's powercap files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace lanewarp {

class Rapl {
 public:
  /// `root` stands for `/`.
  explicit Rapl(const std::filesystem::path& root);

  /// Empty if the counters can be read.
  const std::string& why_not() const { return why_not_; }

  /// The names of the zones that are added up: every package, and its DRAM where that has a counter.
  std::vector<std::string> zones() const;

  /// Since it was made. A counter wraps within minutes, so it must be asked more often than that.
  double joules();

 private:
  struct Zone {
    std::string name;
    std::filesystem::path counter;
    std::uint64_t range;  ///< in microjoules, like the counter
    std::uint64_t last;
  };

  std::vector<Zone> zones_;
  std::string why_not_;
  std::uint64_t microjoules_ = 0;
};

}  // namespace lanewarp
