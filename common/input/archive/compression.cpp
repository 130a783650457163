#include "common/input/archive/compression.hpp"

#include <zlib.h>

#include <algorithm>
#include <limits>
#include <memory>

#include "common/input/archive/unpacker.hpp"

namespace lanewarp {
namespace {

/// libarchive does not check gzip's CRC, and `gzread` ends in silence at a damaged header of a later stream.
class Inflater {
 public:
  explicit Inflater(Bytes bytes) : bytes_(std::move(bytes)) {
    constexpr int gzip_window = MAX_WBITS + 16;
    if (inflateInit2(&stream_, gzip_window) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  std::size_t read(std::span<char> into) {
    std::size_t done = 0;
    while (done < into.size() && has_input()) {
      if (!is_within_stream_ && *stream_.next_in == 0) {  // padding, as on a tape
        ++stream_.next_in;
        --stream_.avail_in;
        continue;
      }
      stream_.next_out = reinterpret_cast<Bytef*>(into.data() + done);
      stream_.avail_out = std::min<std::size_t>(into.size() - done, std::numeric_limits<uInt>::max());
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status != Z_OK && status != Z_STREAM_END) refuse_as_damaged("gzip");
      done = reinterpret_cast<char*>(stream_.next_out) - into.data();
      is_within_stream_ = status == Z_OK;
      if (!is_within_stream_) inflateReset(&stream_);
    }
    return done;
  }

  const Bytes& stream() const { return bytes_; }

 private:
  bool has_input() {
    if (stream_.avail_in > 0) return true;
    stream_.next_in = reinterpret_cast<Bytef*>(piece_.data());
    stream_.avail_in = bytes_.read(piece_);
    if (stream_.avail_in == 0 && is_within_stream_) refuse_as_damaged("gzip");
    return stream_.avail_in > 0;
  }

  Bytes bytes_;
  std::string piece_ = std::string(packed_piece_bytes, '\0');
  z_stream stream_{};
  bool is_within_stream_ = true;
};

class Filter {
 public:
  Filter(Bytes bytes, std::string_view kind, int (*support)(archive*))
      : kind_(kind),
        unpacker_(kind, {support, archive_read_support_format_raw, archive_read_support_format_empty}) {
    unpacker_.open_stream(std::move(bytes));
    if (archive_filter_count(unpacker_.handle()) < 2) refuse_as_damaged(kind_);
    has_ended_ = unpacker_.next() == nullptr;
  }

  std::size_t read(std::span<char> into) {
    const std::size_t count = has_ended_ ? 0 : unpacker_.read(into);
    has_ended_ = count < into.size();
    if (has_ended_ && has_bytes_left_over()) refuse_as_damaged(kind_);
    return count;
  }

  Bytes& stream() { return unpacker_.stream(); }

 private:
  /// bzip2 ends in silence at a damaged header of a later stream.
  bool has_bytes_left_over() {
    const auto used = static_cast<std::size_t>(archive_filter_bytes(unpacker_.handle(), -1));
    return used < stream().position() || !stream().peek(1).empty();
  }

  std::string_view kind_;
  Unpacker unpacker_;
  bool has_ended_ = false;
};

template <class Reader>
Bytes::Origin origin_of(const std::shared_ptr<Reader>& reader) {
  return {.fetch = [reader](std::span<char> into) { return reader->read(into); },
          .share_read = [reader] { return reader->stream().share_read(); }};
}

Bytes::Origin origin_of(Bytes bytes, Compression compression) {
  const auto filter = [&](std::string_view kind, int (*support)(archive*)) {
    return origin_of(std::make_shared<Filter>(std::move(bytes), kind, support));
  };
  if (compression == Compression::bzip2) return filter("bzip2", archive_read_support_filter_bzip2);
  if (compression == Compression::xz) return filter("xz", archive_read_support_filter_xz);
  if (compression == Compression::zstd) return filter("zstd", archive_read_support_filter_zstd);
  return origin_of(std::make_shared<Inflater>(std::move(bytes)));
}

}  // namespace

std::optional<Compression> compression_of(std::string_view start) {
  if (start.starts_with("\x1F\x8B")) return Compression::gzip;
  if (start.starts_with("BZh") && start.size() > 4 &&
      (start.substr(4).starts_with("1AY&SY") || start.substr(4).starts_with("\x17rE8P\x90")))
    return Compression::bzip2;
  if (start.starts_with("\3757zXZ")) return Compression::xz;
  // pzstd starts with a frame that is to be skipped.
  if (start.starts_with("\x28\xB5\x2F\xFD") || start.starts_with("\x50\x2A\x4D\x18\x04"))
    return Compression::zstd;
  return std::nullopt;
}

Bytes decompressed(Bytes bytes, Compression compression) {
  const std::function<Bytes()> reopen = bytes.origin().reopen;
  Bytes::Origin origin = origin_of(std::move(bytes), compression);
  if (reopen) origin.reopen = [=] { return decompressed(reopen(), compression); };
  return Bytes(std::move(origin));
}

}  // namespace lanewarp
