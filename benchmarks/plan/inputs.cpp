#include "benchmarks/plan/inputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "benchmarks/plan/roles.hpp"
#include "benchmarks/plan/skipped_rows.hpp"
#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

bool is_named_numpy(const Input& input) {
  const std::string name = lower_case(input.file.filename().string());
  return name.find(".npy") != name.npos || name.find(".npz") != name.npos;
}

/// Which `--column` goes with which table: the one that names its role; else the only one; else the next. A
/// 2-D array is mostly meant whole, so one without a role is for NumPy's files only if no text has taken it.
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
    if (in_order_.empty() || (is_named_numpy(input) && went_to_text_)) return "";
    return in_order_[std::min(used_, in_order_.size() - 1)];
  }

  void note_use(const Input& input, bool is_table) {
    if (!by_role_.contains(input.role)) {
      used_ += is_table ? 1 : 0;
      went_to_text_ = went_to_text_ || (is_table && !is_named_numpy(input));
    } else if (!is_table) {
      throw UsageError(fmt::format("--column: {} is neither a table nor a 2-D array", input.file.string()));
    }
  }

  void require_all_used() const {
    if (in_order_.empty() || used_ == in_order_.size() || (in_order_.size() == 1 && used_ > 0)) return;
    throw UsageError(fmt::format(
        "--column is given {} time(s) for {} table(s); give it once, or once for each, or as ROLE=COLUMN",
        in_order_.size(), used_));
  }

 private:
  std::map<std::string, std::string> by_role_;
  std::vector<std::string> in_order_;
  std::size_t used_ = 0;
  bool went_to_text_ = false;
};

/// What the workloads do with the arrays of a role.
struct RoleUse {
  bool holds_indices = false;
  bool is_indexed = false;
  bool is_of_function = false;
  bool holds_keys = false;
  bool holds_matrix = false;
};

using RoleUses = std::map<std::string, RoleUse>;

RoleUses uses_in(const std::vector<const Workload*>& workloads) {
  RoleUses uses;
  for (const Workload* workload : workloads) {
    const bool has_indices = std::ranges::any_of(workload->arrays(), [](const ArraySpec& array) {
      return array.holds_indices || !array.part_of.empty();
    });
    for (const ArraySpec& array : workload->arrays()) {
      if (!array.takes_a_file()) continue;
      const RoleUse use{array.holds_indices, has_indices && array.extent == Extent::whole,
                        workload->is_function(), array.holds_keys, holds_matrix(*workload, array)};
      uses.emplace(array.role, use);
    }
  }
  return uses;
}

class InputReader {
 public:
  InputReader(const Selection& selection, std::size_t most_bytes,
              const std::vector<const Workload*>& workloads, const std::vector<const Workload*>& selected)
      : selection_(selection),
        most_bytes_(most_bytes),
        uses_(uses_in(selected)),
        is_for_one_(selected.size() == 1) {
    for (const std::string& role : uses_ | std::views::keys) {
      if (!is_given(role)) open_roles_.push_back(role);
    }
    uses_.merge(uses_in(workloads));
    for (const Input& input : selection.inputs) {  // before any long read
      if (input.role.empty() || uses_.contains(input.role)) continue;
      throw UsageError(fmt::format("--input: '{}' is not a role; valid: {}", input.role,
                                   fmt::join(uses_ | std::views::keys, ", ")));
    }
    for (const std::string& role : selection.raw_types | std::views::keys) {
      if (!role.empty() && !is_given(role))
        throw UsageError(fmt::format("--raw-type: no input has the role '{}'", role));
    }
  }

  Inputs read() && {
    std::vector<InputFile> files(selection_.inputs.size());
    Columns columns(selection_);
    for (const bool of_numpy : {false, true}) {
      for (std::size_t k = 0; k < files.size(); ++k) {
        const Input& input = selection_.inputs[k];
        if (is_named_numpy(input) != of_numpy) continue;
        files[k] = read_input(input.file, options_for(input, columns.of(input)));
        columns.note_use(input, files[k].has_columns);
        for (const FileArray& array : files[k].arrays) inputs_.held_bytes += array.held_bytes;
      }
    }
    columns.require_all_used();
    for (std::size_t k = 0; k < files.size(); ++k) add(selection_.inputs[k], std::move(files[k]));
    align_skipped_rows();
    return std::move(inputs_);
  }

