// All that the program prints goes through here, so that a write that fails is a failure.
#pragma once

#include <fmt/format.h>

#include <string_view>
#include <utility>

namespace lanewarp {

/// Each throws std::runtime_error with the cause.
void write_out(std::string_view text);
void flush_out();

/// Not `fmt::print`, which formats into the C library's buffer and writes outside it once a flush has failed.
template <class... Arguments>
void print_out(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  write_out(fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// The next file to be opened would take the number of a closed standard stream, and get what is printed.
/// After this, a write to such a stream fails.
void occupy_closed_streams();

}  // namespace lanewarp
