// Text and CSV, as people save them.
#pragma once

#include "common/input/lines.hpp"
#include "common/input/read.hpp"

namespace lanewarp {

/// One array for each column that the options choose. A member is a column.
InputFile read_table(Lines& lines, ReadOptions options);

}  // namespace lanewarp
