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
  double checksum = 0;            ///< of the output, in double precision
  double seconds = 0;             ///< a first idea of the call's length
  std::size_t counted_bytes = 0;  ///< that are valid in the counted outputs
};

/// A case's call with its arguments bound and its threads awake.
struct BoundCall {
  cpu::Context context;
  cpu::Function::Bound on_cpu{};
  gpu::BoundCalls on_gpu{};
  bool keeps_team = false;

  void operator()() const { on_cpu ? on_cpu(context) : on_gpu(1); }

  /// So many calls, in the case's team or scope.
  void repeat(std::int64_t calls) const;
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

  /// One call from fresh input, with the output poisoned first. It must leave its inputs as they were. Where
  /// calls run back to back, others come before it.
  Checked check(const Case& one, const Implementation& implementation);

  /// Wakes the threads that the case uses and returns how many there are.
  int wake(const Case& one) const;

  /// Good until the next call that changes the team.
  BoundCall bind(const Case& one, const Implementation& implementation, bool checking = false);

  /// Whether each call needs a clock of its own: the device's, or one that leaves out a flush or fresh input.
  bool needs_manual_time(const Case& one) const;

  /// The seconds of `calls` calls, by the case's clock.
  double time(const Case& one, const BoundCall& call, std::int64_t calls);

  /// Whether the calls so far have left more denormals in an array that is updated in place than it began
  /// with.
  bool has_decayed() const;

 private:
  HostArrays& arrays_for(const Case& one);
  cpu::Context context_for(int threads) const;
  void prepare_checks();
  void reset_outputs(HostArrays& arrays);
  int copying_threads(std::size_t array) const;
  void make_resident();
  void prepare_device(const Case& one);
  double call_from_fresh_input(const Case& one, const Implementation& implementation, std::int64_t calls);
  std::string changed_input(const Case& one, const Implementation& implementation);
  void restore(const Case& one, int threads);
  void flush(const Case& one, int threads);
  bool check_guards(const Case& one, HostArrays& arrays);

  Problem problem_;
  const std::vector<ArraySpec>& specs_;
  const Machine& machine_;
  bool restores_;  ///< the in-out arrays before each timed call
  Data data_ = Data::timed;
  std::uint64_t seed_ = 0;
  HostArrays pageable_;
  std::map<std::size_t, HostBuffer> originals_;  ///< of the in-out arrays
  std::map<std::size_t, std::uint64_t> hashes_;  ///< of the arrays that are only read
  Arguments input_;
  Judge judge_;
  HostBuffer scratch_;  ///< of the CPU's kernels, which keep nothing in it between calls
  std::optional<HostArrays> pinned_;
  std::vector<std::shared_ptr<void>> pins_;
  std::unique_ptr<gpu::DeviceArrays> device_;
  bool resident_ = false;  ///< the device holds the inputs
};

}  // namespace lanewarp
