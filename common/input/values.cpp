#include "common/input/values.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewarp {

void require_memory(std::size_t count, std::size_t each, std::size_t most_bytes) {
  if (count <= most_bytes / each) return;
  throw UsageError(fmt::format("too large for memory: {} values need {}, and {} is available", count,
                               format_bytes(static_cast<double>(count) * static_cast<double>(each)),
                               format_bytes(static_cast<double>(most_bytes))));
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
