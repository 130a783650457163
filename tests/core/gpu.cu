#include "common/workloads/reduce.hpp"
#include "common/workloads/scan.hpp"
#include "gpu/primitives/map_reduce.cuh"
#include "gpu/primitives/scan.cuh"
#include "tests/core/views.hpp"

namespace lanewarp::gpu {
namespace {

template <class T>
__global__ void blur_each(Range range, Blur<T> a) {
  const std::size_t i = range.begin + thread_index();
  if (i >= range.end) return;
  a.blurred[i] = a.value(i);
  if (a.is_hit(i))
    a.hits[atomicAdd(reinterpret_cast<unsigned long long*>(a.count), 1)] = static_cast<std::int32_t>(i);
}

template <class T>
void blur(const Blur<T>& a, const Launch& on) {
  if (on.range.begin == 0)
    check(cudaMemsetAsync(a.count, 0, sizeof(*a.count), on.stream), "clearing the count");
  launch(blur_each<T>, thread_per_element(on), on.range, a);
}

template <class T>
void minimum(const Reduce<T>& a, const Launch& on) {
  map_reduce<Min>(on, Identity{}, a.sum, a.x);
}

template <class T>
void running_max(const Scan<T>& a, const Launch& on) {
  inclusive_scan<Max>(on, a.x, a.out);
}

}  // namespace

void offer_core(Catalog& catalog) {
  catalog.offer({"blur",
                 {"one-each", Role::user, "a thread for each element"},
                 LANEWARP_EACH_TYPE(blur),
                 Takes::any_block});
  catalog.offer({"minimum", "tuned", LANEWARP_EACH_TYPE(minimum), Takes::nothing,
                 LANEWARP_EACH_TYPE(map_reduce_scratch)});
  catalog.offer({"running_max", "tuned", LANEWARP_EACH_TYPE(running_max), Takes::nothing,
                 LANEWARP_EACH_TYPE(inclusive_scan_scratch)});
}

}  // namespace lanewarp::gpu
