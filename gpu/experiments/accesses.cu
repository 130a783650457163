// bounds-check, vector-loads and latency-hiding: how a thread's accesses are made.
#include "common/probes/experiments.hpp"
#include "common/workloads/add.hpp"
#include "gpu/primitives/map.cuh"
#include "gpu/probes/parity.cuh"

namespace lanewarp::gpu {
namespace {

template <bool Checks>
__global__ void add_each(Range range, Add<float> a) {
  const std::size_t i = range.begin + thread_index();
  if (Checks && i >= range.end) return;
  a.out[i] = a.x[i] + a.y[i];
}

/// Without the check only whole blocks can run, so a ragged end takes a second launch.
template <bool Checks>
void bounds(const Add<float>& a, const Launch& on) {
  const std::size_t whole = on.range.size() / default_block * default_block;
  const Range rest{on.range.begin + whole, on.range.end};
  if (whole > 0) launch(add_each<Checks>, {cover(whole, on.device), on.stream}, on.range, a);
  if (rest.size() > 0) launch(add_each<true>, {cover(rest.size(), on.device), on.stream}, rest, a);
}

template <std::size_t Bytes, int Accesses>
void add_in_vectors(const Add<float>& a, const Launch& on) {
  map<TileShape<default_block, Accesses, Bytes>>(on, AddOp{}, a.out, a.x, a.y);
}

__global__ void follow_links(Chase a) { *a.position = a.follow(); }

void chase(const Chase& a, const Launch& on) { launch(follow_links, {{1, 1}, on.stream}, a); }

template <int Loads>
void loads_in_flight(const Probed<>& a, const Launch& on) {
  launch_read<Loads, 1>(a, on, fill_device(a.n, on.device, on.wanted, Loads));
}

}  // namespace

void offer_accesses(Catalog& catalog) {
  catalog.offer({"add", "checked", {.f32 = &bounds<true>}});
  catalog.offer({"add", "unchecked", {.f32 = &bounds<false>}});

  catalog.offer({"add", "bytes-4x1", {.f32 = &add_in_vectors<4, 1>}});
  catalog.offer({"add", "bytes-8x1", {.f32 = &add_in_vectors<8, 1>}});
  catalog.offer({"add", "bytes-16x1", {.f32 = &add_in_vectors<16, 1>}});
  catalog.offer({"add", "bytes-4x4", {.f32 = &add_in_vectors<4, 4>}});
  catalog.offer({"add", "bytes-8x2", {.f32 = &add_in_vectors<8, 2>}});

  catalog.offer({"chase", "chase", {.i32 = chase}});
  const auto loads = [&](std::string_view name, const Function& run) {
    catalog.offer({"probe/read", name, {.i32 = run}, Takes::any_block_and_grid, {.i32 = parity_scratch}});
  };
  loads("loads-1", &loads_in_flight<1>);
  loads("loads-4", &loads_in_flight<4>);
  loads("loads-16", &loads_in_flight<16>);
}

}  // namespace lanewarp::gpu
