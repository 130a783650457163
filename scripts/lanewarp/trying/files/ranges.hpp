#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace lanewarp {

// A step of 1 is known to the compiler, which can then tell neighbouring iterations' addresses apart.
struct Unit {
  __host__ __device__ constexpr operator int() const { return 1; }
};

// The values of one loop's counter.
template <class T, class Step>
struct Range {
  T first;
  Step step;
  std::uint64_t count;
  std::uint64_t reciprocal = count > 1 ? (~std::uint64_t{0} / count) + 1 : 0;  // of the count, times 2^64

  __host__ __device__ T operator[](std::uint64_t k) const {
    if constexpr (std::is_pointer_v<T>) {
      return first + (static_cast<std::int64_t>(k) * step);
    } else {
      return static_cast<T>(first + (k * step));
    }
  }
};

template <class T, class Step>
Range<T, Step> range(T first, T bound, Step step, bool includes_bound) {
  __int128 distance = 0;
  if constexpr (std::is_pointer_v<T>) {
    distance = bound - first;
  } else {
    distance = static_cast<__int128>(bound) - first;
  }
  const __int128 stride = step < 0 ? -step : step;
  distance = (step < 0 ? -distance : distance) + (includes_bound ? 1 : 0);
  return {first, step, distance > 0 && stride > 0 ? static_cast<std::uint64_t>((distance + stride - 1) / stride) : 0};
}

// From `first` up to `bound`, or with a negative step down to it: `until` leaves it out and `through` does not.
// clang-format off
template <class T> auto until(T first, T bound) { return range(first, bound, Unit(), false); }
template <class T> auto through(T first, T bound) { return range(first, bound, Unit(), true); }
template <class T> auto until(T first, T bound, std::int64_t step) { return range(first, bound, step, false); }
template <class T> auto through(T first, T bound, std::int64_t step) { return range(first, bound, step, true); }
// clang-format on

// Collapsed loops. The inner one's iterations are neighbours.
template <class Outer, class Inner>
struct Nest {
  Outer outer;
  Inner inner;
  std::uint64_t count = outer.count * inner.count;
};

template <class Outer, class Inner, class... Rest>
auto nest(Outer outer, Inner inner, Rest... rest) {
  if constexpr (sizeof...(Rest) == 0) {
    return Nest<Outer, Inner>{outer, inner};
  } else {
    return nest(Nest<Outer, Inner>{outer, inner}, rest...);
  }
}

template <class T>
struct Identity {
  using Type = T;
};

// Lets a type with brackets stand before a name.
template <class T>
using Type = typename Identity<T>::Type;

}  // namespace lanewarp
