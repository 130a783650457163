#include "common/function/workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

#include "common/function/elements.hpp"
#include "common/function/judge.hpp"
#include "common/text.hpp"

namespace lanewarp::function {
namespace {

/// A preset's size counts the elements of the largest array, or so many accesses as one.
constexpr double accesses_per_element = 16;

/// Far longer than the serial function should take.
unsigned patience_seconds(double work) {
  return static_cast<unsigned>(std::min(20 + (work * 1e-6), 86'400.0));
}

void require_within(Type type, long double value, std::string_view what) {
  if (!holds(type, value))
    throw UsageError(fmt::format("{} would be {}, which {} does not hold", what, value, name_of(type)));
}

Values values_of(const Description& function, const Problem& problem) {
  Values values{{function.size_name, static_cast<long double>(problem.n)}};
  require_within(function.size_type, values.begin()->second, function.size_name);
  for (const Scalar& scalar : function.scalars) {
    const Expression& value = scalar.values.find(problem.axis(scalar.axis))->second;
    require_within(scalar.type, values[scalar.name] = value.evaluate(values, !is_real(scalar.type)),
                   scalar.name);
  }
  return values;
}

/// In the array's own elements.
std::size_t length_of(const Description& function, const Array& array, const Problem& problem) {
  const long double length = array.length.evaluate(values_of(function, problem), true);
  if (length < 0) {
    throw UsageError(fmt::format("--length {}={} is {} at {} = {}", array.role, array.length.text, length,
                                 function.size_name, problem.n));
  }
  const std::size_t most = max_count / array.element_bytes;
  return static_cast<std::size_t>(std::min<long double>(length, most));
}

ArraySpec spec_of(const Description& function, const Array& array) {
  const std::size_t units = array.element_bytes / size_of(array.unit);
  const auto length = [&function, &array, units](const Problem& problem) {
    const UserArray* given = array.has_given_length ? nullptr : problem.given(array.role);
    return given != nullptr ? given->count : units * length_of(function, array, problem);
  };
  const Extent extent = function.is_element_wise ? Extent::streamed : Extent::whole;
  return {.role = array.role,
          .access = array.access,
          .extent = array.is_returned && units == 1 ? Extent::scalar : extent,
          .type = array.unit,
          .length = length,
          .starts_at_zero = array.starts_at_zero};
}

Axis axis_of(const Scalar& scalar) {
  const auto canonical = [&scalar](std::string_view text) {
    if (!scalar.values.contains(text)) throw UsageError(fmt::format("write --set {}={}", scalar.name, text));
    return std::string(text);
  };
  return {.name = scalar.axis,
          .help = "a value that --set gives " + scalar.name,
          .fallback = scalar.fallback,
          .always_named = true,
          .canonical = canonical};
}

Workload::Definition definition_of(const Description& function) {
  Workload::Definition definition{.name = function.name,
                                  .formula = function.formula,
                                  .has_revealing_data = function.has_sums,
                                  .types = {function.type},
                                  .loop_file = function.file,
                                  .loop_sha256 = function.sha256,
                                  .size_name = function.size_name};
  for (const Array& array : function.arrays) definition.arrays.push_back(spec_of(function, array));
  for (const Scalar& scalar : function.scalars) definition.axes.push_back(axis_of(scalar));
  return definition;
}

class FunctionWorkload final : public Workload {
 public:
  explicit FunctionWorkload(const Description& function)
      : Workload(definition_of(function)), function_(function) {}

  Parameters parameters(const Problem& problem) const override {
    const Values values = values_of(function_, problem);
    Parameters typed;
    for (const Scalar& scalar : function_.scalars)
      with_any_type(scalar.type,
                    [&]<class T>(T) { typed[scalar.name] = static_cast<T>(values.at(scalar.name)); });
    return typed;
  }

  void fill(const Problem& problem, Data data, std::uint64_t seed, const Arguments& into) const override {
    const Values values = values_of(function_, problem);
    for (std::size_t k = 0; k < function_.arrays.size(); ++k) {
      const Array& array = function_.arrays[k];
      const UserArray* given = problem.given(array.role);
      if (array.access == Access::out || (given != nullptr && data == Data::timed)) continue;
      if (given != nullptr && !is_real(array.unit)) {
        write_as(array.unit, *given, into.arrays[k].data);
        continue;
      }
      for (const Field& field : array.fields)
        fill_field(array, field, into.arrays[k], data, values, {seed, array.role + field.name});
    }
  }

  Verdict check(const Problem& problem, Data data, const Arguments& before,
                const Arguments& after) const override {
    return judge(problem, data, before)(after);
  }

  Judge judge(const Problem& problem, Data data, const Arguments& before) const override {
    const auto reference =
        std::make_shared<Reference>(function_, before, Margins::closed, patience_seconds(work(problem)));
    if (data == Data::revealing && reference->left_its_domain())
      return [](const Arguments& /*after*/) { return Verdict{}; };
    if (data == Data::timed) {
      flops_[problem.name()] = reference->flops();
      if (const auto role = reference->partly_written()) {
        throw UsageError(
            fmt::format("{} writes only a part of {}; give the rest its values, as in --values {}=0:0",
                        subject_of(function_, problem.n), *role, *role));
      }
    }
    return [reference](const Arguments& after) { return reference->judge(after); };
  }

  /// The reference's outputs, those of the two perturbed runs, and the inputs of one run.
  std::size_t judge_bytes(const Problem& problem) const override {
    std::size_t bytes = 0;
    for (const ArraySpec& array : arrays()) bytes += problem.bytes(array) * (array.is_written() ? 3 : 1);
    return bytes;
  }

  std::size_t nominal_bytes(const Problem& problem) const override {
    const Footprint bytes = footprint(problem, {}, 1);
    return bytes.read_bytes + bytes.written_bytes;
  }

  Footprint footprint(const Problem& problem, const Arguments& /*input*/,
                      std::size_t line_bytes) const override {
    Footprint lines;
    for (std::size_t k = 0; k < arrays().size(); ++k) {
      const Array& array = function_.arrays[k];
      if (array.is_returned && arrays().size() > 1) continue;
      const std::size_t bytes = round_up(problem.bytes(arrays()[k]), line_bytes);
      if (array.is_read) lines.read_bytes += bytes;
      if (array.access != Access::in) lines.written_bytes += bytes;
      if (array.is_read || array.access != Access::in) lines.working_set += bytes;
    }
    return lines;
  }

  /// The reference counts them. Before it has run, planning asks only whether there are any.
  double flops(const Problem& problem) const override {
    const auto counted = flops_.find(problem.name());
    if (counted != flops_.end()) return counted->second;
    return function_.has_arithmetic ? 1 : 0;
  }

  double work(const Problem& problem) const override {
    const auto bytes = static_cast<double>(problem.array_bytes());
    return std::max(accesses(problem.n), bytes / static_cast<double>(size_of(function_.type)));
  }

  /// A power of two stays one, since a function may count on a size that divides evenly.
  std::size_t size_for(const Problem& problem) const override {
    const bool is_power = std::has_single_bit(problem.n);
    const double most = static_cast<double>(problem.n) * (is_power ? 1.5 : 1);
    const auto fits = [&](std::size_t n) {
      Problem sized = problem;
      sized.n = n;
      return holds(function_.size_type, static_cast<long double>(n)) && elements(sized) <= most;
    };
    const std::size_t least = std::min(function_.least_size, problem.n);
    const std::size_t n = *std::ranges::partition_point(std::views::iota(least, problem.n + 1), fits) - 1;
    return std::max(function_.least_size, is_power ? std::bit_floor(n) : n);
  }

  std::optional<double> checksum(const Arguments& after) const override {
    double sum = 0;
    for (std::size_t k = 0; k < function_.arrays.size(); ++k) {
      const Array& array = function_.arrays[k];
      for (const Field& field : array.fields)
        sum += array.is_const ? 0 : sum_of(array, field, after.arrays[k]);
    }
    return sum;
  }

  /// From these the analysis learns how each array grows with n.
  Counters describe(const Problem& problem, const Arguments& /*input*/) const override {
    Counters bytes;
    for (const ArraySpec& array : arrays())
      bytes[fmt::format("bytes_of_{}", array.role)] = static_cast<double>(problem.bytes(array));
    return bytes;
  }

  bool needs_fresh_input(const Problem& /*problem*/) const override { return function_.needs_fresh_input; }

 private:
  double accesses(std::size_t n) const {
    return function_.accesses_factor * std::pow(static_cast<double>(n), function_.accesses_power);
  }

  /// What a preset's size counts. An array of fixed length has no say.
  double elements(const Problem& problem) const {
    double most = accesses(problem.n) / accesses_per_element;
    Problem least = problem;
    least.n = function_.least_size;
    for (const Array& array : function_.arrays) {
      const std::size_t length = length_of(function_, array, problem);
      if (length != length_of(function_, array, least)) most = std::max(most, static_cast<double>(length));
    }
    return most;
  }

  static void fill_field(const Array& array, const Field& field, const ArrayArgument& into, Data data,
                         const Values& values, Random random) {
    if (!array.is_read && !field.has_given_values) return fill_between(array, field, into, 0, 0, random);
    if (data == Data::revealing && is_real(field.type) && !field.has_given_values)
      return fill_with_units(array, field, into, random);
    const long double low = field.low.evaluate(values, !is_real(field.type));
    const long double high = field.high.evaluate(values, !is_real(field.type));
    const std::string option =
        fmt::format("--values {}{}={}:{}", array.role, field.name, field.low.text, field.high.text);
    for (const long double end : {low, high}) require_within(field.type, end, "an end of " + option);
    if (low > high) throw UsageError(fmt::format("{} is empty: it runs from {} to {}", option, low, high));
    fill_between(array, field, into, low, high, random);
  }

  const Description& function_;
  mutable std::map<std::string, double> flops_;  ///< by problem
};

}  // namespace

std::unique_ptr<const Workload> make_workload(const Description& function) {
  return std::make_unique<FunctionWorkload>(function);
}

}  // namespace lanewarp::function
