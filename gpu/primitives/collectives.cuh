// How threads combine their values: the lanes of a warp, the warps of a block, and the blocks of a grid.
// `Combine` is `Plus`, `Min` or `Max`; the comments speak of sums.
#pragma once

#include <cstring>
#include <type_traits>

#include "common/carry.hpp"
#include "gpu/launch.cuh"
#include "gpu/primitives/vector.cuh"

namespace lanewarp::gpu {

// ---- A warp, through shuffles.

inline constexpr unsigned all_lanes = 0xFFFFFFFF;

__device__ inline unsigned lane_index() { return threadIdx.x % warp_size; }
__device__ inline unsigned warp_index() { return threadIdx.x / warp_size; }

/// How many of the lanes in a ballot come before this one.
__device__ inline int lanes_before(unsigned ballot) { return __popc(ballot & ((1U << lane_index()) - 1)); }

template <class T>
__device__ T shuffle_xor(T value, unsigned distance) {
  return __shfl_xor_sync(all_lanes, value, static_cast<int>(distance));
}

__device__ inline FloatPair shuffle_xor(FloatPair value, unsigned distance) {
  return {shuffle_xor(value.high, distance), shuffle_xor(value.low, distance)};
}

/// A butterfly: every lane gets the sum, always added in the same order.
template <class Combine = Plus, class T>
__device__ T warp_reduce(T value) {
  for (unsigned distance = warp_size / 2; distance > 0; distance /= 2) {
    value = Combine{}(value, shuffle_xor(value, distance));
  }
  return value;
}

#if __CUDA_ARCH__ >= 800  // which has an instruction for these
template <>
__device__ inline int warp_reduce<Min>(int value) {
  return __reduce_min_sync(all_lanes, value);
}

template <>
__device__ inline int warp_reduce<Max>(int value) {
  return __reduce_max_sync(all_lanes, value);
}
#endif

/// Inclusive: lane k gets the sum of lanes 0 to k.
template <class Combine = Plus, class T>
__device__ T warp_scan(T value) {
  for (unsigned distance = 1; distance < warp_size; distance *= 2) {
    const T earlier = __shfl_up_sync(all_lanes, value, distance);
    if (lane_index() >= distance) value = Combine{}(earlier, value);
  }
  return value;
}

/// Turns `warp_scan`'s result into the exclusive scan.
template <class Combine = Plus, class T>
__device__ T warp_exclusive(T inclusive) {
  const T earlier = __shfl_up_sync(all_lanes, inclusive, 1);
  return lane_index() == 0 ? Combine::template identity<T> : earlier;
}

// ---- Any threads of a block, through an entry in shared memory.

__device__ inline float exchange(float* entry, float value) { return atomicExch(entry, value); }

__device__ inline double exchange(double* entry, double value) {
  return __longlong_as_double(static_cast<long long>(
      atomicExch(reinterpret_cast<unsigned long long*>(entry), __double_as_longlong(value))));
}

/// Atomic, but the entry holds the sum only after a barrier. A float's `atomicAdd` in shared memory is a
/// compare-and-swap loop, which every bank conflict repeats. So the thread takes the entry out and puts the
/// sum back. Only what another thread has left there in between needs the loop.
template <class T>
__device__ void add_to_shared(T* entry, T term) {
  if constexpr (std::is_floating_point_v<T>) {
    term = exchange(entry, exchange(entry, 0) + term);
    if (term == 0) return;
  }
  atomicAdd(entry, term);
}

// ---- A block, through shared memory. Every thread of the block must take part.

/// The textbook tree, for a block of any size: half of the threads add the other half's values, again and
/// again. It uses one T of dynamic shared memory for each thread. Thread 0 gets the sum.
template <class T>
__device__ T block_tree_sum(T value) {
  T* values = dynamic_shared<T>();
  values[threadIdx.x] = value;
  for (unsigned left = blockDim.x; left > 1;) {
    const unsigned half = (left + 1) / 2;
    __syncthreads();
    if (threadIdx.x + half < left) values[threadIdx.x] = add(values[threadIdx.x], values[threadIdx.x + half]);
    left = half;
  }
  return threadIdx.x == 0 ? values[0] : T{0};
}

/// The same with shuffles, for whole warps: one barrier instead of one for each level. Warp 0 gets the sum.
/// Two calls need a barrier between them.
template <class Combine = Plus, class T>
__device__ T block_reduce(T value) {
  constexpr T identity = Combine::template identity<T>;
  __shared__ T warp_sums[warp_size];  // NOLINT(*-avoid-c-arrays)
  value = warp_reduce<Combine>(value);
  if (lane_index() == 0) warp_sums[warp_index()] = value;
  __syncthreads();
  if (warp_index() != 0) return identity;
  return warp_reduce<Combine>(lane_index() < blockDim.x / warp_size ? warp_sums[lane_index()] : identity);
}

// ---- A grid, through global memory.

/// CUDA has its 64-bit integer `atomicAdd` for `unsigned long long` alone. Also for shared memory.
template <class T>
__device__ void atomic_add(T* to, std::type_identity_t<T> term) {
  if constexpr (std::is_integral_v<T> && sizeof(T) == sizeof(long long)) {
    atomicAdd(reinterpret_cast<unsigned long long*>(to), term);
  } else {
    atomicAdd(to, term);
  }
}

/// True in the one block that gets here last, which then sees all that thread 0 of every block has written.
/// No block waits for another. `arrived` is zero before and after.
__device__ inline bool is_last_block(unsigned* arrived) {
  bool last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    last = atomicInc(arrived, gridDim.x - 1) == gridDim.x - 1;
    if (last) __threadfence();
  }
  return __syncthreads_or(static_cast<int>(last)) != 0;
}

