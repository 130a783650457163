// gzip through zlib; bzip2, xz and zstd through libarchive.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "common/input/bytes.hpp"

namespace lanewarp {

enum class Compression : std::uint8_t { gzip, bzip2, xz, zstd };

/// Of a file that starts so.
std::optional<Compression> compression_of(std::string_view start);

/// Reading them to their end checks them. Streams may follow each other, as parallel compressors write them.
Bytes decompressed(Bytes bytes, Compression compression);

}  // namespace lanewarp
