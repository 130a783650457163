// Warnings where a table's layout is a guess that could lose a value or add one unseen.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "common/input/read.hpp"
#include "common/input/table/sample.hpp"

namespace lanewarp {

/// `first` is the sample's row at which the values start, and `header` the one that names the columns.
std::vector<std::string> doubts_about(const TableSample& sample, std::size_t first,
                                      std::optional<std::size_t> header, const ReadOptions& options);

}  // namespace lanewarp
