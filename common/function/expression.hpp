// The arithmetic of --length, --values and --set. The Python package parses it; here it is evaluated.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace lanewarp::function {

/// A long double holds every 64-bit integer.
using Values = std::map<std::string, long double, std::less<>>;

struct Expression {
  std::string text{};
  std::vector<std::string> postfix{};  ///< numbers, names and the operators + - * / % ^

  /// With `whole`, division truncates as it does in C. Throws UsageError for a result that is not finite.
  long double evaluate(const Values& values, bool whole) const;
};

}  // namespace lanewarp::function
