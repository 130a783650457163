// The numbers in a function's arrays, one field at a time.
#pragma once

#include <cstddef>
#include <cstring>

#include "common/function/description.hpp"
#include "common/random.hpp"

namespace lanewarp::function {

template <class T>
class Column {
 public:
  Column(const Array& array, const Field& field, const ArrayArgument& argument)
      : first_(argument.bytes().data() + field.offset),
        stride_(array.element_bytes),
        size_(argument.bytes().size() / array.element_bytes) {}

  std::size_t size() const { return size_; }

  T operator[](std::size_t i) const {
    T value;
    std::memcpy(&value, first_ + (i * stride_), sizeof(T));
    return value;
  }

  void set(std::size_t i, T value) const { std::memcpy(first_ + (i * stride_), &value, sizeof(T)); }

 private:
  std::byte* first_;
  std::size_t stride_;
  std::size_t size_;
};

constexpr bool is_real(Type type) { return type == Type::f32 || type == Type::f64; }

/// Whether `type` reaches so far.
bool holds(Type type, long double value);

/// Uniform values. Integers include both ends, so that an index which is too large is met at every size.
void fill_between(const Array& array, const Field& field, const ArrayArgument& into, long double low,
                  long double high, Random random);

/// -2, -1, 1 and 2, whose sums are exact in any order.
void fill_with_units(const Array& array, const Field& field, const ArrayArgument& into, Random random);

double sum_of(const Array& array, const Field& field, const ArrayArgument& values);

/// The mean of the absolute values; NaN if one is denormal or not finite.
double magnitude_of(const Array& array, const Field& field, const ArrayArgument& values);

}  // namespace lanewarp::function
