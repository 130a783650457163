// The inputs and the reference that `reduce` and `scan` share.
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

}  // namespace lanewarp
