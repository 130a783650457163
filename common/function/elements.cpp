#include "common/function/elements.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/host/team.hpp"

namespace lanewarp::function {
namespace {

template <class T, class Value>
void generate(const Column<T>& column, Value value) {
  team::for_blocks(column.size(), [&](Range block) {
    for (std::size_t i = block.begin; i < block.end; ++i) column.set(i, value(i));
  });
}

}  // namespace

bool holds(Type type, long double value) {
  return with_any_type(type, [=]<class T>(T) {
    return value >= std::numeric_limits<T>::lowest() && value <= std::numeric_limits<T>::max();
  });
}

void fill_between(const Array& array, const Field& field, const ArrayArgument& into, long double low,
                  long double high, Random random) {
  with_any_type(field.type, [&]<class T>(T) {
    const Column<T> column(array, field, into);
    const auto least = static_cast<T>(low);
    const auto most = static_cast<T>(high);
    if constexpr (std::is_integral_v<T>) {
      const auto first = static_cast<std::uint64_t>(static_cast<std::common_type_t<T, std::int64_t>>(least));
      const std::uint64_t count = static_cast<std::uint64_t>(high - low) + 1;  // 0 for all 2^64
      generate(column, [=](std::size_t i) {
        return static_cast<T>(first + (count == 0 ? random.bits(i) : random.below(i, count)));
      });
      if (column.size() < 4) return;
      column.set(column.size() / 3, most);
      column.set(2 * column.size() / 3, least);
    } else {
      // Neither end, since log(x) and (int)(x * bins) are written for the open interval.
      const T above = std::nextafter(least, most);
      const T below = std::max(above, std::nextafter(most, least));
      generate(column, [=](std::size_t i) {
        const T share = random.value<T>(i);
        return std::clamp((least * (1 - share)) + (most * share), above, below);
      });
    }
  });
}

void fill_with_units(const Array& array, const Field& field, const ArrayArgument& into, Random random) {
  with_one_of<float, double>(field.type, [&]<class T>(T) {
    generate(Column<T>(array, field, into),
             [=](std::size_t i) { return std::array<T, 4>{-2, -1, 1, 2}[random.bits(i) % 4]; });
  });
}

double sum_of(const Array& array, const Field& field, const ArrayArgument& values) {
  return with_any_type(field.type, [&]<class T>(T) {
    const Column<T> column(array, field, values);
    return team::sum(column.size(), [&](std::size_t i) { return static_cast<double>(column[i]); });
  });
}

double magnitude_of(const Array& array, const Field& field, const ArrayArgument& values) {
  return with_one_of<float, double>(field.type, [&]<class T>(T) {
    const Column<T> column(array, field, values);
    const auto share = [&](std::size_t i) -> double {
      if (!std::isnormal(column[i]) && column[i] != 0) return std::numeric_limits<double>::quiet_NaN();
      return std::abs(column[i]) / static_cast<double>(column.size());
    };
    return team::sum(column.size(), share);
  });
}

}  // namespace lanewarp::function
