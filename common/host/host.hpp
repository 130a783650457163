// The CPU as this process may use it, and the conditions that would spoil a measurement on it.
#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace lanewarp {

struct CacheLevel {
  int level = 0;
  std::size_t bytes = 0;  ///< of one instance
  int instances = 0;      ///< among the allowed processors
  int sharing = 0;        ///< processors on one instance

  std::size_t total_bytes() const { return bytes * static_cast<std::size_t>(instances); }
};

struct Host {
  std::string model;
  std::vector<int> processors;  ///< allowed, in fill order: performance cores, efficiency cores, SMT siblings
  int performance_cores = 0;
  int cores = 0;
  int numa_nodes = 1;
  std::optional<double> quota;                         ///< a control group's limit, in processors
  int all_threads = 1;                                 ///< what `threads:all` means here
  int thread_limit = std::numeric_limits<int>::max();  ///< OpenMP gives no more, whatever is asked
  std::vector<CacheLevel> caches;                      ///< data caches, nearest first; never empty
  std::size_t line_bytes = 64;

  /// The thread counts below `all_threads` at which a kind of processor is used up.
  std::vector<int> thread_tiers() const;
};

/// Reads the affinity mask, so it must come before any pinning. `synthetic` is an hwloc description such as
/// "core:4 pu:2", to take the place of this machine.
Host detect_host(const std::string& synthetic = "");

/// In these, `root` stands for `/`.
std::optional<double> cpu_quota(const std::filesystem::path& root = "/");
std::string huge_page_mode(const std::filesystem::path& root = "/");
std::vector<std::string> host_warnings(const Host& host, const std::filesystem::path& root = "/");

/// Grows by the time that the host's processors give to other processes, as the seconds of `now` pass.
double others_busy_seconds(const Host& host, double now, const std::filesystem::path& root = "/");

}  // namespace lanewarp
