#include "common/workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "common/error.hpp"

namespace lanewarp {

Axis one_of_axis(std::string name, std::string_view help, std::string_view shapes,
                 std::vector<std::string> words) {
  const std::string valid = fmt::format("{}", fmt::join(words, ", "));
  const auto canonical = [=](std::string_view text) {
    if (std::ranges::count(words, text) > 0) return std::string(text);
    throw UsageError(fmt::format("'{}' is not known; valid: {}", text, valid));
  };
  return {.name = std::move(name),
          .help = fmt::format("{}: {}", help, valid),
          .fallback = words.front(),
          .always_named = true,
          .shapes = shapes,
          .samples = {words.begin() + 1, words.end()},
          .canonical = canonical};
}

const std::string& Problem::axis(std::string_view name) const {
  if (const auto given = axes.find(name); given != axes.end()) return given->second;
  if (const Axis* declared = workload->find_axis(name)) return declared->fallback;
  throw std::logic_error(fmt::format("{} has no axis {}", workload->name(), name));
}

Type Problem::element_type(const ArraySpec& array) const {
  if (array.is_sum && type == Type::f16) return Type::f32;
  return array.type.value_or(array.has_index_type() ? type_of<Index> : type);
}

std::size_t Problem::length(const ArraySpec& array) const {
  if (array.extent == Extent::scalar) return 1;
  if (array.length) return array.length(*this);
  return array.extent == Extent::whole ? workload->whole_size(*this) : n;
}

std::size_t Problem::array_bytes() const {
  std::size_t total = 0;
  for (const ArraySpec& array : workload->arrays()) total += bytes(array);
  return total;
}

std::string Problem::name() const {
  std::string text = fmt::format("{}/n:{}", name_of(type), n);
  if (source) text += "/input:" + source->name;
  for (const Axis& declared : workload->definition().axes) {
    if (given(declared.shapes) != nullptr) continue;
    const std::string& value = axis(declared.name);
    if (declared.always_named || value != declared.fallback ||
        (declared.yields_to_input && axes.contains(declared.name)))
      text += fmt::format("/{}:{}", declared.name, value);
  }
  return text;
}

Arguments Problem::arguments() const {
  Arguments args{.n = n, .parameters = workload->parameters(*this), .parameter = workload->parameter(*this)};
  for (const ArraySpec& array : workload->arrays()) {
    args.arrays.push_back({array.role, array.access, element_type(array), length(array)});
    if (array.extent == Extent::whole && args.whole == 0) args.whole = length(array);
  }
  return args;
}

std::size_t valid_length(const ArraySpec& array, const Arguments& on_host) {
  const std::size_t length = on_host.length(array.role);
  if (!array.is_counted()) return length;
  const std::size_t counter = on_host.position(array.counted_by);
  const auto count = with_one_of<std::int32_t, std::int64_t>(
      on_host.arrays[counter].type, [&]<class T>(T) -> std::int64_t { return *on_host.array<T>(counter); });
  if (static_cast<std::size_t>(count) <= length) return count;
  throw ArgumentError(
      fmt::format("{} is {}, but {} has {} elements", array.counted_by, count, array.role, length));
}

const Axis* Workload::find_axis(std::string_view name) const {
  const auto found = std::ranges::find(definition_.axes, name, &Axis::name);
  return found == definition_.axes.end() ? nullptr : &*found;
}

Judge Workload::judge(const Problem& problem, Data data, const Arguments& before) const {
  return [=, this](const Arguments& after) { return check(problem, data, before, after); };
}

std::size_t Workload::nominal_bytes(const Problem& problem) const {
  std::size_t bytes = 0;
  for (const ArraySpec& array : arrays()) {
    if (array.extent == Extent::scalar || array.is_counted()) continue;
    const std::size_t elements = array.extent == Extent::whole ? problem.n : problem.length(array);
    bytes += elements * problem.element_bytes(array) * (array.access == Access::in_out ? 2 : 1);
  }
  return bytes;
}

Footprint Workload::footprint(const Problem& problem, const Arguments& /*input*/,
                              std::size_t line_bytes) const {
  Footprint lines;
  for (const ArraySpec& array : arrays()) {
    if (array.extent == Extent::scalar || array.is_counted()) continue;
    const std::size_t bytes = round_up(problem.bytes(array), line_bytes);
    if (array.is_read()) lines.read_bytes += bytes;
    if (array.is_written()) lines.written_bytes += bytes;
    lines.working_set += bytes;
  }
  return lines;
}

void fill_inputs(const Problem& problem, Data data, std::uint64_t seed, const Arguments& arrays) {
  problem.workload->fill(problem, data, seed, arrays);
  for (const ArraySpec& spec : problem.workload->arrays()) {
    const UserArray* given = problem.given(spec.role);
    if (given == nullptr || (data == Data::revealing && !spec.holds_indices && spec.part_of.empty()))
      continue;
    const ArrayArgument& array = arrays.arrays[arrays.position(spec.role)];
    write_as(array.type, *given, array.data);
  }
}

}  // namespace lanewarp
