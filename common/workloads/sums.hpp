// The inputs and the references of the workloads that add many terms up.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "common/check.hpp"

namespace lanewarp {

/// A plain sum in a type with at least 11 more bits than T and a far wider range, beside the sum of
/// magnitudes.
template <class T>
struct ReferenceSum {
  using Real = std::conditional_t<sizeof(T) == 4, double, long double>;
  using Wide = std::conditional_t<std::is_integral_v<T>, Wrapping<T>, Real>;
  Wide sum = 0;        ///< of the finite terms
  Real magnitude = 0;  ///< likewise
  T special = 0;       ///< the sum of the NaNs and infinities, which no order of additions changes

  static ReferenceSum of(T term) {
    if (!std::isfinite(term)) return {.special = term};
    return {static_cast<Wide>(term), std::abs(static_cast<Real>(term))};
  }

  /// Exact in f32, and rounded to the wide type's digits in f64.
  static ReferenceSum of_product(T a, T b) {
    if (!std::isfinite(a) || !std::isfinite(b)) return {.special = a * b};
    const Real product = static_cast<Real>(a) * b;
    return {product, std::abs(product)};
  }

  ReferenceSum& operator+=(const ReferenceSum& other) {
    sum += other.sum;
    magnitude += other.magnitude;
    special += other.special;
    return *this;
  }

  T rounded() const { return special != 0 ? special : static_cast<T>(sum); }

  /// Relative to the sum of magnitudes. Infinite when `got` is wrong rather than inaccurate.
  double error_of(T got, Data data) const {
    constexpr double wrong = std::numeric_limits<double>::infinity();
    if constexpr (std::is_floating_point_v<T>) {
      if (data == Data::timed && std::isfinite(got) && special == 0 && magnitude > 0) {
        const auto error = static_cast<double>(std::abs(got - sum) / magnitude);
        // No order of additions is off by more than everything that it added.
        return error <= 1 ? error : wrong;
      }
      // Then some order of additions overflows, and may meet an infinity of the other sign.
      if (!std::isfinite(got) && magnitude > std::numeric_limits<T>::max()) return 0;
    }
    return got == rounded() || same_computed(got, rounded()) ? 0 : wrong;
  }
};

/// A sum whose terms a kernel may add in any order. With k terms, or products, none is off by more than k
/// roundings of the sum of their magnitudes (Jeannerod and Rump, 2013); more than that is wrong.
template <class T>
class UnorderedSum {
 public:
  void add(const ReferenceSum<T>& term) {
    sum_ += term.sum;
    magnitude_ += static_cast<double>(term.magnitude);
    special_ += static_cast<float>(term.special);
    terms_ += terms_ < std::numeric_limits<std::uint32_t>::max() ? 1 : 0;
  }

  ReferenceSum<T> reference() const {
    const Real most =
        Real{std::numeric_limits<double>::max()} * terms_;  // for a magnitude that has overflowed
    return {sum_, std::min<Real>(magnitude_, most), static_cast<T>(special_)};
  }

  double error_of(T got, Data data) const {
    const ReferenceSum<T> exact = reference();
    const double error = exact.error_of(got, data);
    if (error == 0) return 0;
    using Limits = std::numeric_limits<T>;
    // The reference is rounded too, and a GPU's atomic addition flushes a denormal term or sum to zero.
    const Real each = (static_cast<Real>(Limits::epsilon()) / 2 * (1 + 0x1p-10)) +
                      (Real{2} * Limits::min() / exact.magnitude);
    return error <= each * terms_ ? error : std::numeric_limits<double>::infinity();
  }

 private:
  using Real = ReferenceSum<T>::Real;

  // There is one for each entry of a table, so these are narrower than the reference's own.
  ReferenceSum<T>::Wide sum_ = 0;
  double magnitude_ = 0;
  float special_ = 0;
  std::uint32_t terms_ = 0;
};

/// Judges each `got[k]` against the `UnorderedSum` that is `expected(k)`.
template <class T, class Expected>
Verdict check_sums(std::string_view role, const T* got, std::size_t count, Data data, Expected expected) {
  return worst_of(team::map_blocks(count, [&](Range block) {
    Verdict verdict;
    for (std::size_t k = block.begin; k < block.end; ++k) {
      verdict.rel_error = std::max(verdict.rel_error, expected(k).error_of(got[k], data));
      if (std::isinf(verdict.rel_error))
        return Verdict{
            .fault = fmt::format("{}[{}] is {}, not {}", role, k, got[k], expected(k).reference().rounded())};
    }
    return verdict;
  }));
}

/// What `reduce` and `scan` have in common: the array x, first.
class SumWorkload : public Workload {
 public:
  using Workload::Workload;

  void fill(const Problem& problem, Data data, std::uint64_t seed, const Arguments& arrays) const override;
  std::vector<std::string> warnings(const Problem& problem) const override;
};

/// 1, 2 or 3 with a random sign. Partial sums of these stay near the square root of n, far below 2^24, so
/// every order of additions is exact and one element lost or doubled changes the result.
constexpr int revealing_summand(Random random, std::size_t i) {
  const int step = static_cast<int>(random.below(i, 6)) - 3;
  return step < 0 ? step : step + 1;
}

template <class T>
void fill_summands(T* out, std::size_t n, Data data, Random random) {
  if (data == Data::timed) return fill_random(out, n, random);
  team::generate(out, n, [random](std::size_t i) { return static_cast<T>(revealing_summand(random, i)); });
}

}  // namespace lanewarp
