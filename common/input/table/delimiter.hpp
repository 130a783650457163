#pragma once

#include <string>

#include "common/input/read.hpp"
#include "common/input/table/sample.hpp"

namespace lanewarp {

/// `text`, the start of a table, cut at the delimiter that it uses. Throws UsageError where that is in doubt.
TableSample cut_at_delimiter(const std::string& text, const ReadOptions& options);

}  // namespace lanewarp
