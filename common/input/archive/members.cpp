#include "common/input/archive/members.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "common/error.hpp"
#include "common/input/scipy_matrix.hpp"
#include "common/input/sparse_matrix.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

using Member = Archive::Member;
using Members = std::vector<Member>;

std::filesystem::path path_of(const Member& member) { return member.path; }

bool is_npy(const Member& member) { return member.path.ends_with(".npy"); }

/// What the user calls it: NumPy names an array without the extension.
std::string name_of_member(const Member& member) {
  return is_npy(member) ? member.path.substr(0, member.path.size() - 4) : path_of(member).filename().string();
}

/// macOS adds hidden files to an archive, and people add notes.
bool holds_no_data(const Member& member) {
  const std::string name = lower_case(path_of(member).filename().string());
  return name.starts_with("._") || name == ".ds_store" ||
         (!is_npy(member) && (name.starts_with("readme") || name.starts_with("licen")));
}

Members members_where(Members members, const std::function<bool(const Member&)>& is_wanted) {
  std::erase_if(members, std::not_fn(is_wanted));
  return members;
}

Members members_named(const Members& members, std::string_view name) {
  Members exact = members_where(members, [&](const Member& one) {
    return one.path == name || (is_npy(one) && name_of_member(one) == name);
  });
  return !exact.empty() ? exact : members_where(members, [&](const Member& one) {
    return path_of(one).filename() == name || path_of(one).stem() == name;
  });
}

/// The only one, or NAME/NAME.mtx, beside which SuiteSparse puts right-hand sides and the like.
Members main_member(const Members& members) {
  if (members.size() == 1) return members;
  const Members matrices = members_where(members, [](const Member& one) {
    return path_of(one).filename() == path_of(one).parent_path().filename().string() + ".mtx";
  });
  return matrices.size() == 1 ? matrices : Members{};
}

std::string listed_members(const Members& members) {
  constexpr std::size_t most = 20;
  const auto name = [](const Member& one) { return is_npy(one) ? name_of_member(one) : one.path; };
  return fmt::format("{}{}", fmt::join(members | std::views::take(most) | std::views::transform(name), ", "),
                     members.size() > most ? ", ..." : "");
}

std::string role_of(const Member& member, const ReadOptions& options) {
  const std::string name = path_of(member).filename().string();
  return options.role_named(name.substr(0, name.find('.')));
}

/// Takes the member's name off `options`, where it is there.
Members choose_members(const Members& members, ReadOptions& options, InputFile& file) {
  Members main = main_member(members);
  if (const std::string named = std::exchange(options.member, ""); !named.empty()) {
    const std::size_t end = members_named(members, named).empty() ? named.find(':') : named.npos;
    Members found = members_named(members, named.substr(0, end));
    if (found.size() == 1) {
      if (end != named.npos) options.member = named.substr(end + 1);
      return found;
    }
    if (found.empty() && !main.empty() && !is_npy(main.front()) &&
        (members.size() == 1 || matrix_part_named(named))) {
      options.member = named;
      return main;
    }
    throw UsageError(fmt::format("it has {} '{}'; valid: {}", found.empty() ? "no" : "several",
                                 excerpt(named), listed_members(found.empty() ? members : found)));
  }
  if (Members found = members_named(members, options.column); found.size() == 1 && is_npy(found.front())) {
    options.column.clear();
    file.has_columns = true;
    return found;
  }
  if (!main.empty()) return main;
  if (options.all_columns) return members;
  file.is_chosen_by_role = true;
  Members found = members_where(members, [&](const Member& one) { return !role_of(one, options).empty(); });
  if (!found.empty()) return found;
  throw UsageError(fmt::format("it holds several {}; choose one with FILE:MEMBER; valid: {}",
                               std::ranges::all_of(members, is_npy) ? "arrays" : "files",
                               listed_members(members)));
}

void add_to(InputFile& file, InputFile inner, const Member& member, const ReadOptions& options) {
  std::string name = printable(name_of_member(member));
  std::ranges::replace(name, '/', '_');  // which parts a case's name
  for (FileArray& array : inner.arrays) {
    array.entry = array.entry.empty() ? name : fmt::format("{}:{}", name, array.entry);
    if (array.role.empty()) array.role = role_of(member, options);
    array.locate = [name, locate = std::move(array.locate)](std::size_t i) {
      return fmt::format("{}: {}", name, locate ? locate(i) : fmt::format("element {}", i));
    };
    file.arrays.push_back(std::move(array));
  }
  for (const Omission& omission : inner.omitted)
    file.omitted.push_back({fmt::format("{}:{}", name, omission.name), omission.reason});
  for (const std::string& note : inner.notes) file.notes.push_back(fmt::format("{}: {}", name, note));
  file.has_columns = file.has_columns || inner.has_columns;
  file.is_chosen_by_role = file.is_chosen_by_role || inner.is_chosen_by_role;
}

}  // namespace

InputFile read_archive(const Archive& archive, const ReadOptions& options, const ReadMember& read) {
  const Members members = members_where(archive.members(), std::not_fn(holds_no_data));
  if (members.empty()) throw UsageError("the archive holds no data");
  const auto marks_a_document = [](const Member& one) {
    return one.path == "[Content_Types].xml" || one.path == "mimetype";
  };
  if (std::ranges::any_of(members, marks_a_document))
    throw UsageError("it is a workbook or another office document; save the sheet as CSV");
  if (is_scipy_matrix(archive)) return read_scipy_matrix(archive, options);

  InputFile file;
  ReadOptions inner = options;
  const Members chosen = choose_members(members, inner, file);
  archive.require_room_for(chosen);
  for (const Member& member : chosen) {
    if (file.is_chosen_by_role) inner.roles = {role_of(member, options)};
    inner.most_bytes = options.most_bytes;
    for (const FileArray& array : file.arrays)
      inner.most_bytes -= std::min(inner.most_bytes, array.held_bytes);
    try {
      add_to(file, read(archive.open(member), member.path, inner), member, options);
    } catch (const UsageError& error) {
      if (!options.all_columns || chosen.size() == 1)
        throw UsageError(fmt::format("{}: {}", name_of_member(member), error.what()));
      archive.open(member).drain();  // damage is no reason to leave it out, but to refuse the archive
      file.omitted.push_back({printable(name_of_member(member)), error.what()});
    }
  }
  if (file.arrays.empty() && chosen.size() > 1)
    throw UsageError(fmt::format("{}: {}", file.omitted.front().name, file.omitted.front().reason));
  return file;
}

}  // namespace lanewarp
