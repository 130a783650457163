// table[keys[i]] += terms[i] by atomics, which serves the histogram and the scatter-add: from the textbook
// kernels to the tuned ones.
#pragma once

#include "common/scatter.hpp"
#include "gpu/primitives/scatter_plan.hpp"
#include "gpu/primitives/scatter_window.cuh"

namespace lanewarp::gpu {

template <class T, class Key, class Terms>
void clear_if_asked(const Launch& on, const Scatter<T, Key, Terms>& s) {
  if (s.clears && on.range.begin == 0)
    check(cudaMemsetAsync(s.table, 0, s.size * sizeof(T), on.stream), "clearing the table");
}

template <class T, class Key, class Terms>
__global__ void add_each_atomically(Range range, Scatter<T, Key, Terms> s) {
  const std::size_t i = range.begin + thread_index();
  if (i < range.end) atomicAdd(s.table + s.keys[i], s.terms[i]);
}

template <class T, class Key, class Terms>
void scatter_by_atomics(const Launch& on, Scatter<T, Key, Terms> s) {
  clear_if_asked(on, s);
  launch(add_each_atomically<T, Key, Terms>, thread_per_element(on), on.range, s);
}

/// Privatisation: each block adds into a table of its own in shared memory, and then that to the global one.
template <class T, class Key, class Terms>
__global__ void add_through_shared(Range range, Scatter<T, Key, Terms> s) {
  T* table = dynamic_shared<T>();
  for (unsigned k = threadIdx.x; k < s.size; k += blockDim.x) table[k] = 0;
  __syncthreads();
  for (std::size_t i = range.begin + thread_index(); i < range.end; i += thread_count())
    atomicAdd(table + s.keys[i], s.terms[i]);
  __syncthreads();
  for (unsigned k = threadIdx.x; k < s.size; k += blockDim.x) {
    if (table[k] != 0) atomicAdd(s.table + k, table[k]);
  }
}

/// A table that does not fit leaves only the global atomics.
template <class T, class Key, class Terms>
void scatter_through_shared(const Launch& on, Scatter<T, Key, Terms> s) {
  const std::size_t bytes = s.size * sizeof(T);
  if (bytes > on.device.max_shared_bytes) return scatter_by_atomics(on, s);
  clear_if_asked(on, s);
  const Geometry wanted{.block = on.wanted.block != 0 ? on.wanted.block : on.device.max_block};
  launch(add_through_shared<T, Key, Terms>,
         {fill_device(on.range.size(), on.device, wanted), on.stream, bytes}, on.range, s);
}

template <int Width, class T>
__device__ Vector<T, Width> load_terms(const T* terms, std::size_t i) {
  return load_vector<Width>(terms + i);
}

template <int Width>
__device__ Vector<std::int32_t, Width> load_terms(Ones /*terms*/, std::size_t /*i*/) {
  Vector<std::int32_t, Width> ones;
  for (std::int32_t& one : ones.at) one = 1;
  return ones;
}

/// The same with 16-byte loads, two in flight, and with interleaved copies of the table. With 32 of them each
/// lane keeps to one bank, so no keys conflict, however skewed.
template <class T, class Key, class Terms>
__global__ void __launch_bounds__(private_table_threads,
                                  at_most_resident(private_table_threads, sizeof(T) == 4 ? 2 : 1))
    add_through_copies(Range range, Scatter<T, Key, Terms> s, unsigned copies) {
  constexpr int width = per_vector<Key>;
  const auto size = static_cast<unsigned>(s.size);
  T* tables = dynamic_shared<T>();
  T* mine = tables + (lane_index() & (copies - 1));
  for (unsigned k = threadIdx.x; k < size * copies; k += private_table_threads) tables[k] = 0;
  __syncthreads();
  // After `clear_entries` the inputs are ready, and only the table is not.
  if (!s.clears || range.begin != 0) await_previous_kernel();

  const auto add_vector = [&](Vector<Key> keys, Vector<T, width> terms) {
#pragma unroll
    for (int k = 0; k < width; ++k) add_to_shared(mine + (keys.at[k] * copies), terms.at[k]);
  };
  // The warps take turns by block, so that a short array reaches every block.
  const unsigned place = (((warp_index() * gridDim.x) + blockIdx.x) * warp_size) + lane_index();
  const std::size_t apart = thread_count() * width;
  std::size_t i = round_up(range.begin, width) + (place * width);
  for (; i + apart + width <= range.end; i += 2 * apart) {
    const Vector<Key> later_keys = load_vector<width>(s.keys + i + apart);
    const Vector<T, width> later_terms = load_terms<width>(s.terms, i + apart);
    add_vector(load_vector<width>(s.keys + i), load_terms<width>(s.terms, i));
    add_vector(later_keys, later_terms);
  }
  if (i + width <= range.end) add_vector(load_vector<width>(s.keys + i), load_terms<width>(s.terms, i));
  if (blockIdx.x == 0)
    VectorRange<width>{range}.for_edges(
        [&](std::size_t at) { add_to_shared(mine + (s.keys[at] * copies), s.terms[at]); });
  __syncthreads();

  await_previous_kernel();
  for (unsigned k = threadIdx.x; k < size; k += private_table_threads) {
    T sum = 0;  // each lane starts at another copy, and so at another bank
    for (unsigned copy = 0; copy < copies; ++copy)
      sum = add(sum, tables[(k * copies) + ((copy + (k * copies / warp_size)) & (copies - 1))]);
    if (sum != 0) atomicAdd(s.table + k, sum);
  }
  trigger_next_kernel();
}

template <class Tile>
__global__ void __launch_bounds__(Tile::threads) add_tiles(Range range, Tile tile) {
  await_previous_kernel();
  tile(range, blockIdx.x);
  trigger_next_kernel();
}

/// With atomics on scattered keys, L2 sets the pace, and more loads in flight only lengthen the last wave.
template <class T, class Key, class Terms>
__global__ void add_directly(Range range, Scatter<T, Key, Terms> s) {
  const std::size_t i = range.begin + thread_index();
  await_previous_kernel();
  if (i < range.end) atomicAdd(s.table + s.keys[i], s.terms[i]);
  trigger_next_kernel();
}

/// Unlike a memset, a kernel lets the next one start beside it.
template <class T>
__global__ void clear_entries(T* table, std::size_t size) {
  await_previous_kernel();
  trigger_next_kernel();
  for (std::size_t k = thread_index(); k < size; k += thread_count()) table[k] = 0;
}

/// The tuned kernel for a table that suits shared memory or L2.
template <class T, class Key, class Terms>
void scatter(const Launch& on, Scatter<T, Key, Terms> s) {
  if (s.clears && on.range.begin == 0)
    launch_dependent<clear_entries<T>>({fill_device(s.size, on.device), on.stream}, s.table, s.size);
  using Tile = WindowedTile<T, Key, Terms>;
  const std::size_t count = on.range.size();
  if (const auto plan = plan_private_tables<T>(count, s.size, on.device)) {
    launch_dependent<add_through_copies<T, Key, Terms>>(
        {{plan->blocks, private_table_threads}, on.stream, plan->shared_bytes}, on.range, s, plan->copies);
  } else if (suits_windows(count, s.size, Tile::loads, on.device)) {
    launch_dependent<add_tiles<Tile>>(
        {cover(count, on.device, {.block = Tile::threads}, Tile::loads), on.stream}, on.range, Tile{s});
  } else {
    launch_dependent<add_directly<T, Key, Terms>>({cover(count, on.device), on.stream}, on.range, s);
  }
}

}  // namespace lanewarp::gpu
