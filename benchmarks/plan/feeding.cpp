#include "benchmarks/plan/feeding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "benchmarks/plan/roles.hpp"
#include "benchmarks/plan/skipped_rows.hpp"
#include "common/error.hpp"
#include "common/random.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

/// `x` and `y` together are meant for a workload that has both.
bool is_outdone(const Assignment& assignment, const Assignment& other) {
  const auto role_count = [](const Assignment& of) {
    const auto specs = of | std::views::values;
    return std::set(specs.begin(), specs.end()).size();
  };
  return role_count(other) > role_count(assignment) &&
         std::ranges::includes(other | std::views::keys, assignment | std::views::keys);
}

[[noreturn]] void refuse_unused(const InputArray& input, const std::vector<const Workload*>& workloads) {
  std::vector<std::string> valid;
  for (const Workload* workload : workloads)
    valid.push_back(
        fmt::format("{} ({})", workload->name(),
                    fmt::join(inputs_of(*workload) | std::views::transform(&ArraySpec::role), ", ")));
  std::string cause = "cannot tell which input this file is, so write --input ROLE=FILE";
  if (!input.role.empty()) cause = fmt::format("no selected workload reads '{}'", input.role);
  if (input.role.empty() && input.array.table_size != 0)
    cause = "it gives indices, and no selected workload takes them";
  throw UsageError(fmt::format("{}: {}; valid roles: {}", input.array.file, cause, fmt::join(valid, ", ")));
}

void require_kept(const UserArray& array, Type type, std::string_view cure) {
  if (array.exact && type == Type::i64) return;
  if (array.is_decimal && type == Type::i64) {
    array.refuse_first([](double value) { return std::abs(value) >= 0x1p53; },
                       "is past the 2^53 up to which text is read exactly; save the integers as .npy");
  }
  array.refuse_first([&](double value) { return !keeps_value(type, value, array.is_decimal); },
                     fmt::format("would change as {}; {}", name_of(type), cure));
}

/// Those that were asked for, which must keep every value; or else the files' own, or the narrowest that
/// holds all.
std::vector<Type> types_for(const std::vector<const UserArray*>& data, const Workload& workload,
                            const Selection& selection) {
  for (const Type type : selection.types) {
    for (const UserArray* array : data)
      require_kept(*array, type, "leave out --type, or convert the array yourself");
  }
  if (!selection.types.empty()) return selection.types;
  const auto all = [&](auto holds) { return std::ranges::all_of(data, holds); };
  // A loop's products may wrap at once, and nothing could say so beforehand.
  if (all([](const UserArray* array) { return array->type == Type::i32; })) {
    if (workload.is_loop()) return {Type::f64};
    if (workload.definition().is_default || std::ranges::count(workload.definition().types, Type::i32) > 0)
      return {Type::i32};
  }
  const auto suits_f32 = [](const UserArray* array) {
    return array->type != Type::f64 && array->summary->changed.f32 == 0;
  };
  return {all(suits_f32) ? Type::f32 : Type::f64};
}

/// The n at which a function's files have the lengths of their arrays. Empty if no file's length depends on
/// n.
std::vector<std::size_t> size_from_lengths(const Workload& function, const Source& source) {
  std::optional<std::size_t> size;
  const UserArray* first = nullptr;
  for (const ArraySpec* spec : inputs_of(function)) {
    const UserArray* array = source.find(spec->role);
    const auto length_at = [&](std::size_t n) {
      return Problem{.workload = &function, .n = n}.length(*spec);
    };
    if (array == nullptr || length_at(1024) == length_at(2048)) continue;
    std::size_t end = 1;
    while (end < max_count && length_at(end) < array->count) end *= 2;
    const std::size_t n =
        *std::ranges::partition_point(std::views::iota(std::size_t{1}, end),
                                      [&](std::size_t each) { return length_at(each) < array->count; });
    if (size && *size != n) {
      throw UsageError(fmt::format(
          "{} makes n {}, and {} makes it {}; give n with --size, and each file sets the length of its array",
          first->name(), *size, array->name(), n));
    }
    size = n;
    first = array;
  }
  return size ? std::vector{*size} : std::vector<std::size_t>{};
}

Subject subject_of(const Workload& workload, Source source, const Selection& selection) {
  Subject subject{.workload = &workload};
  std::vector<const UserArray*> data;
  const UserArray* streamed = nullptr;
  for (const ArraySpec* spec : inputs_of(workload)) {
    const UserArray* array = source.find(spec->role);
    if (array == nullptr) continue;
    const bool has_rows = workload.definition().dimensions == 2 && array->shape.size() == 2;
    const auto hash =
        has_rows ? static_cast<std::uint32_t>(mix(mix(array->hash) + array->shape[1])) : array->hash;
    source.name += fmt::format("{}{}:{}{:08x}", source.name.empty() ? "" : "+", array->name(),
                               spec == leading_input(workload) ? "" : fmt::format("{}:", spec->role), hash);
    if (spec->type) require_kept(*array, *spec->type, fmt::format("{} has that type", spec->role));
    if (workload.is_function()) continue;
    if (!spec->has_index_type() && !spec->type) data.push_back(array);
    if (spec->extent == Extent::whole) {
      if (array->count > max_table_size)
        throw UsageError(fmt::format("{}: its {} values are past the 2^31 that a table can have", array->file,
                                     array->count));
      if (streamed == nullptr && selection.sizes.empty()) subject.sizes = {array->count};
      continue;
    }
    if (spec->length || spec->extent == Extent::scalar) continue;  // its length does not tell the size
    if (streamed != nullptr && streamed->count != array->count) {
      throw UsageError(
          fmt::format("{} has {} values and {} has {}; the arrays of {} must have the same length",
                      streamed->file, streamed->count, array->file, array->count, workload.name()));
    }
    if (!selection.sizes.empty())
      throw UsageError(fmt::format("--size cannot be combined with --input: {} sets the size", array->file));
    streamed = array;
    subject.sizes = {array->count};
  }
  if (workload.is_function() && selection.sizes.empty()) subject.sizes = size_from_lengths(workload, source);
  subject.types = data.empty() ? own_types(workload, selection) : types_for(data, workload, selection);
  subject.source = std::make_shared<const Source>(std::move(source));
  return subject;
}

