// What the workloads share whose array `indices` points into a table.
#pragma once

#include <string>
#include <vector>

#include "common/workload.hpp"

namespace lanewarp {

/// `pattern` and `table-size`.
std::vector<Axis> index_axes(std::vector<std::string> table_size_samples);

std::size_t table_size_of(const Problem& problem);
void fill_indices(const Problem& problem, std::uint64_t seed, const Arguments& arrays);
Counters describe_indices(const Arguments& input);

/// Of the array in the role `table`: the bytes of the lines that some index reaches.
std::size_t reached_bytes(const Arguments& input, std::string_view table, std::size_t line_bytes);

/// Unlike their sum, this depends on where each term went.
template <class T>
double sum_of_squares(const T* entries, std::size_t count) {
  return team::sum(count, [=](std::size_t k) { return static_cast<double>(entries[k]) * entries[k]; });
}

}  // namespace lanewarp
