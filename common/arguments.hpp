// What a kernel is handed, on either side: arrays and parameters, each with a name and a type.
#pragma once

#include <any>
#include <cstddef>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "common/ops.hpp"
#include "common/types.hpp"

namespace lanewarp {

enum class Access : std::uint8_t { in, out, in_out };

constexpr std::array<std::string_view, 3> names(Access) { return {"in", "out", "in_out"}; }

/// Code asked for an array or a parameter that its workload does not declare so.
class ArgumentError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

struct ArrayArgument {
  std::string_view role;
  Access access = Access::in;
  Type type = Type::f32;
  std::size_t length = 0;
  void* data = nullptr;

  std::span<std::byte> bytes() const { return {static_cast<std::byte*>(data), length * size_of(type)}; }
};

using Parameters = std::map<std::string, std::any, std::less<>>;

/// Every accessor throws ArgumentError for a wrong role or type.
struct Arguments {
  std::vector<ArrayArgument> arrays{};  ///< in the order that the workload declares them
  std::size_t n = 0;                    ///< the problem's size
  Parameters parameters{};
  std::size_t whole = 0;  ///< shorthand: the length of the first array that is needed whole
  double parameter = 0;   ///< shorthand: `Workload::parameter`

  /// For a kernel's view. An array that the workload declares `in` is no output, and one that is `out` no
  /// input.
  template <class T>
  const T* input(std::string_view role) const {
    return array<const T>(position_unless(Access::out, role));
  }

  template <class T>
  T* output(std::string_view role) const {
    return array<T>(position_unless(Access::in, role));
  }

  /// For a kernel that only moves an array's elements: T stands for any type of its width.
  template <class T>
  T* bits_of(std::string_view role) const {
    const std::size_t found = position_unless(std::is_const_v<T> ? Access::out : Access::in, role);
    if (size_of(arrays[found].type) != sizeof(T)) refuse_array(found, type_of<T>);
    return static_cast<T*>(arrays[found].data);
  }

  template <class T>
  T value(std::string_view name) const {
    const auto found = parameters.find(name);
    const T* typed = found == parameters.end() ? nullptr : std::any_cast<T>(&found->second);
    if (typed == nullptr) refuse_parameter(name, type_of<T>);
    return *typed;
  }

  std::size_t length(std::string_view role) const { return arrays[position(role)].length; }

  /// Whatever its access: for the code that fills inputs and checks outputs.
  template <class T>
  T* array(std::string_view role) const {
    return array<T>(position(role));
  }

  template <class T>
  T* array(std::size_t position) const {
    if (position >= arrays.size() || arrays[position].type != type_of<T>) refuse_array(position, type_of<T>);
    return static_cast<T*>(arrays[position].data);
  }

  std::size_t position(std::string_view role) const;
  std::size_t position_unless(Access access, std::string_view role) const;
  [[noreturn]] void refuse_array(std::size_t position, Type wanted) const;
  [[noreturn]] static void refuse_parameter(std::string_view name, Type wanted);
};

}  // namespace lanewarp
