#include "common/function/expression.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewarp::function {
namespace {

long double applied(char operation, long double a, long double b, bool whole) {
  switch (operation) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    case '/':
      return whole ? std::trunc(a / b) : a / b;
    case '%':
      return std::fmod(a, b);
    default:
      return std::pow(a, b);
  }
}

}  // namespace

long double Expression::evaluate(const Values& values, bool whole) const {
  std::vector<long double> stack;
  for (const std::string& word : postfix) {
    if (const auto named = values.find(word); named != values.end()) {
      stack.push_back(named->second);
    } else if (const auto integer = to_unsigned(word)) {
      stack.push_back(static_cast<long double>(*integer));
    } else if (const auto real = to_finite(word)) {
      stack.push_back(*real);
    } else {
      const long double b = stack.at(stack.size() - 1);
      stack.pop_back();
      stack.back() = applied(word.front(), stack.at(stack.size() - 1), b, whole);
    }
  }
  if (!std::isfinite(stack.at(0))) throw UsageError(fmt::format("{} has no finite value", text));
  return whole ? std::trunc(stack[0]) : stack[0];
}

}  // namespace lanewarp::function
