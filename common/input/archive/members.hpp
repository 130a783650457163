// Which files of an archive are read, and under which names.
#pragma once

#include <functional>
#include <string>

#include "common/input/archive/archive.hpp"
#include "common/input/read.hpp"

namespace lanewarp {

using ReadMember = std::function<InputFile(Bytes, const std::string& name, const ReadOptions&)>;

/// The member that the options name; else the only one, or the matrix of a SuiteSparse archive; else those
/// that are named after roles. A SciPy sparse matrix is read as one.
InputFile read_archive(const Archive& archive, const ReadOptions& options, const ReadMember& read);

}  // namespace lanewarp
