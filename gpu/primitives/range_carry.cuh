#pragma once

#include "common/carry.hpp"
#include "gpu/kernel.hpp"

namespace lanewarp::gpu {

/// A call may come as several ranges, a launch for each. This total of those so far lives in scratch; the
/// range that starts at 0 starts it afresh.
template <class T>
class RangeCarry {
 public:
  __device__ Total<T> total_before(Range range) const { return before(range).total(); }

  /// In one thread. Returns the total up to the range's end.
  __device__ Total<T> add(Range range, Total<T> range_sum) {
    Carry<T> carry = before(range);
    carry.add(range_sum);
    running_ = carry;
    return carry.total();
  }

 private:
  __device__ Carry<T> before(Range range) const { return range.begin == 0 ? Carry<T>{} : running_; }

  Carry<T> running_;
};

}  // namespace lanewarp::gpu
