namespace lanewarp {

// A local array, as a kernel's argument.
template <class Array>
struct Copy {
  Array values;
};

template <class Array>
Copy<Array> copy(const Array& array) {
  Copy<Array> copied;
  std::memcpy(&copied.values, &array, sizeof(array));
  return copied;
}

// A C array of several dimensions, of which some vary.
template <class T, int Rank>
struct Rows {
  T* data;
  std::int64_t extents[Rank - 1];  // of all dimensions but the first

  __host__ __device__ auto operator[](std::int64_t i) const {
    for (const std::int64_t extent : extents) i *= extent;
    if constexpr (Rank == 2) {
      return data + i;
    } else {
      Rows<T, Rank - 1> inner{data + i, {}};
      for (int k = 1; k < Rank - 1; ++k) inner.extents[k - 1] = extents[k];
      return inner;
    }
  }
};

template <class T, class... Extents>
Rows<T, sizeof...(Extents) + 1> rows(T* data, Extents... extents) {
  return {data, {static_cast<std::int64_t>(extents)...}};
}

}  // namespace lanewarp
