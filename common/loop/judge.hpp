// Judging a user's loop by its reference, which is given for one period of the input.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <string>
#include <vector>

#include "common/loop/interval.hpp"
#include "common/workloads/sums.hpp"

namespace lanewarp::loop {

template <class T>
std::string in_words(const Interval<T>& expected) {
  if (expected.is_empty()) return "nan";
  return expected.is_point() ? fmt::format("{}", expected.low)
                             : fmt::format("from {} to {}", expected.low, expected.high);
}

template <class T>
Judge judge_elements(std::vector<Interval<T>> expected, std::string role, std::size_t output) {
  return [expected = std::move(expected), role = std::move(role), output](const Arguments& after) {
    const T* got = after.array<T>(output);
    const auto at = [&](std::size_t i) -> const Interval<T>& { return expected[i % expected.size()]; };
    return check_elements(
        role, got, after.n, [&](std::size_t i) { return in_words(at(i)); },
        [&](std::size_t i) { return at(i).contains(got[i]); });
  };
}

/// Whether the terms are whole numbers whose partial sums T holds, in any order that a kernel would take.
template <class T>
bool is_summed_exactly(const std::vector<Interval<T>>& terms, std::size_t n) {
  constexpr double deviations = 8;
  double sum = 0;
  double squares = 0;
  for (const Interval<T>& term : terms) {
    const auto value = static_cast<double>(term.low);
    if (!term.is_point() || term.may_be_nan || value != std::floor(value)) return false;
    sum += value;
    squares += value * value;
  }
  const double periods = terms.empty() ? 0 : static_cast<double>(ceil_div(n, terms.size()));
  return periods * (std::abs(sum) + (deviations * std::sqrt(squares))) <
         std::ldexp(1.0, std::numeric_limits<T>::digits);
}

/// The error is the distance from the nearest sum that right terms could have.
template <class T>
Judge judge_sum(const std::vector<Interval<T>>& terms, std::size_t n, Data data, std::size_t output) {
  const auto sum_of = [&](T Interval<T>::* end) {
    return team::sum(n, [&](std::size_t i) {
      const Interval<T>& term = terms[i % terms.size()];
      return ReferenceSum<T>::of(term.is_empty() ? std::numeric_limits<T>::quiet_NaN() : term.*end);
    });
  };
  const ReferenceSum<T> low = sum_of(&Interval<T>::low);
  const ReferenceSum<T> high = std::ranges::all_of(terms, [](const auto& term) { return term.is_point(); })
                                   ? low
                                   : sum_of(&Interval<T>::high);
  const bool may_be_nan = std::ranges::any_of(terms, &Interval<T>::may_be_nan) ||
                          (std::isinf(low.special) && low.special == -high.special);
  if (!is_summed_exactly(terms, n)) data = Data::timed;

  return [=](const Arguments& after) -> Verdict {
    const T got = *after.array<T>(output);
    if ((may_be_nan && std::isnan(got)) || (low.rounded() < got && got < high.rounded())) return {};
    const double error = std::min(low.error_of(got, data), high.error_of(got, data));
    // Each addition is off by half an epsilon at most, so even a baseline cannot drift further.
    if (error > static_cast<double>(n) * std::numeric_limits<T>::epsilon())
      return {.fault = fmt::format("the sum is {}, not {}", got, low.rounded())};
    return {.rel_error = error};
  };
}

}  // namespace lanewarp::loop
