#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "common/input/bytes.hpp"
#include "common/input/encoding.hpp"

namespace lanewarp {

inline constexpr std::size_t max_line_bytes = std::size_t{4} << 20U;

/// Whether a file that starts so is text and not binary data.
bool is_text(std::string_view start, const char* encoding);

/// Text a line at a time, in UTF-8 and without a byte-order mark. LF, CRLF or CR ends a line.
class Lines {
 public:
  explicit Lines(Bytes bytes, const char* encoding = "UTF-8");

  /// Up to `count` bytes, which stay unread.
  std::string_view peek(std::size_t count);

  /// Good until the next call.
  std::optional<std::string_view> next();

  /// Of the line that `next` gave, from 1.
  std::size_t number() const { return number_; }

  /// Whether that line had a line end.
  bool was_ended() const { return was_ended_; }

  /// At most so many bytes are still to come, if that is known.
  std::optional<std::size_t> most_left() const;

  std::optional<double> share_read() const { return bytes_.share_read(); }

  /// Throws UsageError if there is more than `most_bytes`.
  std::string rest(std::size_t most_bytes);

 private:
  /// Appends to the text; false at the end of the file.
  bool fetch();

  Bytes bytes_;
  Decoder decoder_;
  std::string text_;
  std::size_t position_ = 0;
  std::size_t number_ = 0;
  bool was_ended_ = true;
};

}  // namespace lanewarp
