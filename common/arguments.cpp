#include "common/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lanewarp {

std::size_t Arguments::position(std::string_view role) const {
  const auto found = std::ranges::find(arrays, role, &ArrayArgument::role);
  if (found == arrays.end()) throw ArgumentError(fmt::format("the workload has no array '{}'", role));
  return found - arrays.begin();
}

std::size_t Arguments::position_unless(Access access, std::string_view role) const {
  const std::size_t found = position(role);
  if (arrays[found].access != access) return found;
  throw ArgumentError(
      fmt::format("the array '{}' is only an {}", role, access == Access::in ? "input" : "output"));
}

void Arguments::refuse_array(std::size_t position, Type wanted) const {
  if (position >= arrays.size()) throw ArgumentError(fmt::format("the workload has no array {}", position));
  throw ArgumentError(fmt::format("the array '{}' holds {}, not {}", arrays[position].role,
                                  name_of(arrays[position].type), name_of(wanted)));
}

void Arguments::refuse_parameter(std::string_view name, Type wanted) {
  throw ArgumentError(fmt::format("the workload has no parameter '{}' of type {}", name, name_of(wanted)));
}

}  // namespace lanewarp
