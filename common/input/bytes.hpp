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
  /// Where they come from. All but `fetch` may be absent.
  struct Origin {
    std::function<std::size_t(std::span<char>)> fetch;  ///< as `read`
    std::optional<std::size_t> size{};
    std::function<std::optional<double>()> share_read{};  ///< where there is no size
    std::function<Bytes()> reopen{};                      ///< gives the same bytes from their start
    std::filesystem::path file{};                         ///< a regular one that holds just these bytes
  };

  explicit Bytes(Origin origin) : origin_(std::move(origin)) {}
  explicit Bytes(std::string content);
  static Bytes of_file(const std::filesystem::path& file);

  /// Up to `count` bytes, which stay unread.
  std::string_view peek(std::size_t count);

  /// Fills `into` unless the file ends first, and returns how many bytes that was.
  std::size_t read(std::span<char> into);

  /// Reads on to the end, where a compressed file has its checksum.
  void drain();

  /// Unknown for compressed files and for pipes.
  std::optional<std::size_t> left() const;

  /// From 0 to 1; of a compressed file, the share of its compressed bytes. Unknown for pipes.
  std::optional<double> share_read() const;

  std::size_t position() const { return position_; }
  const Origin& origin() const { return origin_; }

 private:
  Origin origin_;
  std::string ahead_;
  std::size_t position_ = 0;
};

}  // namespace lanewarp
