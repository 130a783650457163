#include "benchmarks/plan/roles.hpp"

#include <algorithm>

namespace lanewarp {
namespace {

/// Counts and prices are whole numbers too, but they would mostly ask for a table far larger than themselves.
bool look_like_indices(const UserArray& array) {
  const double largest = std::max(0x1p20, 16 * static_cast<double>(array.count));
  return array.summary->changed.i32 == 0 && (array.type == Type::i32 || array.type == Type::i64) &&
         array.summary->min >= 0 && array.summary->max < largest;
}

/// The role that an array without one is taken for, if any. A workload that was not asked for by name takes
/// whole numbers as its indices only if they look like them.
const ArraySpec* implied_role(const FileArray& array, const Workload& workload, const Selection& selection) {
  const auto specs = inputs_of(workload);
  if (specs.empty()) return nullptr;
  const ArraySpec* leading = leading_input(workload);
  const ArraySpec* other = specs.size() == 2 ? specs[specs[0] == leading ? 1 : 0] : nullptr;
  const bool must_index = array.table_size != 0 || selection.index_base;
  if (holds_matrix(workload, *leading)) {
    if (array.is_sparse_matrix()) return leading;
    return must_index || selection.workloads.empty() ? nullptr : other;
  }
  if (!leading->holds_indices) return specs.size() == 1 && !must_index ? leading : nullptr;
  if (must_index) return leading;
  if (selection.workloads.empty()) return look_like_indices(array) ? leading : nullptr;
  // One that is not whole among many that are is a faulty index, not a reason to take them for a table.
  return 2 * array.summary->changed.i32 < array.count || specs.size() == 1 ? leading : other;
}

}  // namespace

std::vector<const ArraySpec*> inputs_of(const Workload& workload) {
  std::vector<const ArraySpec*> found;
  for (const ArraySpec& array : workload.arrays()) {
    if (array.takes_a_file()) found.push_back(&array);
  }
  return found;
}

bool takes_role(const Workload& workload, std::string_view role) {
  return std::ranges::count(inputs_of(workload), role, &ArraySpec::role) > 0;
}

const ArraySpec* leading_input(const Workload& workload) {
  const auto specs = inputs_of(workload);
  const auto indices = std::ranges::find_if(specs, &ArraySpec::holds_indices);
  return indices != specs.end() ? *indices : specs.front();
}

bool holds_matrix(const Workload& workload, const ArraySpec& array) {
  return std::ranges::count(workload.arrays(), array.role, &ArraySpec::part_of) > 0;
}

bool scatters(const Workload& workload) {
  const auto& arrays = workload.arrays();
  const auto table = std::ranges::find(arrays, Extent::whole, &ArraySpec::extent);
  return !workload.is_function() && std::ranges::any_of(arrays, &ArraySpec::holds_indices) &&
         table != arrays.end() && table->is_written();
}

Assignment assign_roles(const Inputs& inputs, const Workload& workload, const Selection& selection) {
  Assignment assignment;
  for (std::size_t k = 0; k < inputs.arrays.size(); ++k) {
    const auto& [role, array] = inputs.arrays[k];
    if (array.scatters && *array.scatters != scatters(workload)) continue;
    const auto specs = inputs_of(workload);
    const auto named = std::ranges::find(specs, role, &ArraySpec::role);
    const ArraySpec* spec =
        role.empty() ? implied_role(array, workload, selection) : (named == specs.end() ? nullptr : *named);
    if (spec != nullptr) assignment[k] = spec;
  }
  return assignment;
}

}  // namespace lanewarp
