// Matrix Market files, with symmetric storage expanded.
#pragma once

#include "common/input/lines.hpp"
#include "common/input/read.hpp"

namespace lanewarp {

/// The array in CSR form that the options name. Otherwise the values of a dense vector, and of any vector or
/// dense matrix if values are wanted; or else the indices, which are the accesses of a matrix-vector product.
InputFile read_matrix_market(Lines& lines, const ReadOptions& options);

}  // namespace lanewarp
