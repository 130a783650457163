#include "common/input/lines.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>

#include "common/error.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

constexpr std::size_t piece_bytes = std::size_t{1} << 18U;

/// Null for text that is not UTF-16. Without a mark, an ASCII character in two bytes gives it away.
const char* utf16_of(std::string_view start) {
  if (start.size() < 2) return nullptr;
  if (start.starts_with("\xFF\xFE") || (start[0] != '\0' && start[1] == '\0')) return "UTF-16LE";
  if (start.starts_with("\xFE\xFF") || (start[0] == '\0' && start[1] != '\0')) return "UTF-16BE";
  return nullptr;
}

std::shared_ptr<void> decoder_for(const char* encoding) {
  iconv_t decoder = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(decoder) == -1)
    throw UsageError(fmt::format("this system cannot decode {}; save the file as UTF-8", encoding));
  return {decoder, iconv_close};
}

/// Moves what it can from `bytes` to `text`, and returns whether no more than the start of a character is
/// left.
bool decode(void* decoder, std::string& bytes, std::string& text) {
  char* from = bytes.data();
  std::size_t unread = bytes.size();
  std::size_t room = 3 * unread;
  text.resize(text.size() + room);
  char* to = text.data() + text.size() - room;
  const bool valid =
      iconv(static_cast<iconv_t>(decoder), &from, &unread, &to, &room) != static_cast<std::size_t>(-1) ||
      errno == EINVAL;
  text.resize(text.size() - room);
  bytes.erase(0, bytes.size() - unread);
  return valid;
}

bool is_control(unsigned char byte) { return byte < ' ' && (byte < '\t' || byte > '\r') && byte != 0x1A; }

}  // namespace

bool is_text(std::string_view start) {
  const char* encoding = utf16_of(start);
  if (encoding == nullptr) return std::ranges::none_of(start, is_control);
  std::string bytes(start);
  std::string text;
  return decode(decoder_for(encoding).get(), bytes, text) && std::ranges::none_of(text, is_control);
}

std::string as_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return std::string(text);
  for (const char* encoding : {"UTF-8", "CP1252"}) {
    std::string bytes(text);
    std::string decoded;
    if (decode(decoder_for(encoding).get(), bytes, decoded) && bytes.empty()) return decoded;
  }
  return std::string(text);
}

Lines::Lines(Bytes bytes) : bytes_(std::move(bytes)) {
  if (const char* encoding = utf16_of(bytes_.peek(2))) from_utf16_ = decoder_for(encoding);
  while (peek(3) == "\xEF\xBB\xBF") position_ += 3;
}

bool Lines::fetch() {
  text_.erase(0, position_);
  position_ = 0;
  std::string& into = from_utf16_ ? undecoded_ : text_;
  const std::size_t held = into.size();
  into.resize(held + std::min(piece_bytes, std::max(bytes_.left().value_or(piece_bytes), std::size_t{4096})));
  const std::size_t count = bytes_.read(std::span(into).subspan(held));
  into.resize(held + count);
  if (from_utf16_ && (!decode(from_utf16_.get(), undecoded_, text_) || (count == 0 && held > 0)))
    throw UsageError("the UTF-16 text is truncated or damaged");
  return count > 0;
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
  return *bytes_.left() + undecoded_.size() + text_.size() - position_;
}

std::string Lines::rest(std::size_t most_bytes) {
  const std::string_view text = peek(most_bytes + 1);
  if (text.size() > most_bytes)
    throw UsageError(
        fmt::format("larger than the limit of {}", format_bytes(static_cast<double>(most_bytes))));
  return std::string(text);
}

}  // namespace lanewarp
