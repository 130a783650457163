// How the blocks of one launch of a scan or a sum tell each other their sums.
//
// The usual look-back adds whichever partial results happen to be ready, so a floating-point scan changes
// from run to run. Here a block that needs the sums adds them all up for itself: of its N threads, thread k
// takes sums k, k + N, and so on. These are the same additions in the same order whichever block that is, and
// there is no chain from tile to tile.
#pragma once

#include <cstring>

#include "common/carry.hpp"
#include "gpu/launch.cuh"
#include "gpu/primitives/range_carry.cuh"
#include "gpu/primitives/vector.cuh"

namespace lanewarp::gpu {

/// Each 8-byte word carries 32 bits of a value and the number of the launch that wrote it. Such a store is
/// atomic, so a value needs no flag and no fence, and nothing needs clearing between launches.
using StampedWord = unsigned long long;

/// One thread's view of the sums.
template <class T>
class TileSums {
 public:
  static constexpr int words = sizeof(Total<T>) / 4;

  __device__ TileSums(StampedWord* sums, unsigned launch_number)
      : sums_(sums), launch_number_(launch_number) {}

  __device__ void publish(unsigned position, Total<T> value) const {
    Pack<unsigned, words> bits;
    memcpy(&bits, &value, sizeof(value));
    for (int k = 0; k < words; ++k)
      sums_[(position * words) + k] = (StampedWord{launch_number_} << 32U) | bits.at[k];
  }

  /// Starts the load that `share_before(end)` needs first, so that other work can hide it.
  __device__ void send_for(unsigned end) {
    if (next_ >= end) return;
    for (int k = 0; k < words; ++k) seen_.at[k] = sums_[(next_ * words) + k];
  }

  /// This thread's share of the sums before `end`. It follows `send_for(end)`, and `end` never goes down.
  __device__ Total<T> share_before(unsigned end) {
    const Patience patience(1LL << 36U);  // half a minute, which a debugger's slowdown does not reach
    for (; next_ < end; send_for(end)) {
      if (!take_seen() && patience.is_spent()) __trap();
    }
    return share_.total();
  }

 private:
  /// False if it is not yet published.
  __device__ bool take_seen() {
    Pack<unsigned, words> bits;
    for (int k = 0; k < words; ++k) {
      if (seen_.at[k] >> 32U != launch_number_) return false;
      bits.at[k] = static_cast<unsigned>(seen_.at[k]);
    }
    Total<T> value;
    memcpy(&value, &bits, sizeof(value));
    share_.add(value);
    next_ += blockDim.x;
    return true;
  }

  volatile StampedWord* sums_;
  unsigned launch_number_;
  unsigned next_ = threadIdx.x;
  Pack<StampedWord, words> seen_{};
  Carry<T> share_;
};

/// The scratch of a kernel whose blocks publish sums, which follow the struct.
template <class T>
struct alignas(16) SumBoard {
  unsigned tickets;   ///< given out in this launch
  unsigned launches;  ///< so far. One thread sets it, once every block with work has published
  RangeCarry<T> ranges;

  static std::size_t bytes_for(std::size_t sums) {
    return sizeof(SumBoard) + (sums * TileSums<T>::words * sizeof(StampedWord));
  }

  __device__ StampedWord* sums() { return reinterpret_cast<StampedWord*>(this + 1); }
  __device__ unsigned earlier_launches() const { return __ldcg(&launches); }

  /// Blocks need not run at once or in order, but one that holds a ticket is running or done. So a block may
  /// wait for those with earlier tickets. A launch gives out `count`; the last takes the counter back to
  /// zero.
  __device__ unsigned take_ticket(unsigned count) { return atomicInc(&tickets, count - 1); }

  /// Brings a sum's line into L2 before it is published. Otherwise the first read of it goes to memory.
  __device__ void warm(unsigned position) {
    asm volatile("prefetch.global.L2 [%0];" : : "l"(sums() + (position * TileSums<T>::words)));
  }
};

}  // namespace lanewarp::gpu
