// Stands in for the CUDA half of a port's templates, so that what the port makes of a function can be checked
// without a GPU. One thread runs each kernel, last iteration first.
#include <cstdlib>

namespace lanewarp {

template <int Each>
constexpr unsigned threads = 1;

template <class T, class Step, class Body, class... Inner>
void visit(const Range<T, Step>& loop, std::uint64_t k, Body& body, Inner... inner) {
  body(loop[k], inner...);
}

template <class Outer, class Inner, class Body, class... Rest>
void visit(const Nest<Outer, Inner>& loop, std::uint64_t k, Body& body, Rest... rest) {
  visit(loop.outer, k / loop.inner.count, body, loop.inner[k % loop.inner.count], rest...);
}

template <int Each, class Loop, class Body>
void for_each(const Loop& loop, Body body) {
  for (std::uint64_t k = loop.count; k-- > 0;) visit(loop, k, body);
}

template <class... Ops, class... Ts>
bool finish(const Reduction<Ops, Ts>&... reductions) {
  ((reductions.variable = Ops::of(reductions.before, reductions.variable)), ...);
  return true;
}

// clang-format off
template <class T, class Update> void atomic_update(T& target, Update update) { update(target); }
template <class T, class Amount> void atomic_add(T& target, Amount amount) { target += amount; }
template <class T, class Amount> void atomic_subtract(T& target, Amount amount) { target -= amount; }
template <class T> void store(T* target, Type<T> value, cudaStream_t) { *target = value; }
template <class T> T fetch(const T& symbol, cudaStream_t) { return symbol; }
struct AnyPointer { void* at; template <class T> operator T*() const { return static_cast<T*>(at); } };
inline AnyPointer malloc(std::size_t bytes, cudaStream_t) { return {std::malloc(bytes)}; }
inline AnyPointer calloc(std::size_t count, std::size_t each, cudaStream_t) { return {std::calloc(count, each)}; }
inline void memset(void* target, int value, std::size_t bytes, cudaStream_t) { std::memset(target, value, bytes); }
inline void memcpy(void* target, const void* source, std::size_t bytes, cudaStream_t) { std::memcpy(target, source, bytes); }
inline void free(void* address, cudaStream_t) { std::free(address); }
// clang-format on

}  // namespace lanewarp
