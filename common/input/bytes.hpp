#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace lanewarp {

/// A file's bytes from start to end, read once, so a pipe will do. Errors are UsageErrors with the cause
/// alone.
class Bytes {
 public:
  /// Unless `may_be_gzip`, a file that happens to start as gzip does is left as it is.
  Bytes(const std::filesystem::path& file, bool may_be_gzip);
  explicit Bytes(std::string content);

  /// Up to `count` bytes, which stay unread.
  std::string_view peek(std::size_t count);

  /// Fills `into` unless the file ends first, and returns how many bytes that was.
  std::size_t read(std::span<char> into);

  /// Unknown for gzip and for pipes.
  std::optional<std::size_t> left() const { return left_; }

 private:
  std::function<std::size_t(std::span<char>)> fetch_;
  std::string ahead_;
  std::optional<std::size_t> left_;
};

}  // namespace lanewarp
