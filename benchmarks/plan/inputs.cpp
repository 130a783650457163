#include "benchmarks/plan/inputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

/// Which `--column` goes with which table: the one that names its role; else the only one; else the next.
class Columns {
 public:
  explicit Columns(const Selection& selection) {
    for (const std::string& text : selection.columns) {
      const std::size_t equals = text.find('=');
      const std::string role = equals == text.npos ? "" : text.substr(0, equals);
      if (!role.empty() && std::ranges::count(selection.inputs, role, &Input::role) > 0) {
        by_role_[role] = text.substr(equals + 1);
      } else {
        in_order_.push_back(text);
      }
    }
  }

  std::string of(const Input& input) const {
    if (by_role_.contains(input.role)) return by_role_.at(input.role);
    return in_order_.empty() ? "" : in_order_[std::min(used_, in_order_.size() - 1)];
  }

  void note_use(const Input& input, bool is_table) {
    if (!by_role_.contains(input.role)) {
      used_ += is_table ? 1 : 0;
    } else if (!is_table) {
      throw UsageError(fmt::format("--column: {} is not a table", input.file.string()));
    }
  }

  void require_all_used() const {
    if (in_order_.empty() || used_ == in_order_.size() || (in_order_.size() == 1 && used_ > 0)) return;
    throw UsageError(fmt::format(
        "--column is given {} time(s) for {} text file(s); give it once, or once for each, or as ROLE=COLUMN",
        in_order_.size(), used_));
  }

 private:
  std::map<std::string, std::string> by_role_;
  std::vector<std::string> in_order_;
  std::size_t used_ = 0;
};

/// Refuses a role that no workload reads.
bool is_for_indices(const Input& input, const std::vector<const Workload*>& workloads) {
  std::map<std::string_view, bool> roles;
  for (const Workload* workload : workloads) {
    for (const ArraySpec& array : workload->arrays()) {
      if (array.is_read()) roles.emplace(array.role, array.holds_indices);
    }
  }
  if (input.role.empty() || roles.contains(input.role)) return roles[input.role];
  throw UsageError(fmt::format("--input: '{}' is not a role; valid: {}", input.role,
                               fmt::join(roles | std::views::keys, ", ")));
}

}  // namespace

Inputs read_inputs(const Selection& selection, std::size_t most_bytes,
                   const std::vector<const Workload*>& workloads) {
  for (const Input& input : selection.inputs) is_for_indices(input, workloads);  // before any long read
  for (const std::string& role : selection.raw_types | std::views::keys) {
    if (!role.empty() && std::ranges::count(selection.inputs, role, &Input::role) == 0)
      throw UsageError(fmt::format("--raw-type: no input has the role '{}'", role));
  }
  Inputs inputs;
  Columns columns(selection);
  for (const Input& input : selection.inputs) {
    const bool indices = is_for_indices(input, workloads);
    ReadOptions options = selection.reading;
    options.column = columns.of(input);
    for (const auto& [role, type] : selection.raw_types) {
      if (role.empty() || role == input.role) options.raw_type = type;
    }
    options.most_bytes = most_bytes - std::min(most_bytes, inputs.held_bytes);
    if (indices || selection.types.size() == 1) options.type = indices ? Type::i32 : selection.types.front();

    InputFile file = read_input(input.file, options);
    columns.note_use(input, file.has_columns);
    std::ranges::move(file.omitted, std::back_inserter(inputs.omitted));
    std::ranges::move(file.notes, std::back_inserter(inputs.warnings));
    for (UserArray& array : file.arrays) {
      if (array.table_size != 0 && !indices && !input.role.empty())
        throw UsageError(
            fmt::format("{}: it gives indices, not '{}'; valid role: indices", array.file, input.role));
      inputs.held_bytes += array.held_bytes;
      inputs.arrays.push_back(
          {input.role,
           indices ? as_indices(std::move(array), selection.index_base.value_or(0)) : std::move(array)});
    }
  }
  columns.require_all_used();
  return inputs;
}

}  // namespace lanewarp
