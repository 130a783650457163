// Every access that a user's function makes: which elements it touches, and whether its iterations conflict.
//
// The function is compiled with OpenMP and with the compiler's calls for a thread sanitizer, which
// trace_hooks.c passes on. The threads take turns, last first, and neighbouring iterations have different
// threads. So a dependence shows on any machine, whatever the timing would have been.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "common/function/description.hpp"
#include "common/function/fenced.hpp"

namespace lanewarp::function {

struct Conflict {
  std::string role;  ///< empty for a variable, or for memory of the function's own
  std::int64_t element = 0;
  bool both_write = false;
  std::uintptr_t offset = 0;  ///< of the later access's instruction
};

struct Touched {
  std::int64_t lowest = 0;  ///< like `highest`, an element, which may lie outside the array
  std::int64_t highest = -1;
  std::uintptr_t stray_offset = 0;  ///< of the first instruction that left the array
  bool is_read = false;
  bool is_written = false;
  bool reads_what_it_got = false;  ///< some element is read before it is written
  bool is_all_touched = false;
  bool is_all_written = false;
};

struct Trace {
  std::size_t accesses = 0;  ///< to the arrays
  std::vector<Touched> arrays{};
};

/// Calls the function in `library` on `arrays`, whose margins must be open. `on_conflict` is called for the
/// first conflict, by whichever thread meets it.
Trace trace(const Description& function, const Library& library, const FencedArrays& arrays, int threads,
            const std::function<void(const Conflict&)>& on_conflict);

}  // namespace lanewarp::function
