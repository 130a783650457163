// Under --missing skip, the arrays of a workload lose the same rows, so that their elements stay together.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "common/input/read.hpp"

namespace lanewarp {

/// A row that one of `arrays` has skipped goes from all that had as many rows. Returns a warning for each
/// that loses values so. Throws UsageError where skipping would pair rows that do not belong together.
std::vector<std::string> skip_rows_together(const std::vector<FileArray*>& arrays, std::size_t most_bytes);

/// For an array that indices point into: throws UsageError if skipping has moved a value.
void require_unmoved(const FileArray& array);

}  // namespace lanewarp
