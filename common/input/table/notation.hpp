// Columns whose values are numbers in all but spelling: truth values, and amounts with a currency sign.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lanewarp {

/// It holds for a whole column, so that a stray TRUE or $12 among plain numbers is still a fault.
enum class Notation : std::uint8_t { plain, truth, currency };

/// The cell as a plain number, if it is written in that notation: `True` is 1, and `-$1.50` is -1.50.
std::optional<std::string> in_plain_notation(std::string_view cell, Notation notation);

}  // namespace lanewarp