/// A pipelined call comes as several ranges, with a launch for each. This total of those so far lives in
/// scratch; the range that starts at 0 starts it afresh.
template <class T, class Combine = Plus>
class RangeCarry {
 public:
  __device__ Total<T, Combine> total_before(Range range) const { return before(range).total(); }

  /// In one thread. Returns the total up to the range's end.
  __device__ Total<T, Combine> add(Range range, Total<T, Combine> range_sum) {
    Carry<T, Combine> carry = before(range);
    carry.add(range_sum);
    running_ = carry;
    return carry.total();
  }

 private:
  __device__ Carry<T, Combine> before(Range range) const {
    return range.begin == 0 ? Carry<T, Combine>{} : running_;
  }

  Carry<T, Combine> running_;
};

/// A value on its way to another block. Each word holds 32 bits of it, and a tag as their ready flag. An
/// 8-byte store is atomic, so the flag needs no fence.
template <class T>
struct alignas(2 * sizeof(T)) Tagged {
  static constexpr int count = sizeof(T) / 4;
  unsigned long long words[count];  // NOLINT(*-avoid-c-arrays)

  __device__ void store(T value, unsigned tag) volatile {
    Vector<unsigned, count> bits;
    memcpy(&bits, &value, sizeof(value));
    const auto word = [&](int k) { return (static_cast<unsigned long long>(tag) << 32U) | bits.at[k]; };
    if constexpr (count == 1) {
      words[0] = word(0);
    } else {
      asm volatile("st.volatile.global.v2.u64 [%0], {%1, %2};"
                   :
                   : "l"(words), "l"(word(0)), "l"(word(1))
                   : "memory");
    }
  }

  /// Two words go in one request, since the polls for a line queue up in L2.
  __device__ Tagged load() const volatile {
    Tagged copy;
    if constexpr (count == 1) {
      copy.words[0] = words[0];
    } else {
      asm volatile("ld.volatile.global.v2.u64 {%0, %1}, [%2];"
                   : "=l"(copy.words[0]), "=l"(copy.words[1])
                   : "l"(words));
    }
    return copy;
  }

  __device__ bool has(unsigned tag) const {
    bool all = true;
    for (const unsigned long long word : words) all &= word >> 32U == tag;
    return all;
  }

  __device__ T value() const {
    Vector<unsigned, count> bits;
    for (int k = 0; k < count; ++k) bits.at[k] = static_cast<unsigned>(words[k]);
    T whole;
    memcpy(&whole, &bits, sizeof(whole));
    return whole;
  }
};

/// Half a minute, which a debugger's slowdown does not reach.
inline constexpr long long polling_cycles = 1LL << 36U;

/// A deterministic look-back: each tile's sum is published in global memory, and later tiles poll for it.
///
/// Decoupled look-back adds whichever prefixes happen to be ready, so a floating-point scan changes from run
/// to run. Here a block adds up all earlier tiles' sums itself: of its N threads, thread k takes sums k, k +
/// N, and so on, and keeps its share from tile to tile. These are the same additions in the same order
/// whichever block that is, and there is no serial chain from tile to tile. A sum's tag is the number of the
/// launch, so nothing needs clearing between launches.
template <class T, class Combine>
class LookBack {
  using Wide = Total<T, Combine>;

 public:
  __device__ LookBack(Tagged<Wide>* sums, unsigned launch_number)
      : sums_(sums), launch_number_(launch_number) {}

  __device__ void publish(unsigned tile, Wide value) const { sums_[tile].store(value, launch_number_); }

  /// Issues the load that `share_before(end)` needs first, so that other work hides its latency.
  __device__ void issue_load(unsigned end) {
    if (next_ < end) loaded_ = sums_[next_].load();
  }

  /// This thread's share of the sums before tile `end`. It follows `issue_load(end)`, and `end` never goes
  /// down.
  __device__ Wide share_before(unsigned end) {
    const Timeout timeout(polling_cycles);
    for (; next_ < end; issue_load(end)) {
      if (loaded_.has(launch_number_)) {
        share_.add(loaded_.value());
        next_ += blockDim.x;
      } else if (timeout.has_passed()) {
        __trap();
      }
    }
    return share_.total();
  }

 private:
  volatile Tagged<Wide>* sums_;
  unsigned launch_number_;
  unsigned next_ = threadIdx.x;
  Tagged<Wide> loaded_{};
  Carry<T, Combine> share_;
};

/// The scratch of a kernel that uses `LookBack`. The published sums follow the struct. L2 serves one line's
/// requests in turn, so the tickets' atomics, the loads of `launches` and the polls each have their own.
template <class T, class Combine>
struct LookBackState {
  alignas(128) unsigned tickets;   ///< given out in this launch
  alignas(128) unsigned launches;  ///< so far. One thread sets it, once every block with work has published
  RangeCarry<T, Combine> ranges;

  using Sum = Tagged<Total<T, Combine>>;

  static std::size_t bytes_for(std::size_t sums) { return sizeof(LookBackState) + (sums * sizeof(Sum)); }

  __device__ Sum* sums() { return reinterpret_cast<Sum*>(this + 1); }
  __device__ unsigned earlier_launches() const { return __ldcg(&launches); }

  /// CUDA does not promise that blocks start in the order of `blockIdx`. But one that holds a ticket is
  /// resident or done, so waiting for earlier tickets cannot deadlock. A launch gives out `count`; the last
  /// resets the counter.
  __device__ unsigned take_ticket(unsigned count) { return atomicInc(&tickets, count - 1); }
};

}  // namespace lanewarp::gpu
