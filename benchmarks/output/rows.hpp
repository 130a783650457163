// A case as rows in Google Benchmark's form, for the result file and for CSV.
#pragma once

#include <vector>

#include "benchmarks/measure/outcome.hpp"
#include "benchmarks/output/description.hpp"

namespace lanewarp {

/// Counts are written without a decimal point.
Json json_number(double value);

Json row_of(const Outcome& outcome, std::size_t family, const Sample& sample);

/// One for each repetition, or with `aggregates` their mean, median, stddev and cv. As in the library, a
/// single repetition has no aggregates and stands for itself.
std::vector<Json> rows_of(const Outcome& outcome, std::size_t family, bool aggregates);

}  // namespace lanewarp
