#include "common/input/archive/archive.hpp"

#include <archive_entry.h>
#include <fmt/format.h>

#include <map>

#include "common/error.hpp"
#include "common/input/archive/unpacker.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

bool starts_as_zip(std::string_view start) {
  return start.starts_with("PK\3\4") || start.starts_with("PK\5\6");
}

std::string whole_of(Bytes& bytes, std::size_t most_bytes) {
  std::string content;
  std::string piece(std::size_t{1} << 16U, '\0');
  while (const std::size_t count = bytes.read(piece)) {
    if (content.size() + count > most_bytes / 3) {  // while it grows, it takes up to three times its size
      throw UsageError(
          fmt::format("too large for memory: this archive has to be held whole, and {} is available; name it "
                      "as a plain file",
                      format_bytes(static_cast<double>(most_bytes))));
    }
    content.append(piece, 0, count);
  }
  return content;
}

}  // namespace

bool is_archive(std::string_view start) {
  constexpr std::size_t tar_magic = 257;
  return starts_as_zip(start) || (start.size() > tar_magic && start.substr(tar_magic).starts_with("ustar") &&
                                  start.substr(0, tar_magic).find('\0') != start.npos);
}

Archive::Archive(Bytes bytes, std::size_t most_bytes)
    : is_zip_(starts_as_zip(bytes.peek(4))),
      most_bytes_(most_bytes),
      origin_{.reopen = bytes.origin().reopen, .file = bytes.origin().file} {
  if (is_zip_ ? origin_.file.empty() : !origin_.reopen)
    content_ = std::make_shared<const std::string>(whole_of(bytes, most_bytes));
  const std::shared_ptr<Unpacker> unpacker = from_start();
  std::map<std::string, std::size_t> place_of;
  for (std::size_t position = 0; archive_entry* entry = unpacker->next(); ++position) {
    const char* const name = archive_entry_pathname(entry);
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) continue;
    const Member member{std::filesystem::path(name != nullptr ? name : "").lexically_normal().string(),
                        static_cast<std::size_t>(archive_entry_size(entry)), position};
    if (!is_zip_) require_room_for({member});  // to get past it is to unpack it
    // A file that was added again replaces the earlier one.
    const std::size_t place = place_of.emplace(member.path, members_.size()).first->second;
    (place == members_.size() ? members_.emplace_back() : members_[place]) = member;
  }
  if (is_zip_) return;
  const bool has_end_mark =
      archive_filter_bytes(unpacker->handle(), 0) > archive_read_header_position(unpacker->handle());
  if (!content_) unpacker->stream().drain();
  if (!has_end_mark) refuse_as_damaged("tar");
}

void Archive::require_room_for(const std::vector<Member>& members) const {
  double bytes = 0;
  for (const Member& member : members) bytes += static_cast<double>(member.size);
  if (bytes <= static_cast<double>(most_bytes_)) return;
  throw UsageError(fmt::format("too large for memory: it unpacks to {} or more, and {} is available",
                               format_bytes(bytes), format_bytes(static_cast<double>(most_bytes_))));
}

/// A zip file is read by its central directory. Without that, a member with a damaged header is passed over.
std::shared_ptr<Unpacker> Archive::from_start() const {
  const auto format = is_zip_ ? archive_read_support_format_zip_seekable : archive_read_support_format_tar;
  auto unpacker = std::make_shared<Unpacker>(is_zip_ ? "zip" : "tar", std::initializer_list{format});
  if (content_) {
    unpacker->open_memory(content_);
  } else if (is_zip_) {
    unpacker->open_file(origin_.file);
  } else {
    unpacker->open_stream(origin_.reopen());
  }
  return unpacker;
}

Bytes Archive::open(const Member& member) const {
  const std::shared_ptr<Unpacker> unpacker = from_start();
  for (std::size_t position = 0; position <= member.position; ++position) {
    if (unpacker->next() == nullptr) throw UsageError("it has changed while it was read");
  }
  return Bytes(Bytes::Origin{.fetch = [unpacker](std::span<char> into) { return unpacker->read(into); },
                             .size = member.size});
}

}  // namespace lanewarp
