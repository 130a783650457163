#include "common/input/values.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/random.hpp"
#include "common/text.hpp"

namespace lanewarp {

void require_memory(std::size_t count, std::size_t each, std::size_t most_bytes) {
  if (count <= most_bytes / each) return;
  throw UsageError(fmt::format("too large for memory: {} values need {}, and {} is available", count,
                               format_bytes(static_cast<double>(count) * static_cast<double>(each)),
                               format_bytes(static_cast<double>(most_bytes))));
}

void require_room_for_rest(std::size_t held_bytes, std::optional<double> share_read, std::size_t most_bytes) {
  // Less says too little of the rest: a file may start with zeros, which compress a thousandfold.
  constexpr std::size_t enough_bytes = std::size_t{128} << 20U;
  if (!share_read || held_bytes < std::min(enough_bytes, most_bytes / 8)) return;
  const double needed = static_cast<double>(held_bytes) / *share_read;
  if (needed <= static_cast<double>(most_bytes)) return;
  throw UsageError(fmt::format(
      "too large for memory: at the rate of its first {:.2g}% its values need {}, and {} is available",
      100 * *share_read, format_bytes(needed), format_bytes(static_cast<double>(most_bytes))));
}

void ask_for_huge_pages(void* start, std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (std::align(huge_page, huge_page, start, bytes) != nullptr)
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
}

template <class T>
UserArray array_of(std::vector<T> values, bool is_decimal) {
  if (values.empty()) throw UsageError("it holds no values");
  UserArray array{.count = values.size(),
                  .type = type_of<T>,
                  .is_decimal = is_decimal && std::is_floating_point_v<T>,
                  .held_bytes = values.size() * sizeof(T)};
  array.read = [held = std::make_shared<const std::vector<T>>(std::move(values))](Range block, double* out) {
    std::copy_n(held->data() + block.begin, block.size(), out);
  };
  array.summary = summarise(array);
  array.hash = static_cast<std::uint32_t>(array.summary->hash);
  return array;
}

template UserArray array_of(std::vector<float>, bool);
template UserArray array_of(std::vector<double>, bool);
template UserArray array_of(std::vector<std::int32_t>, bool);

UserArray array_of_i64(const std::shared_ptr<const std::vector<std::int64_t>>& values) {
  if (values->empty()) throw UsageError("it holds no values");
  UserArray array{.count = values->size(),
                  .type = Type::i64,
                  .held_bytes = values->size() * sizeof(std::int64_t),
                  .exact = values};
  array.read = [values](Range block, double* out) {
    std::copy_n(values->data() + block.begin, block.size(), out);
  };
  array.summary = summarise(array);
  // What the doubles lose goes into the hash too. It is nothing below 2^53, so such arrays keep their names.
  const std::uint64_t lost = team::sum(array.count, [&](std::size_t i) -> std::uint64_t {
    const std::int64_t value = (*values)[i];
    return static_cast<long double>(value) == static_cast<double>(value) ? 0 : mix(mix(i) + value);
  });
  array.hash = static_cast<std::uint32_t>(array.summary->hash + lost);
  return array;
}

UserArray array_like(const UserArray& model, std::size_t count,
                     const std::function<double(std::size_t)>& value, std::size_t most_bytes) {
  UserArray array;
  if (model.type == Type::f32) {
    std::vector<float> values;
    make_room(values, count, most_bytes);
    for (std::size_t i = 0; i < count; ++i) values.push_back(static_cast<float>(value(i)));
    array = array_of(std::move(values));
  } else {
    Numbers values(most_bytes);
    values.reserve(count);
    for (std::size_t i = 0; i < count; ++i) values.push(value(i), model.type == Type::f64);
    array = std::move(values).finish(model.is_decimal);
  }
  array.file = model.file;
  array.entry = model.entry;
  array.format = model.format;
  return array;
}

UserArray without_values(const UserArray& array, std::vector<std::size_t> positions, std::size_t most_bytes) {
  if (positions.empty()) return array;
  const std::size_t count = array.count - positions.size();
  // Each becomes the number of values that stay before it.
  for (std::size_t k = 0; k < positions.size(); ++k) positions[k] -= k;
  const auto source_of =
      [gone = std::make_shared<const std::vector<std::size_t>>(std::move(positions))](std::size_t i) {
        return i + (std::ranges::upper_bound(*gone, i) - gone->begin());
      };
  UserArray rest =
      array_like(array, count, [&](std::size_t i) { return value_at(array, source_of(i)); }, most_bytes);
  if (array.exact) {
    std::vector<std::int64_t> kept(count);
    team::generate(kept.data(), count, [&](std::size_t i) { return (*array.exact)[source_of(i)]; });
    rest.exact = std::make_shared<const std::vector<std::int64_t>>(std::move(kept));
  }
  rest.locate = [source_of, locate = array.locate](std::size_t i) {
    return locate ? locate(source_of(i)) : fmt::format("element {}", source_of(i));
  };
  return rest;
}

void Numbers::widen() {
  make_room(wide_, whole_.capacity(),
            most_bytes_ - std::min(most_bytes_, whole_.size() * sizeof(std::int32_t)));
  wide_.assign(whole_.begin(), whole_.end());
  whole_ = std::vector<std::int32_t>();
}

UserArray Numbers::finish(bool is_decimal) && {
  return wide_.empty() ? array_of(std::move(whole_)) : array_of(std::move(wide_), is_decimal);
}

}  // namespace lanewarp
