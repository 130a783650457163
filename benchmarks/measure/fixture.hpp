// One group's arrays, wherever its cases need them, and the two things done with them: a checked call and
// timed calls. Both go through the same code, so what is timed is what was checked.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "benchmarks/plan/case.hpp"
#include "benchmarks/plan/machine.hpp"
#include "common/host/arrays.hpp"

namespace lanewarp {

struct Checked {
  Verdict verdict;
  double checksum = 0;  ///< of the output, in double precision
  double seconds = 0;   ///< a first idea of the call's length
};

class Fixture {
 public:
  /// `skew` misaligns the host's arrays, for tests.
  Fixture(const Group& group, const Machine& machine, std::size_t skew = 0);

  /// False when the case needs pinned memory and the system would not give it.
  bool can_run(const Case& one) const;

  void fill(Data data, std::uint64_t seed);

  /// The arrays as they were filled, whatever calls have done since.
  const Arguments& input() const { return input_; }

  /// One call from fresh input, with the output poisoned first.
  Checked check(const Case& one, const Way& way);

  /// Wakes the threads that the case uses and returns how many there are.
  int wake(const Case& one) const;

  /// The seconds of `calls` calls, not counting any flush or fresh input between them.
  double time(const Case& one, const Way& way, std::int64_t calls);

  /// Whether the calls so far have left more denormals in an array that is updated in place than it began
  /// with.
  bool has_decayed() const;

 private:
  HostArrays& arrays_for(const Case& one);
  cpu::Context context_for(int threads) const;
  void reset_outputs(HostArrays& arrays);
  int copying_threads(std::size_t array) const;
  void make_resident();
  void prepare_device(const Case& one);
  double call_gpu(const Case& one, const Way& way, int threads, bool checking);
  void restore(const Case& one, int threads);
  void flush(const Case& one, int threads);
  bool check_guards(const Case& one, HostArrays& arrays);

  Problem problem_;
  const std::vector<ArraySpec>& specs_;
  const Machine& machine_;
  Data data_ = Data::timed;
  HostArrays pageable_;
  std::map<std::size_t, HostBuffer> originals_;  ///< of the in-out arrays
  Arguments input_;
  Judge judge_;
  HostBuffer scratch_;  ///< of the CPU's kernels, which keep nothing in it between calls
  std::optional<HostArrays> pinned_;
  std::vector<std::shared_ptr<void>> pins_;
  std::unique_ptr<gpu::Residence> residence_;
  bool resident_ = false;  ///< the device holds the inputs
};

}  // namespace lanewarp
