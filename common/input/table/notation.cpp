#include "common/input/table/notation.hpp"

#include <algorithm>
#include <array>

#include "common/input/table/cells.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

std::optional<std::string> of_truth(std::string_view cell) {
  // Spreadsheets write them in their own language.
  constexpr std::array<std::string_view, 6> ones{"true", "yes", "wahr", "vrai", "verdadero", "vero"};
  constexpr std::array<std::string_view, 5> zeros{"false", "no", "falsch", "faux", "falso"};
  const std::string word = lower_case(cell);
  if (std::ranges::count(ones, word) > 0) return "1";
  return std::ranges::count(zeros, word) > 0 ? std::optional<std::string>("0") : std::nullopt;
}

std::optional<std::string> of_amount(std::string_view cell) {
  // The last two are Windows-1252's euro and pound, for a file that was taken for UTF-8.
  constexpr std::array<std::string_view, 11> signs{"US$", "R$", "$", "€",    "£",   "¥",
                                                   "₹",   "₩",  "₽", "\x80", "\xA3"};
  const bool is_owed = cell.starts_with('(') && cell.ends_with(')');  // as accountants write it
  if (is_owed) cell = trim(cell.substr(1, cell.size() - 2));
  std::string minus = is_owed ? "-" : "";
  if (!is_owed && cell.starts_with('-')) {
    minus = "-";
    cell.remove_prefix(1);
  }
  for (const std::string_view sign : signs) {
    const bool leads = cell.starts_with(sign);
    if (!leads && !cell.ends_with(sign)) continue;
    std::string_view amount = trim(cell.substr(leads ? sign.size() : 0, cell.size() - sign.size()));
    constexpr std::string_view no_break_space = "\u00A0";
    if (amount.starts_with(no_break_space)) amount.remove_prefix(no_break_space.size());
    if (amount.ends_with(no_break_space)) amount.remove_suffix(no_break_space.size());
    if (std::string plain = minus.append(amount); is_number(plain)) return plain;
    break;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> in_plain_notation(std::string_view cell, Notation notation) {
  if (notation == Notation::truth) return of_truth(cell);
  if (notation == Notation::currency) return of_amount(cell);
  return is_number(cell) ? std::optional<std::string>(cell) : std::nullopt;
}

}  // namespace lanewarp
