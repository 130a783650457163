// The arrays that a user's files give one workload.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "common/input/user_array.hpp"

namespace lanewarp {

struct Source {
  std::string name{};  ///< in case names: for each array its file's base name, its entry and a short hash
  std::map<std::string, std::shared_ptr<const UserArray>, std::less<>> arrays{};  ///< by role

  /// Null if that role is generated.
  const UserArray* find(std::string_view role) const {
    const auto found = arrays.find(role);
    return found == arrays.end() ? nullptr : found->second.get();
  }
};

/// Something that was asked for and is not measured.
struct Omission {
  std::string name;
  std::string reason;
};

}  // namespace lanewarp