/// The values stand for the whole matrix in a case's name, so their hash covers its structure.
Source source_of_matrix(const FileArray& indices, std::string_view role) {
  if (!indices.matrix) {
    throw UsageError(fmt::format(
        "{}: it is not a sparse matrix; {} takes a Matrix Market file, or one that SciPy's save_npz wrote",
        indices.file, role));
  }
  UserArray values = indices.matrix->data;
  values.file = indices.file;
  values.entry = indices.entry;
  values.hash = static_cast<std::uint32_t>(
      mix(mix(mix(mix(values.hash) + indices.hash) + indices.matrix->indptr.hash) + indices.table_size));
  values.locate = [](std::size_t i) { return fmt::format("stored entry {} in row order", i); };
  return {.arrays = {{std::string(role), std::make_shared<const UserArray>(std::move(values))},
                     {"indptr", std::make_shared<const UserArray>(indices.matrix->indptr)},
                     {"indices", std::make_shared<const UserArray>(indices)}}};
}

std::vector<Source> combinations(const Inputs& inputs, const Workload& workload, const Assignment& assignment,
                                 const Selection& selection) {
  std::map<std::string_view, std::vector<Source>> by_role;
  const bool has_indices = std::ranges::any_of(assignment | std::views::values, [&](const ArraySpec* spec) {
    return spec->holds_indices || holds_matrix(workload, *spec);
  });
  for (const auto& [k, spec] : assignment) {
    const auto& [role, array] = inputs.arrays[k];
    if (has_indices && spec->extent == Extent::whole) require_unmoved(array);
    if (holds_matrix(workload, *spec)) {
      by_role[spec->role].push_back(source_of_matrix(array, spec->role));
      continue;
    }
    const bool unchecked = spec->holds_indices && role.empty();
    by_role[spec->role].emplace_back().arrays.emplace(
        spec->role, std::make_shared<const UserArray>(
                        unchecked ? as_indices(array, selection.index_base.value_or(0)) : UserArray(array)));
  }
  std::vector<Source> sources(1);
  for (const std::vector<Source>& choices : by_role | std::views::values) {
    std::vector<Source> product;
    for (const Source& source : sources) {
      for (Source choice : choices) product.emplace_back(source).arrays.merge(choice.arrays);
    }
    sources = std::move(product);
  }
  return sources;
}

}  // namespace

std::vector<Subject> feed_workloads(const Inputs& inputs, const std::vector<const Workload*>& workloads,
                                    const Selection& selection, std::vector<std::string>& notes) {
  std::vector<Assignment> assignments;
  for (const Workload* workload : workloads)
    assignments.push_back(assign_roles(inputs, *workload, selection));

  std::vector<Subject> subjects;
  std::vector<std::vector<std::string>> uses(inputs.arrays.size());
  for (std::size_t w = 0; w < workloads.size(); ++w) {
    const Workload& workload = *workloads[w];
    const auto outdoes = [&](const Assignment& other) { return is_outdone(assignments[w], other); };
    if (assignments[w].empty() && !selection.workloads.empty() && !inputs.arrays.empty())
      notes.push_back(fmt::format("{} is left out: no input has a role in it", workload.name()));
    if (assignments[w].empty() || (selection.workloads.empty() && std::ranges::any_of(assignments, outdoes)))
      continue;
    for (const auto& [k, spec] : assignments[w])
      uses[k].push_back(fmt::format("{} of {}", spec->role, workload.name()));
    for (Source& source : combinations(inputs, workload, assignments[w], selection))
      subjects.push_back(subject_of(workload, std::move(source), selection));
  }
  for (std::size_t k = 0; k < uses.size(); ++k) {
    const UserArray& array = inputs.arrays[k].array;
    if (uses[k].empty()) refuse_unused(inputs.arrays[k], workloads);
    if (array.summary)
      notes.push_back(fmt::format("{} ({}; {} values) is {}", array.name(), array.format, array.count,
                                  fmt::join(uses[k], ", ")));
  }
  return subjects;
}

std::vector<Type> own_types(const Workload& workload, const Selection& selection) {
  const bool has_own =
      workload.is_function() || std::ranges::any_of(workload.arrays(), &ArraySpec::holds_keys);
  return has_own && selection.types.empty() ? workload.definition().types : std::vector<Type>{};
}

void require_fitting_inputs(const Problem& problem) {
  for (const ArraySpec& array : problem.workload->arrays()) {
    const UserArray* given = problem.given(array.role);
    if (given == nullptr) continue;
    if (given->count != problem.length(array)) {
      throw UsageError(fmt::format("{} has {} values, but at a size of {} the {} of {} has {}", given->file,
                                   given->count, problem.n, array.role, problem.workload->name(),
                                   problem.length(array)));
    }
    if (array.holds_indices) require_within(*given, problem.arguments().whole, array.holds_keys);
  }
}

}  // namespace lanewarp
