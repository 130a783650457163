// Reading /proc and /sys. A file that is absent reads as empty.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lanewarp {

std::string read_line(const std::filesystem::path& file);

/// The number after `key`, in a file of lines that start `key number`.
std::optional<std::uint64_t> read_field(const std::filesystem::path& file, std::string_view key);

/// The folders of this process's control group for `controller` and of all its ancestors, in either version
/// of the hierarchy: a limit in any of them binds.
std::vector<std::filesystem::path> control_groups(std::string_view controller,
                                                  const std::filesystem::path& root);

}  // namespace lanewarp
