// Text and CSV, as people save them.
#pragma once

#include "common/input/lines.hpp"
#include "common/input/read.hpp"

namespace lanewarp {

/// One array for each column that the options choose.
InputFile read_table(Lines& lines, const ReadOptions& options);

}  // namespace lanewarp
