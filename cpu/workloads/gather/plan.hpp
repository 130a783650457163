// Which loads a gather uses. Plain C++, so that it is tested on any CPU.
#pragma once

#include <cstdint>
#include <vector>

#include "common/random.hpp"
#include "common/types.hpp"

namespace lanewarp::cpu {

enum class Loads : std::uint8_t { gather_instructions, plain };

/// The indices on which the two are timed. They must be random: on a constant stride Zen 5's instruction wins
/// from L2, where it otherwise loses.
inline std::vector<Index> indices_to_time(std::size_t table_size) {
  constexpr Random random(0, "indices");
  std::vector<Index> indices(4096);
  for (std::size_t i = 0; i < indices.size(); ++i)
    indices[i] = static_cast<Index>(random.below(i, table_size));
  return indices;
}

/// From the instruction's time over that of plain loads, in L1 and on the table in question. A tie in L1 goes
/// to the instruction. One that loses there must win clearly elsewhere: on Zen 3 it ties in L2, whose
/// bandwidth bounds both, and then loses up to a quarter in L3.
inline Loads choose_loads(double in_l1, double on_table) {
  constexpr double tie = 1.05;
  constexpr double clear_win = 0.85;
  return on_table <= (in_l1 <= tie ? tie : clear_win) ? Loads::gather_instructions : Loads::plain;
}

}  // namespace lanewarp::cpu
