// The files in a zip or tar archive. Nothing is unpacked onto the disk.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/input/bytes.hpp"

namespace lanewarp {

class Unpacker;

/// Whether a file that starts so is one.
bool is_archive(std::string_view start);

class Archive {
 public:
  struct Member {
    std::string path;
    std::size_t size;
    std::size_t position;  ///< among all entries, with folders and links
  };

  /// Lists it. One that cannot be read twice, as from a pipe, is kept in memory. Throws UsageError.
  Archive(Bytes bytes, std::size_t most_bytes);

  /// The regular files.
  const std::vector<Member>& members() const { return members_; }

  /// Throws UsageError, before anything is unpacked, if together they unpack past the memory.
  void require_room_for(const std::vector<Member>& members) const;

  Bytes open(const Member& member) const;

 private:
  std::shared_ptr<Unpacker> from_start() const;

  bool is_zip_;
  std::size_t most_bytes_;
  Bytes::Origin origin_;
  std::shared_ptr<const std::string> content_;  ///< null if `origin_` is read again
  std::vector<Member> members_;
};

}  // namespace lanewarp
