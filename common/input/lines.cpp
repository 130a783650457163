#include "common/input/lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

bool is_control(unsigned char byte) { return byte < ' ' && (byte < '\t' || byte > '\r') && byte != 0x1A; }

}  // namespace

bool is_text(std::string_view start, const char* encoding) {
  try {
    const std::string text = Decoder(encoding)(std::string(start));
    // A few raw values may be valid UTF-16 by chance, but then they spell no number and no line.
    const bool is_plausible =
        std::ranges::none_of(start, is_control) || text.find_first_of("0123456789\r\n") != text.npos;
    return is_plausible && std::ranges::none_of(text, is_control);
  } catch (const UsageError&) {
    return false;
  }
}

Lines::Lines(Bytes bytes, const char* encoding) : bytes_(std::move(bytes)), decoder_(encoding) {
  while (peek(3) == "\xEF\xBB\xBF") position_ += 3;
}

bool Lines::fetch() {
  constexpr std::size_t most_bytes = std::size_t{1} << 18U;
  std::string piece(std::clamp<std::size_t>(bytes_.left().value_or(most_bytes), 4096, most_bytes), '\0');
  piece.resize(bytes_.read(piece));
  const bool has_more = !piece.empty();
  text_.erase(0, std::exchange(position_, 0));
  text_ += decoder_(std::move(piece));
  return has_more;
}

std::string_view Lines::peek(std::size_t count) {
  while (text_.size() - position_ < count && fetch()) {
  }
  return std::string_view(text_).substr(position_, count);
}

std::optional<std::string_view> Lines::next() {
  std::size_t length = 0;
  // The byte after a CR must be at hand too, to tell whether it is a LF.
  do {
    const char* const start = text_.data() + position_;
    const std::size_t held = text_.size() - position_;
    while (length < held && start[length] != '\n' && start[length] != '\r') ++length;
    if (length > max_line_bytes) {
      throw UsageError(fmt::format("line {} is longer than the limit of {}; save one value a line",
                                   number_ + 1, format_bytes(max_line_bytes)));
    }
    if (length + 1 < held) break;
  } while (fetch());

  const std::string_view rest(text_.data() + position_, text_.size() - position_);
  if (rest.empty() || rest == "\x1A") return std::nullopt;  // DOS ends a file with that
  was_ended_ = length < rest.size();
  const bool crlf = length + 1 < rest.size() && rest[length] == '\r' && rest[length + 1] == '\n';
  position_ += length + (was_ended_ ? 1 : 0) + (crlf ? 1 : 0);
  ++number_;
  return rest.substr(0, length);
}

std::optional<std::size_t> Lines::most_left() const {
  if (!bytes_.left()) return std::nullopt;
  return *bytes_.left() + text_.size() - position_;
}

std::string Lines::rest(std::size_t most_bytes) {
  const std::string_view text = peek(most_bytes + 1);
  if (text.size() > most_bytes)
    throw UsageError(
        fmt::format("larger than the limit of {}", format_bytes(static_cast<double>(most_bytes))));
  return std::string(text);
}

}  // namespace lanewarp
