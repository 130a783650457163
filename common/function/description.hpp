// What `try` has found out about a user's function, from its source and from a trace of its accesses.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/arguments.hpp"
#include "common/function/expression.hpp"

namespace lanewarp::function {

/// One number in an array's element: the element itself, or a member of a struct.
struct Field {
  std::string name;  ///< such as ".mass"; empty for the element itself
  std::size_t offset = 0;
  Type type = Type::f32;
  Expression low{};
  Expression high{};
  bool has_given_values = false;
};

struct Array {
  std::string role;
  Access access = Access::in;
  bool is_read = true;  ///< an array that is only written is in-out if the user gives its values
  bool is_const = false;
  bool is_returned = false;
  Type unit = Type::f32;  ///< the harness's element type: that of all the fields, or else bytes
  std::size_t element_bytes = 0;
  std::vector<Field> fields{};
  Expression length{};
  bool has_given_length = false;  ///< otherwise a file sets it
  bool starts_at_zero = false;    ///< an output that is written only in part
};

/// A parameter other than the size.
struct Scalar {
  std::string name;
  std::string axis;
  Type type = Type::f64;
  std::string fallback;
  std::map<std::string, Expression, std::less<>> values{};  ///< by their text
};

struct Description {
  std::string name;
  std::string file;
  std::string sha256;
  std::string formula;
  Type type = Type::f32;
  std::string size_name;
  Type size_type = Type::i64;
  std::vector<Scalar> scalars{};
  std::vector<Array> arrays{};
  bool is_element_wise = false;  ///< a part of its arrays may be passed as if it were the whole
  bool has_sums = false;         ///< of floating-point numbers, in an order that OpenMP leaves open
  bool has_arithmetic = false;
  bool needs_fresh_input = false;
  std::optional<double> tolerance{};
  std::size_t least_size = 1;
  double accesses_factor = 1;  ///< a call makes about factor * n^power accesses
  double accesses_power = 1;
  std::string reference{};  ///< the library with the serial function, whose sums are kept in long double
  std::string perturbed{};  ///< that with the function as it is, to be run with rounding up and down
};

}  // namespace lanewarp::function
