#include "common/host/system_files.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "common/text.hpp"

namespace lanewarp {

std::string read_line(const std::filesystem::path& file) {
  std::ifstream in(file);
  std::string line;
  std::getline(in, line);
  return std::string(trim(line));
}

std::optional<std::uint64_t> read_field(const std::filesystem::path& file, std::string_view key) {
  std::ifstream in(file);
  for (std::string line; std::getline(in, line);) {
    if (!line.starts_with(key) || line.find_first_of(" \t", key.size()) != key.size()) continue;
    std::string value;
    std::istringstream(line.substr(key.size())) >> value;
    return to_unsigned(value);
  }
  return std::nullopt;
}

std::vector<std::filesystem::path> control_groups(std::string_view controller,
                                                  const std::filesystem::path& root) {
  std::vector<std::filesystem::path> folders;
  std::ifstream in(root / "proc/self/cgroup");
  for (std::string line; std::getline(in, line);) {
    const std::vector<std::string> fields = split(line, ':');  // id, controllers (none in version 2), path
    if (fields.size() < 3) continue;
    const std::vector<std::string> controllers = split(fields[1], ',');
    if (!fields[1].empty() && std::ranges::find(controllers, controller) == controllers.end()) continue;
    folders.push_back(root / "sys/fs/cgroup" / fields[1]);
    // The path may have colons of its own, as containerd's do.
    const std::filesystem::path group = line.substr(line.find(':', line.find(':') + 1) + 1);
    for (const auto& step : group.relative_path()) folders.push_back(folders.back() / step);
  }
  return folders;
}

}  // namespace lanewarp
