// Matrix Market files, as the accesses of a sparse matrix-vector product.
#pragma once

#include "common/input/lines.hpp"
#include "common/input/read.hpp"

namespace lanewarp {

/// The zero-based column of every stored entry, in row order with columns ascending. Symmetric storage is
/// expanded.
InputFile read_matrix_market(Lines& lines, const ReadOptions& options);

}  // namespace lanewarp
