// Running a user's serial code so that a stray access, a crash or an endless loop becomes a message.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.hpp"
#include "common/function/description.hpp"
#include "common/function/library.hpp"

namespace lanewarp::function {

/// How far from its array an access is still known to be meant for it.
inline constexpr std::size_t margin_bytes = std::size_t{256} << 20U;

enum class Margins : std::uint8_t {
  closed,  ///< an access there is a crash
  open,    ///< they read as zero
};

/// A copy of a problem's arrays, each between two margins of its own. Outputs start as poison or zero.
class FencedArrays {
 public:
  FencedArrays(const Description& function, const Arguments& original, Margins margins);

  const Arguments& arguments() const { return arguments_; }

  /// Frees the arrays that are only read.
  void keep_outputs();

 private:
  Arguments arguments_;
  std::vector<std::shared_ptr<void>> mappings_;
};

class Crash : public UsageError {
 public:
  Crash(const std::string& message, std::uintptr_t offset) : UsageError(message), offset(offset) {}

  std::uintptr_t offset;  ///< of the instruction in the user's library; 0 if unknown
};

/// Throws Crash, whose message starts with `subject`, unless the call returns within `seconds`.
void call_guarded(Entry entry, const Arguments& args, const std::string& subject, unsigned seconds);

/// From now on, a crash of any thread in the library of `entry` ends the process with a message and status 2.
void blame_crashes(Entry entry, std::string_view variant);

}  // namespace lanewarp::function
