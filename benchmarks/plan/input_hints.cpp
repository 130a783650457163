#include "benchmarks/plan/input_hints.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "benchmarks/plan/roles.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
}

std::string file_name_of(const UserArray& array) {
  return printable(std::filesystem::path(array.file).filename().string());
}

/// A workload fits if it takes every input, and its matrix or its grid is among them.
bool fits(const Inputs& inputs, const Workload& workload, const Selection& selection) {
  const Assignment assignment = assign_roles(inputs, workload, selection);
  const auto is_shaped = [&](const auto& entry) {
    const FileArray& array = inputs.arrays[entry.first].array;
    if (holds_matrix(workload, *leading_input(workload))) return array.is_sparse_matrix();
    return workload.definition().dimensions == 1 || array.shape.size() == workload.definition().dimensions;
  };
  return assignment.size() == inputs.arrays.size() && std::ranges::any_of(assignment, is_shaped);
}

std::vector<std::string> other_workloads(const Inputs& inputs, const std::vector<Subject>& subjects,
                                         const Selection& selection, const Registry& registry) {
  std::vector<std::string> names;
  for (const Workload* workload : registry.offered_workloads()) {
    const bool is_idle =
        !workload->definition().is_default && std::ranges::count(subjects, workload, &Subject::workload) == 0;
    if (is_idle && fits(inputs, *workload, selection)) names.push_back(workload->name());
  }
  if (names.empty()) return {};
  std::vector<std::string> files;
  for (const InputArray& input : inputs.arrays) add_once(files, file_name_of(input.array));
  return {fmt::format("{} also {} --workload {}", fmt::join(files, " and "),
                      files.size() == 1 ? "fits" : "fit", fmt::join(names, ","))};
}

/// A line for each conversion of a file, which names `--type` if a workload has kernels for the file's own.
std::vector<std::string> conversions(const std::vector<Subject>& subjects, const Registry& registry) {
  std::map<std::string, std::string> remedies;
  for (const Subject& subject : subjects) {
    const std::vector<Type> offered = registry.types_of(*subject.workload);
    for (const ArraySpec* spec : inputs_of(*subject.workload)) {
      const UserArray* array = subject.source->find(spec->role);
      if (array == nullptr || !array->stored_type || spec->has_index_type() || spec->type ||
          subject.types.size() != 1)
        continue;
      const Type stored = *array->stored_type;
      if (stored == array->type || stored == subject.types.front()) continue;
      std::string& remedy =
          remedies[fmt::format("{} holds {} and runs as {}, which keeps every value", array->name(),
                               name_of(stored), name_of(subject.types.front()))];
      if (std::ranges::count(offered, stored) != 0)
        remedy = fmt::format("; --type {} runs it as it is", name_of(stored));
    }
  }
  std::vector<std::string> lines;
  lines.reserve(remedies.size());
  for (const auto& [conversion, remedy] : remedies) lines.push_back(conversion + remedy);
  return lines;
}

}  // namespace

std::vector<std::string> input_hints(const Inputs& inputs, const std::vector<Subject>& subjects,
                                     const Selection& selection, const Registry& registry) {
  std::vector<std::string> hints;
  if (selection.types.empty()) hints = conversions(subjects, registry);
  if (selection.workloads.empty() && !registry.has_own_workloads())
    std::ranges::move(other_workloads(inputs, subjects, selection, registry), std::back_inserter(hints));
  return hints;
}

}  // namespace lanewarp
