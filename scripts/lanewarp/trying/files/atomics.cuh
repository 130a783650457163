namespace lanewarp {

// Runs `update` on a copy of `target` until no other thread has changed the target meanwhile.
template <class T, class Update>
__device__ void atomic_update(T& target, Update update) {
  using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
  const std::size_t within = reinterpret_cast<std::uintptr_t>(&target) % sizeof(Word);
  Word* const word = reinterpret_cast<Word*>(reinterpret_cast<char*>(&target) - within);
  for (Word seen = *static_cast<volatile Word*>(word);;) {
    T value;
    Word changed = seen;
    memcpy(&value, reinterpret_cast<char*>(&changed) + within, sizeof(T));
    update(value);
    memcpy(reinterpret_cast<char*>(&changed) + within, &value, sizeof(T));
    if (changed == seen) return;
    const Word found = atomicCAS(word, seen, changed);
    if (found == seen) return;
    seen = found;
  }
}

template <class T, class Amount>
__device__ void atomic_add(T& target, Amount amount) {
  if constexpr (std::is_floating_point_v<T>) {
    atomicAdd(&target, static_cast<T>(amount));
  } else if constexpr (sizeof(T) >= 4 && std::is_integral_v<Amount>) {
    using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
    atomicAdd(reinterpret_cast<Word*>(&target), static_cast<Word>(static_cast<T>(amount)));
  } else {
    atomic_update(target, [=](T& value) { value += amount; });
  }
}

template <class T, class Amount>
__device__ void atomic_subtract(T& target, Amount amount) {
  atomic_add(target, -static_cast<std::common_type_t<T, Amount>>(amount));
}

}  // namespace lanewarp
