#pragma once

#include "benchmarks/output/result_file.hpp"
#include "benchmarks/plan/options.hpp"

namespace lanewarp {

/// Standard output: a line for each case, or in CSV and JSON its rows.
void print_result(const ResultFile& result, Format format, bool aggregates);

}  // namespace lanewarp
