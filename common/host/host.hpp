// The CPU as this process may use it, and the conditions that would spoil a measurement on it.
#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "common/host/identity.hpp"

namespace lanewarp {

/// The data caches of one level, among the allowed processors. On a hybrid CPU they differ.
struct CacheLevel {
  struct Instance {
    std::size_t bytes;
    int first_thread;  ///< the first that runs on it, counted from 0
  };

  int level = 0;
  std::size_t bytes = 0;  ///< of the first thread's instance
  int instances = 0;
  int sharing = 0;               ///< processors on that instance
  std::vector<Instance> each{};  ///< in the order in which threads reach them

  std::size_t bytes_reached_by(int threads) const;
  std::size_t total_bytes() const { return bytes_reached_by(std::numeric_limits<int>::max()); }
};

struct Host {
  std::string model;
  std::vector<int> processors;  ///< allowed, in fill order: cores by their kind, then SMT siblings
  int performance_cores = 0;
  int cores = 0;
  int numa_nodes = 1;
  std::optional<double> quota;                         ///< a control group's limit, in processors
  int all_threads = 1;                                 ///< what `threads:all` means here
  int thread_limit = std::numeric_limits<int>::max();  ///< OpenMP gives no more, whatever is asked
  std::vector<CacheLevel> caches;                      ///< data caches, nearest first; never empty
  std::size_t line_bytes = 64;
  CpuIdentity identity{};
  std::vector<int> cores_by_kind{};  ///< fastest kind first

  /// The thread counts below `all_threads` at which a kind of processor is used up.
  std::vector<int> thread_tiers() const;
};

/// Reads the affinity mask, so it must come before any pinning. `other` takes the place of this machine: an
/// hwloc description such as "core:4 pu:2", or hwloc's XML.
Host detect_host(const std::string& other = "");

/// In these, `root` stands for `/`.
std::optional<double> cpu_quota(const std::filesystem::path& root = "/");
bool is_virtual(const std::filesystem::path& root = "/");
std::string huge_page_mode(const std::filesystem::path& root = "/");
std::vector<std::string> host_warnings(const Host& host, const std::filesystem::path& root = "/");

/// Grows by the time that the host's processors give to other processes, as the seconds of `now` pass.
double others_busy_seconds(const Host& host, double now, const std::filesystem::path& root = "/");

}  // namespace lanewarp
