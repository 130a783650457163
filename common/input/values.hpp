// Where the readers put what they read.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "common/input/user_array.hpp"

namespace lanewarp {

/// Throws UsageError, with both amounts, if `count` items of `each` bytes are more than `most_bytes`.
void require_memory(std::size_t count, std::size_t each, std::size_t most_bytes);

/// An array that owns `values`, with its summary. T is float, double or std::int32_t.
template <class T>
UserArray array_of(std::vector<T> values, bool is_decimal = false);

/// Its `exact` is `values`.
UserArray array_of_i64(const std::shared_ptr<const std::vector<std::int64_t>>& values);

/// Where the size of a file does not tell the number of its values, as when it is compressed: throws
/// UsageError if the rest, at the rate so far, would pass `most_bytes`. So memory is not filled first.
void require_room_for_rest(std::size_t held_bytes, std::optional<double> share_read, std::size_t most_bytes);

inline double value_at(const UserArray& array, std::size_t i) {
  double value = 0;
  array.read({i, i + 1}, &value);
  return value;
}

/// The values `value(0)`, `value(1)` and so on, with the names of `model` and, if it keeps them, its type.
UserArray array_like(const UserArray& model, std::size_t count,
                     const std::function<double(std::size_t)>& value, std::size_t most_bytes);

/// `positions` ascend.
UserArray without_values(const UserArray& array, std::vector<std::size_t> positions, std::size_t most_bytes);

/// Where the system has them. Page faults would otherwise take longer than the reading.
void ask_for_huge_pages(void* start, std::size_t bytes);

/// Makes room for `count` values, unless they and those that it holds meanwhile pass `most_bytes`.
template <class T>
[[gnu::noinline]] void make_room(std::vector<T>& values, std::size_t count, std::size_t most_bytes) {
  if (count <= values.capacity()) return;
  require_memory(count + values.size(), sizeof(T), most_bytes);
  std::vector<T> larger;
  larger.reserve(std::max(count, 2 * values.size()));
  ask_for_huge_pages(larger.data(), larger.capacity() * sizeof(T));
  larger.assign(values.begin(), values.end());
  values = std::move(larger);
}

template <class T>
[[gnu::always_inline]] inline void push_within(std::vector<T>& values, T value, std::size_t most_bytes) {
  if (values.size() == values.capacity()) make_room(values, values.size() + 1, most_bytes);
  values.push_back(value);
}

/// Values of no stated type: i32 for as long as that keeps them all, then f64.
class Numbers {
 public:
  explicit Numbers(std::size_t most_bytes) : most_bytes_(most_bytes) {}

  void reserve(std::size_t count) { make_room(whole_, count, most_bytes_); }

  /// A value that was written as a real, such as 1.0, makes them all f64.
  void push(double value, bool is_real = false) {
    if (wide_.empty() && !is_real && keeps_value(Type::i32, value, false)) {
      push_within(whole_, static_cast<std::int32_t>(value), most_bytes_);
    } else {
      if (wide_.empty()) widen();
      push_within(wide_, value, most_bytes_);
    }
  }

  bool is_real() const { return !wide_.empty(); }
  std::size_t size() const { return whole_.size() + wide_.size(); }
  std::size_t bytes() const { return size() * (is_real() ? sizeof(double) : sizeof(std::int32_t)); }

  UserArray finish(bool is_decimal) &&;

 private:
  void widen();

  std::size_t most_bytes_;
  std::vector<std::int32_t> whole_;
  std::vector<double> wide_;
};

}  // namespace lanewarp
