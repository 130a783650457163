#include "common/input/user_array.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>

#include "common/error.hpp"
#include "common/random.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

/// It stays in L1 between the passes, and a double holds its sum of integers exactly.
constexpr std::size_t piece_values = 2048;

/// One multiplication for each value, whose position goes into it.
std::uint64_t hash_of(std::span<const double> values, std::uint64_t position) {
  constexpr std::uint64_t odd = 0x9E3779B97F4A7C15U;
  std::uint64_t key = mix(position + 1);
  std::uint64_t hash = 0;
  for (const double value : values) {
    const std::uint64_t bits = std::isnan(value) ? ~std::uint64_t{0} : std::bit_cast<std::uint64_t>(value);
    const __uint128_t product = static_cast<__uint128_t>(bits ^ odd) * (key += odd);
    hash += static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
  }
  return mix(hash);
}

/// Most pieces hold only ordinary values, which one vectorised pass shows.
std::optional<Summary> of_ordinary(std::span<const double> values, bool is_decimal) {
  double least = INFINITY;
  double most = -INFINITY;
  double sum = 0;
  double unusual = 0;
  double not_f32 = 0;
  double not_whole = 0;
#pragma omp simd reduction(min : least) reduction(max : most) reduction(+ : sum, unusual, not_f32, not_whole)
  for (std::size_t i = 0; i < values.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const double value = values[i];
    const double size = std::abs(value);
    least = value < least ? value : least;
    most = value > most ? value : most;
    sum += value;
    unusual += size < std::numeric_limits<float>::min() ? size : 0;
    not_f32 += static_cast<float>(value) != value ? 1.0 : 0.0;
    not_whole += (size + 0x1p52) - 0x1p52 != size ? 1.0 : 0.0;
  }
  if (unusual != 0 || std::isnan(sum) || least < -0x1p31 || most >= 0x1p31) return std::nullopt;
  return Summary{.min = least,
                 .max = most,
                 .sum = sum,
                 .changed = {.f32 = is_decimal ? 0 : static_cast<std::size_t>(not_f32),
                             .i32 = static_cast<std::size_t>(not_whole)}};
}

Summary of_any(std::span<const double> values, bool is_decimal) {
  Summary part;
  double special = 0;  // the wide adder would take hundreds of cycles over each
  for (const double value : values) {
    const double size = std::abs(value);
    part.min = value < part.min ? value : part.min;
    part.max = value > part.max ? value : part.max;
    std::isfinite(value) ? part.sum += value : special += value;
    part.nans += std::isnan(value) ? 1 : 0;
    part.infinities += std::isinf(value) ? 1 : 0;
    part.denormals.f32 += size > 0 && size < std::numeric_limits<float>::min() ? 1 : 0;
    part.denormals.f64 += size > 0 && size < std::numeric_limits<double>::min() ? 1 : 0;
    part.changed.f32 += keeps_value(Type::f32, value, is_decimal) ? 0 : 1;
    part.changed.i32 += keeps_value(Type::i32, value, is_decimal) ? 0 : 1;
  }
  part.sum += special;
  return part;
}

void merge(Summary& whole, const Summary& part) {
  whole.min = std::min(whole.min, part.min);
  whole.max = std::max(whole.max, part.max);
  whole.sum += part.sum;
  whole.nans += part.nans;
  whole.infinities += part.infinities;
  whole.denormals.f32 += part.denormals.f32;
  whole.denormals.f64 += part.denormals.f64;
  whole.changed.f32 += part.changed.f32;
  whole.changed.i32 += part.changed.i32;
  whole.hash += part.hash;
}

}  // namespace

std::string UserArray::name() const {
  return printable(std::filesystem::path(file).filename().string()) + (entry.empty() ? "" : ":" + entry);
}

void UserArray::refuse_first(const std::function<bool(double)>& is_bad, std::string_view cause) const {
  const auto first_in = [&](Range block, std::span<const double> values) {
    const auto found = std::ranges::find_if(values, is_bad);
    return found == values.end() ? count : block.begin + (found - values.begin());
  };
  for (const std::size_t i : map_values(*this, first_in)) {
    if (i == count) continue;
    double value = 0;
    read({i, i + 1}, &value);
    throw UsageError(
        fmt::format("{}: {}: {} {}", file, locate ? locate(i) : fmt::format("element {}", i), value, cause));
  }
}

Summary summarise(const UserArray& array) {
  const auto of_block = [&](Range block, std::span<const double> values) {
    Summary part;
    for (std::size_t at = 0; at < values.size(); at += piece_values) {
      const auto piece = values.subspan(at, std::min(piece_values, values.size() - at));
      const auto ordinary = of_ordinary(piece, array.is_decimal);
      merge(part, ordinary ? *ordinary : of_any(piece, array.is_decimal));
      part.hash += hash_of(piece, block.begin + at);
    }
    return part;
  };
  Summary whole;
  for (const Summary& part : map_values(array, of_block)) merge(whole, part);
  return whole;
}

void write_as(Type type, const UserArray& array, void* out) {
  if (array.exact && type == Type::i64)
    return team::generate(static_cast<std::int64_t*>(out), array.count,
                          [&](std::size_t i) { return (*array.exact)[i]; });
  AllTypes::with(type, [&]<class T>(T) {
    map_values(array, [to = static_cast<T*>(out)](Range block, std::span<const double> values) {
      return std::ranges::transform(values, to + block.begin,
                                    [](double value) { return static_cast<T>(value); })
          .out;
    });
  });
}

UserArray as_indices(UserArray array, int base) {
  if (array.table_size != 0) return array;
  const double last = static_cast<double>(max_table_size - 1) + base;
  const Summary& summary = *array.summary;
  if (summary.changed.i32 > 0) {
    array.refuse_first([](double value) { return value != std::floor(value); },
                       "is no index: it is not a whole number");
    array.refuse_first([=](double value) { return value > last; },
                       "is past the 2^31 entries that a table can have");
  }
  if (summary.min < base) {
    array.refuse_first(
        [=](double value) { return value < base; },
        base == 0 ? "is a negative index" : "is below the first index, which --index-base makes 1");
  }
  array.type = Type::i32;
  array.exact = nullptr;
  if (base == 0) return array;
  array.read = [base, read = std::move(array.read)](Range block, double* out) {
    read(block, out);
    for (double& value : std::span(out, block.size())) value -= base;
  };
  array.locate = [locate = std::move(array.locate)](std::size_t i) {
    return (locate ? locate(i) : fmt::format("element {}", i)) + ", less the index base";
  };
  array.summary = summarise(array);
  array.hash = static_cast<std::uint32_t>(array.summary->hash);
  return array;
}

std::size_t least_table_size(const UserArray& indices) {
  return indices.table_size != 0 ? indices.table_size : static_cast<std::size_t>(indices.summary->max) + 1;
}

void require_within(const UserArray& indices, std::size_t table_size, bool are_keys) {
  if (least_table_size(indices) <= table_size) return;
  const auto end = static_cast<double>(table_size);
  const bool off_by_one = indices.summary && indices.summary->min >= 1 && indices.summary->max == end;
  const std::string cause = are_keys ? fmt::format("is outside the {} bins, which count from 0", table_size)
                                     : fmt::format("is past the table, which has {} entries", table_size);
  indices.refuse_first([=](double value) { return value >= end; },
                       cause + (off_by_one ? "; if the indices count from 1, give --index-base 1" : ""));
}

}  // namespace lanewarp
