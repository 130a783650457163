#include "common/workloads/scan.hpp"

#include "cpu/primitives/map_reduce.hpp"
#include "cpu/primitives/scan_quads.hpp"
#include "cpu/workloads/plain_sum.hpp"

namespace lanewarp::cpu::LANEWARP_ISA {
namespace {

template <class T>
void plain_scan(Scan<T> a, Range slice, Wrapping<T> sum) {
  if constexpr (vectorised) {
#pragma omp simd reduction(inscan, + : sum)
    for (std::size_t i = slice.begin; i < slice.end; ++i) {
      sum += a.x[i];
#pragma omp scan inclusive(sum)
      a.out[i] = static_cast<T>(sum);
    }
  } else {
    for (std::size_t i = slice.begin; i < slice.end; ++i) a.out[i] = static_cast<T>(sum += a.x[i]);
  }
}

template <class T>
void plain(const Arguments& args, const Context& context) {
  const Scan<T> a(args);
  scan_slices<T>(
      context, args.n, [a](Range slice) { return plain_sum(a.x, slice); },
      [a](Range slice, Total<T> before) { plain_scan(a, slice, static_cast<Wrapping<T>>(before)); });
}

template <Stores Kind, class T>
void scan_slice(Scan<T> a, Range slice, Total<T> before) {
  Carry<T> carry{before};
  std::size_t i = slice.begin;
  const auto scan_until = [&](std::size_t end) {
    for (; i < end; ++i) {
      carry.add(static_cast<Total<T>>(a.x[i]));
      a.out[i] = static_cast<T>(carry.total());
    }
  };
  const auto scan_whole_steps = [&]<class Strategy>(Strategy) {
    const std::size_t n = (slice.end - i) / Strategy::step * Strategy::step;
    if (n > 0) carry = {static_cast<Total<T>>(Strategy::scan(a.x + i, a.out + i, n, carry.total()))};
    i += n;
  };

  scan_until(std::min(slice.end, i + until_line(a.out + i)));
  constexpr bool shuffles_freely = XSIMD_WITH_AVX512F != 0 || lanes<T> == 2;
  if constexpr (shuffles_freely) scan_whole_steps(ScanByQuads<Kind, T>{});
  scan_whole_steps(ScanByVectors<Kind, T>{});
  scan_until(slice.end);
  finish_stores<Kind>();
}

template <class T>
void tuned(const Arguments& args, const Context& context) {
  const Scan<T> a(args);
  const bool streaming = outgrows_cache(context, 2 * args.n * sizeof(T));
  scan_slices<T>(
      context, args.n, [a](Range slice) { return sum_slice<T>(Identity{}, slice, a.x); },
      [a, streaming](Range slice, Total<T> before) {
        return streaming ? scan_slice<Stores::streaming>(a, slice, before)
                         : scan_slice<Stores::cached>(a, slice, before);
      });
}

}  // namespace

void offer_scan(Kernels& kernels) {
  offer(kernels, {"scan", vectorised ? "auto" : "scalar", LANEWARP_EACH_TYPE(plain)});
  if constexpr (vectorised) offer(kernels, {"scan", isa_name, LANEWARP_EACH_TYPE(tuned)});
}

}  // namespace lanewarp::cpu::LANEWARP_ISA
