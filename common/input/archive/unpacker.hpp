// libarchive's reader, with its errors as UsageErrors.
#pragma once

#include <archive.h>

#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/input/bytes.hpp"

namespace lanewarp {

/// Compressed bytes are taken in small pieces, so that the share that was read follows what they unpack to.
inline constexpr std::size_t packed_piece_bytes = std::size_t{1} << 14U;

[[noreturn]] void refuse_as_damaged(std::string_view kind);

class Unpacker {
 public:
  /// `kind` names the format in messages, and each of `supports` is one of `archive_read_support_*`.
  Unpacker(std::string_view kind, std::initializer_list<int (*)(archive*)> supports);
  Unpacker(const Unpacker&) = delete;
  Unpacker& operator=(const Unpacker&) = delete;
  ~Unpacker() = default;

  /// One of these comes first. Only the last two can seek.
  void open_stream(Bytes bytes);
  void open_file(const std::filesystem::path& file);
  void open_memory(std::shared_ptr<const std::string> content);

  /// Null at the end.
  archive_entry* next();

  /// Of that entry, as `Bytes::read`.
  std::size_t read(std::span<char> into);

  archive* handle() const { return handle_.get(); }
  Bytes& stream() { return *stream_; }

 private:
  void require(bool is_sound) const;

  std::string_view kind_;
  std::optional<Bytes> stream_;
  std::string piece_;
  std::exception_ptr failure_;  ///< of the stream, which must not throw through the library
  std::shared_ptr<const std::string> content_;
  std::unique_ptr<archive, int (*)(archive*)> handle_{archive_read_new(), archive_read_free};
};

}  // namespace lanewarp
