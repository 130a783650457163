// Whether a version of a user's function gave what the serial function gives.
//
// Nothing is known of the function's arithmetic, so its sensitivity to rounding is measured: it runs again
// with every operation rounded up, and again with every one rounded down. An element may differ from the
// reference by a small multiple of what that does to it. Where the arithmetic is exact, that is nothing.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/function/description.hpp"
#include "common/function/fenced.hpp"

namespace lanewarp::function {

class Reference {
 public:
  /// Runs the serial function on a copy of `before`, which must outlive this. Throws Crash.
  Reference(const Description& function, const Arguments& before, Margins margins, unsigned seconds);

  Verdict judge(const Arguments& after);

  /// Whether another run gave the same bits.
  bool agrees_with(const Reference& other) const;

  /// The floating-point operations of the call, as its source has them.
  double flops() const { return flops_; }

  /// Whether it made a NaN or divided by zero. What then becomes of a sum or a minimum depends on the order.
  bool left_its_domain() const { return left_its_domain_; }

  /// The role of an output that still holds poison, if there is one.
  std::optional<std::string> partly_written() const;

 private:
  template <class T>
  Verdict judge_field(std::size_t position, const Field& field, const Arguments& after);

  /// Made when first needed. A run that does not come through is left out.
  const std::vector<FencedArrays>& perturbed();

  const Description& function_;
  Arguments before_;
  unsigned seconds_;
  FencedArrays expected_;
  std::optional<std::vector<FencedArrays>> perturbed_;
  double flops_ = 0;
  bool left_its_domain_ = false;
};

/// Such as "heat, at n = 64,".
std::string subject_of(const Description& function, std::size_t n);

}  // namespace lanewarp::function
