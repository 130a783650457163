#include "common/function/judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>

#include "common/check.hpp"
#include "common/function/elements.hpp"
#include "common/host/memory.hpp"

namespace lanewarp::function {
namespace {

/// So many machine epsilons of an element and of a typical one pass without the further runs.
constexpr double plain_epsilons = 16;

/// Errors of one direction may cancel in an element, so it also gets a share of what a typical one moves.
constexpr double own_spreads = 2;
constexpr double typical_spreads = 4;

/// The median of up to 1,023 finite values, spread evenly.
template <class Value>
double typical_of(std::size_t count, Value value) {
  std::vector<double> sample;
  for (std::size_t i = 0; i < count; i += (count / 1023) + 1) {
    if (std::isfinite(value(i))) sample.push_back(value(i));
  }
  if (sample.empty()) return 0;
  std::ranges::nth_element(sample, sample.begin() + (std::ssize(sample) / 2));
  return sample[sample.size() / 2];
}

/// Infinite where just one of them is not finite.
template <class T>
double distance(T a, T b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  const double apart = std::abs(static_cast<double>(a) - static_cast<double>(b));
  return std::isnan(apart) ? std::numeric_limits<double>::infinity() : apart;
}

template <class IsRight>
std::size_t first_wrong(std::size_t count, IsRight is_right) {
  const auto in_block = [&](Range block) {
    for (std::size_t i = block.begin; i < block.end; ++i) {
      if (!is_right(i)) return i;
    }
    return count;
  };
  return count == 0 ? 0 : std::ranges::min(team::map_blocks(count, in_block));
}

/// An integer that was converted from a floating-point number, or chosen by one, may be any that rounding
/// gives.
template <class T>
bool lies_among(T got, T expected, const std::vector<Column<T>>& others, std::size_t i) {
  const auto any = [&](auto holds) {
    return holds(expected) ||
           std::ranges::any_of(others, [&](const Column<T>& other) { return holds(other[i]); });
  };
  return any([=](T value) { return value <= got; }) && any([=](T value) { return value >= got; });
}

/// How far rounding moved an element. Rounded up, a long sum grows without bound, as no real one does.
template <class T>
double spread_at(T expected, const std::vector<Column<T>>& others, std::size_t i) {
  double most = 0;
  double least = std::numeric_limits<double>::infinity();
  for (const Column<T>& other : others) {
    most = std::max(most, distance(other[i], expected));
    least = std::min(least, distance(other[i], expected));
  }
  return std::min(most, least + std::abs(expected));
}

}  // namespace

std::string subject_of(const Description& function, std::size_t n) {
  return fmt::format("{}, at {} = {},", function.name, function.size_name, n);
}

Reference::Reference(const Description& function, const Arguments& before, Margins margins, unsigned seconds)
    : function_(function), before_(before), seconds_(seconds), expected_(function, before, margins) {
  const Library library(function.reference);
  auto& counter = *library.symbol<std::int64_t>("lanewarp_flops");
  counter = 0;
  std::feclearexcept(FE_ALL_EXCEPT);
  call_guarded(library.entry(function.name, function.type), expected_.arguments(),
               subject_of(function, before.n), seconds);
  left_its_domain_ = std::fetestexcept(FE_INVALID | FE_DIVBYZERO) != 0;
  flops_ = static_cast<double>(counter);
  expected_.keep_outputs();
}

const std::vector<FencedArrays>& Reference::perturbed() {
  if (perturbed_) return *perturbed_;
  perturbed_.emplace();
  const Entry entry = Library(function_.perturbed).entry(function_.name, function_.type);
  for (const int direction : {FE_UPWARD, FE_DOWNWARD}) {
    FencedArrays arrays(function_, before_, Margins::open);
    std::fesetround(direction);
    try {
      call_guarded(entry, arrays.arguments(), function_.name, seconds_);
      arrays.keep_outputs();
      perturbed_->push_back(std::move(arrays));
    } catch (const Crash&) {  // NOLINT(bugprone-empty-catch): the check is then only the stricter
    }
    std::fesetround(FE_TONEAREST);
  }
  return *perturbed_;
}

template <class T>
Verdict Reference::judge_field(std::size_t position, const Field& field, const Arguments& after) {
  const Array& array = function_.arrays[position];
  const Column<T> got(array, field, after.arrays[position]);
  const Column<T> expected(array, field, expected_.arguments().arrays[position]);
  const std::size_t count = got.size();
  const auto perturbed_columns = [&] {
    std::vector<Column<T>> columns;
    for (const FencedArrays& run : perturbed())
      columns.emplace_back(array, field, run.arguments().arrays[position]);
    return columns;
  };

  Verdict verdict;
  std::size_t wrong = first_wrong(count, [&](std::size_t i) { return same_computed(got[i], expected[i]); });
  if (wrong == count) return verdict;
  if constexpr (std::is_integral_v<T>) {
    const auto others = perturbed_columns();
    wrong = first_wrong(count, [&](std::size_t i) { return lies_among(got[i], expected[i], others, i); });
  } else {
    const double typical = typical_of(count, [&](std::size_t i) { return std::abs(expected[i]); });
    const auto scale = [&](std::size_t i) {
      const double own = std::isfinite(expected[i]) ? std::abs(expected[i]) : 0;
      return std::max({own, typical, double{std::numeric_limits<T>::min()}});
    };
    const auto error = [&](std::size_t i) { return distance(got[i], expected[i]); };
    const double allowed = function_.tolerance.value_or(plain_epsilons * std::numeric_limits<T>::epsilon());
    wrong = first_wrong(count, [&](std::size_t i) { return error(i) <= allowed * scale(i); });
    if (wrong < count && !function_.tolerance) {
      const auto others = perturbed_columns();
      const auto spread = [&](std::size_t i) { return spread_at(expected[i], others, i); };
      const double shared = typical_spreads * typical_of(count, spread);
      wrong = first_wrong(count, [&](std::size_t i) {
        const auto matches = [&](const Column<T>& other) { return distance(got[i], other[i]) == 0; };
        if (std::isinf(error(i))) return std::ranges::any_of(others, matches);
        return error(i) <= (allowed * scale(i)) + (own_spreads * spread(i)) + shared;
      });
    }
    verdict.rel_error = std::ranges::max(team::map_blocks(count, [&](Range block) {
      double most = 0;
      for (std::size_t i = block.begin; i < block.end; ++i) {
        if (const double share = error(i) / scale(i); std::isfinite(share)) most = std::max(most, share);
      }
      return most;
    }));
  }
  if (wrong == count) return verdict;
  const std::string place =
      array.is_returned ? "the returned value" : fmt::format("{}[{}]", array.role, wrong);
  verdict.fault = fmt::format("{}{} is {}, not {}", place, field.name, +got[wrong], +expected[wrong]);
  return verdict;
}

Verdict Reference::judge(const Arguments& after) {
  Verdict all;
  for (std::size_t k = 0; k < function_.arrays.size(); ++k) {
    if (function_.arrays[k].access == Access::in) continue;
    for (const Field& field : function_.arrays[k].fields) {
      Verdict one = with_any_type(field.type, [&]<class T>(T) { return judge_field<T>(k, field, after); });
      if (!one.fault.empty()) return one;
      all.rel_error = std::max(all.rel_error, one.rel_error);
    }
  }
  return all;
}

bool Reference::agrees_with(const Reference& other) const {
  for (std::size_t k = 0; k < function_.arrays.size(); ++k) {
    const Array& array = function_.arrays[k];
    const auto is_same = [&](const Field& field) {
      return with_any_type(field.type, [&]<class T>(T) {
        const Column<T> own(array, field, expected_.arguments().arrays[k]);
        const Column<T> others(array, field, other.expected_.arguments().arrays[k]);
        return first_wrong(own.size(), [&](std::size_t i) { return same_computed(own[i], others[i]); }) ==
               own.size();
      });
    };
    if (array.access != Access::in && !std::ranges::all_of(array.fields, is_same)) return false;
  }
  return true;
}

std::optional<std::string> Reference::partly_written() const {
  for (std::size_t k = 0; k < function_.arrays.size(); ++k) {
    const Array& array = function_.arrays[k];
    for (const Field& field : array.fields) {
      // An integer may well have the poison's value.
      if (array.access != Access::out || !is_real(field.type)) continue;
      const bool is_whole = with_one_of<float, double>(field.type, [&]<class T>(T) {
        const Column<Bits<T>> column(array, field, expected_.arguments().arrays[k]);
        constexpr Bits<T> poison = std::numeric_limits<Bits<T>>::max() / 0xFF * poison_byte;
        return first_wrong(column.size(), [&](std::size_t i) { return column[i] != poison; }) ==
               column.size();
      });
      if (!is_whole) return array.role;
    }
  }
  return std::nullopt;
}

}  // namespace lanewarp::function