 private:
  bool is_given(const std::string& role) const {
    return std::ranges::count(selection_.inputs, role, &Input::role) > 0;
  }
  RoleUse use_of(const std::string& role) const { return role.empty() ? RoleUse{} : uses_.at(role); }
  std::size_t bytes_left() const { return most_bytes_ - std::min(most_bytes_, inputs_.held_bytes); }

  ReadOptions options_for(const Input& input, std::string column) const {
    const RoleUse use = use_of(input.role);
    ReadOptions options = selection_.reading;
    options.column = std::move(column);
    options.member = input.member;
    options.roles = input.role.empty() ? open_roles_ : std::vector{input.role};
    for (const auto& [role, type] : selection_.raw_types) {
      if (role.empty() || role == input.role) options.raw_type = type;
    }
    options.most_bytes = bytes_left();
    if (selection_.types.size() == 1) options.type = selection_.types.front();
    if (use.holds_indices && !use.holds_keys) options.type = Type::i32;
    const bool is_for_grid = is_for_one_ && !selection_.workloads.empty() &&
                             selection_.workloads.front()->definition().dimensions == 2;
    options.wants_values = input.role.empty() ? is_for_grid : !use.holds_indices && !use.holds_matrix;
    options.wants_matrix = std::ranges::any_of(
        options.roles, [&](const std::string& role) { return use_of(role).holds_matrix; });
    const auto scattering =
        std::ranges::count_if(selection_.workloads, [](const Workload* one) { return scatters(*one); });
    options.takes_scatters = scattering > 0;
    options.takes_gathers = scattering == 0 || scattering < std::ssize(selection_.workloads);
    options.takes_complex = use.is_of_function && !input.member.empty();
    return options;
  }

  void add(const Input& input, InputFile file) {
    std::ranges::move(file.omitted, std::back_inserter(inputs_.omitted));
    std::ranges::move(file.notes, std::back_inserter(inputs_.warnings));
    for (FileArray& array : file.arrays) {
      // A lone column is often named x or y for no reason, and must still reach every workload that it fits.
      const bool keeps_own_role = input.role.empty() && (file.is_chosen_by_role || is_for_one_);
      const std::string role = keeps_own_role ? array.role : input.role;
      const RoleUse use = use_of(role);
      if (!array.summary && !role.empty() && !use.holds_indices)
        throw UsageError(
            fmt::format("{}: it gives indices, not '{}'; valid role: indices", array.file, role));
      if (use.holds_indices)
        static_cast<UserArray&>(array) = as_indices(array, selection_.index_base.value_or(0));
      inputs_.arrays.push_back({role, std::move(array)});
    }
  }

  /// Files for the same role are measured apart, so alone they need no aligning.
  void align_skipped_rows() {
    std::vector<FileArray*> together;
    std::set<std::string_view> roles;
    for (auto& [role, array] : inputs_.arrays) {
      if (role.empty() || use_of(role).is_indexed || use_of(role).holds_matrix || !array.summary) continue;
      together.push_back(&array);
      roles.insert(role);
    }
    if (roles.size() > 1)
      std::ranges::move(skip_rows_together(together, bytes_left()), std::back_inserter(inputs_.warnings));
  }

  const Selection& selection_;
  std::size_t most_bytes_;
  RoleUses uses_;
  bool is_for_one_;
  std::vector<std::string> open_roles_;  ///< of the selected workloads, and not given
  Inputs inputs_;
};

}  // namespace

Inputs read_inputs(const Selection& selection, std::size_t most_bytes,
                   const std::vector<const Workload*>& workloads,
                   const std::vector<const Workload*>& selected) {
  return InputReader(selection, most_bytes, workloads, selected).read();
}

}  // namespace lanewarp
