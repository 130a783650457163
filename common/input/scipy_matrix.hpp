// The .npz files of scipy.sparse.save_npz: CSR, CSC, BSR, COO and DIA.
#pragma once

#include "common/input/archive/archive.hpp"
#include "common/input/read.hpp"

namespace lanewarp {

bool is_scipy_matrix(const Archive& archive);

/// One of its arrays in CSR form, whichever form it was saved in.
InputFile read_scipy_matrix(const Archive& archive, const ReadOptions& options);

}  // namespace lanewarp
