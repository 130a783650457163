#include "benchmarks/measure/fixture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "common/host/clock.hpp"
#include "common/host/region.hpp"
#include "cpu/dispatch.hpp"
#include "cpu/flush.hpp"
#include "gpu/runtime/steps.hpp"

namespace lanewarp {
namespace {

/// Over what is valid in the outputs, but not their counts.
double checksum_of(const std::vector<ArraySpec>& specs, const Arguments& after) {
  double sum = 0;
  for (std::size_t k = 0; k < specs.size(); ++k) {
    if (!specs[k].is_written() || std::ranges::count(specs, specs[k].role, &ArraySpec::counted_by) > 0)
      continue;
    sum += AllTypes::with(after.arrays[k].type, [&]<class T>(T) {
      return team::sum(valid_length(specs[k], after), [values = after.array<T>(k)](std::size_t i) {
        return static_cast<double>(values[i]);
      });
    });
  }
  return sum;
}

}  // namespace

void BoundCall::repeat(std::int64_t calls) const {
  if (on_gpu) return on_gpu(calls);
  const auto make_calls = [&](const cpu::Context& setting) {
    for (std::int64_t k = 0; k < calls; ++k) on_cpu(setting);
  };
  if (!keeps_team) return make_calls(context);
  team::in_parallel(context.threads, [&](team::Member& member) {
    cpu::Context mine = context;
    mine.member = &member;
    make_calls(mine);
  });
}

Fixture::Fixture(const Group& group, const Machine& machine, std::size_t skew)
    : problem_(group.problem),
      specs_(problem_.workload->arrays()),
      machine_(machine),
      restores_(problem_.workload->needs_fresh_input(problem_)),
      pageable_(problem_, skew),
      input_(pageable_.arguments()),
      scratch_(group.cpu_scratch_bytes(machine.host)) {
  scratch_.poison();
  for (std::size_t k = 0; k < specs_.size(); ++k) {
    if (specs_[k].access != Access::in_out) continue;
    input_.arrays[k].data = originals_.emplace(k, problem_.bytes(specs_[k])).first->second.bytes().data();
  }
  if (group.uses_gpu()) device_ = machine.gpu->allocate(problem_);
  if (!group.uses_pinned_memory()) return;

  HostArrays& pinned = pinned_.emplace(problem_, skew);
  for (std::size_t k = 0; k < specs_.size(); ++k) {
    pinned[k].poison();  // the team faults the pages in far faster than the driver's one thread would
    pins_.push_back(machine.gpu->pin(pinned[k].bytes()));
  }
  if (std::ranges::find(pins_, nullptr) != pins_.end()) {
    pins_.clear();
    pinned_.reset();
  }
}

bool Fixture::can_run(const Case& one) const {
  return pinned_ || !one.starts_on_host() || one.scope != Scope::pinned;
}

void Fixture::fill(Data data, std::uint64_t seed) {
  data_ = data;
  seed_ = seed;
  resident_ = false;
  judge_ = nullptr;
  fill_inputs(problem_, data, seed, input_);
  reset_outputs(pageable_);
  for (std::size_t k = 0; k < specs_.size(); ++k) {
    if (pinned_ && specs_[k].is_read()) (*pinned_)[k].copy_from(pageable_[k]);
  }
}

/// At the first check, so that arrays that are only timed do not pay for it.
void Fixture::prepare_checks() {
  if (judge_) return;
  judge_ = problem_.workload->judge(problem_, data_, input_);
  for (std::size_t k = 0; k < specs_.size(); ++k) {
    if (specs_[k].access == Access::in) hashes_[k] = pageable_[k].hash();
  }
}

/// A case whose arrays stay on the device is checked through whichever host arrays are faster to reach.
HostArrays& Fixture::arrays_for(const Case& one) {
  return pinned_ && one.side == Side::gpu && one.scope != Scope::pageable ? *pinned_ : pageable_;
}

cpu::Context Fixture::context_for(int threads) const {
  cpu::Context context = cpu::context_for(machine_.host, threads);
  if (!scratch_.bytes().empty()) context.scratch = scratch_.bytes().data();
  return context;
}

void Fixture::reset_outputs(HostArrays& arrays) {
  for (std::size_t k = 0; k < specs_.size(); ++k) {
    if (specs_[k].access == Access::out) arrays[k].fill(specs_[k].starts_at_zero ? 0 : poison_byte);
    if (specs_[k].access == Access::in_out) arrays[k].copy_from(originals_.at(k));
  }
}

int Fixture::copying_threads(std::size_t array) const {
  return !pinned_ && pageable_[array].bytes().size() > gpu::slot_bytes ? team::use(machine_.host.all_threads)
                                                                       : 1;
}

void Fixture::make_resident() {
  if (resident_) return;
  for (std::size_t k = 0; k < specs_.size(); ++k) {
    if (specs_[k].is_read()) device_->upload(k, pinned_ ? (*pinned_)[k] : pageable_[k], copying_threads(k));
  }
  resident_ = true;
}

/// A case that brings its own inputs must find none on the device, or a missing upload would go unseen.
void Fixture::prepare_device(const Case& one) {
  if (one.starts_on_host()) {
    resident_ = false;
  } else {
    make_resident();
  }
  for (std::size_t k = 0; k < specs_.size(); ++k) {
    if (one.starts_on_host() || specs_[k].access == Access::out) {
      device_->poison(k);
    } else if (specs_[k].access == Access::in_out) {
      device_->upload(k, arrays_for(one)[k], copying_threads(k));
    }
  }
}

int Fixture::wake(const Case& one) const {
  if (one.side == Side::cpu) return team::use(one.threads_on(machine_.host));
  const bool stages = one.scope == Scope::pageable && one.transfer == Transfer::pipelined;
  return team::use(stages && gpu::stages_in_parallel(problem_) ? machine_.host.all_threads : 1);
}

BoundCall Fixture::bind(const Case& one, const Implementation& implementation, bool checking) {
  if (one.side == Side::gpu && !one.starts_on_host()) make_resident();
  BoundCall call{context_for(wake(one))};
  if (one.side == Side::cpu) {
    call.on_cpu = implementation.cpu->run[problem_.type].bind(pageable_.arguments());
    call.keeps_team = one.team == Team::kept && call.context.threads > 1;
  } else {
    call.on_gpu = device_->bind({implementation.gpu, one.geometry, one.scope, one.transfer, &arrays_for(one),
                                 call.context.threads, checking});
  }
  return call;
}

/// Its role, if there is one. A PCIe probe or a mapped call need not bring its input to the device.
std::string Fixture::changed_input(const Case& one, const Implementation& implementation) {
  const bool on_host = one.side == Side::cpu || one.starts_on_host();
  const bool on_device = one.side == Side::gpu && !implementation.gpu->pcie && !one.is_mapped();
  for (const auto& [k, hash] : hashes_) {
    if ((on_host && arrays_for(one)[k].hash() != hash) || (on_device && device_->hash(k) != hash))
      return std::string(specs_[k].role);
  }
  return "";
}

bool Fixture::check_guards(const Case& one, HostArrays& arrays) {
  bool whole = one.side == Side::cpu ? scratch_.check_guards() : device_->check_guards();
  for (std::size_t k = 0; k < arrays.size(); ++k) whole = arrays[k].check_guards() && whole;
  return whole;
}

/// Returns one call's seconds.
double Fixture::call_from_fresh_input(const Case& one, const Implementation& implementation,
                                      std::int64_t calls) {
  reset_outputs(arrays_for(one));
  if (one.side == Side::gpu) prepare_device(one);
  const BoundCall call = bind(one, implementation, true);
  return seconds_of([&] { call.repeat(calls); }) / static_cast<double>(calls);
}

Checked Fixture::check(const Case& one, const Implementation& implementation) {
  HostArrays& arrays = arrays_for(one);
  const Arguments& after = arrays.arguments();
  prepare_checks();
  Checked checked;
  try {
    // These leave a kernel's state behind, and launch each graph that the checked calls replay. In place, the
    // reference is that of a single call.
    if (one.is_back_to_back()) call_from_fresh_input(one, implementation, 3);
    checked.seconds =
        call_from_fresh_input(one, implementation, one.is_back_to_back() && originals_.empty() ? 2 : 1);
    for (std::size_t k = 0; one.side == Side::gpu && !one.starts_on_host() && k < specs_.size(); ++k) {
      if (specs_[k].is_written()) device_->download(k, arrays[k], copying_threads(k));
    }
    for (const ArraySpec& spec : specs_) {
      if (spec.is_counted())
        checked.counted_bytes += valid_length(spec, after) * problem_.element_bytes(spec);
    }
  } catch (const ArgumentError& error) {
    checked.verdict.fault = error.what();
  } catch (const gpu::CaptureError& error) {
    checked.verdict.fault = error.what();
  }
  // Before the reference, which reads the same inputs and would follow a ruined index.
  if (const std::string role = changed_input(one, implementation); !role.empty()) {
    if (checked.verdict.fault.empty()) checked.verdict.fault = fmt::format("it changed its input {}", role);
    fill(data_, seed_);
  }
  if (checked.verdict.fault.empty()) checked.verdict = judge_(after);
  if (!check_guards(one, arrays)) checked.verdict.fault = "it wrote outside its arrays";
  if (data_ == Data::timed && checked.verdict.fault.empty()) {
    const std::optional<double> own = problem_.workload->checksum(after);
    checked.checksum = own ? *own : checksum_of(specs_, after);
  }
  return checked;
}

/// By the case's own threads, so that their caches hold what they will use.
void Fixture::restore(const Case& one, int threads) {
  for (const auto& [k, original] : originals_) {
    if (one.side == Side::gpu && !one.starts_on_host()) {
      device_->upload(k, original, 1);
      continue;
    }
    const std::span<const std::byte> from = original.bytes();
    std::byte* const to = arrays_for(one)[k].bytes().data();
#pragma omp parallel for num_threads(threads) if (threads > 1)
    for (int thread = 0; thread < threads; ++thread) {
      const std::size_t begin = from.size() * thread / threads;
      std::ranges::copy(from.subspan(begin, (from.size() * (thread + 1) / threads) - begin), to + begin);
    }
  }
}

void Fixture::flush(const Case& one, int threads) {
  if (one.side == Side::cpu || one.starts_on_host()) {
    const HostArrays& arrays = arrays_for(one);
    for (std::size_t k = 0; k < arrays.size(); ++k)
      cpu::flush(arrays[k].bytes(), machine_.host.line_bytes, threads);
  }
  if (one.side == Side::gpu) return machine_.gpu->flush();
  cpu::flush(scratch_.bytes(), machine_.host.line_bytes, threads);
}

bool Fixture::needs_manual_time(const Case& one) const {
  return one.cache == Cache::cold || one.is_timed_on_device() || restores_;
}

double Fixture::time(const Case& one, const BoundCall& call, std::int64_t calls) {
  if (!needs_manual_time(one)) return seconds_of([&] { call.repeat(calls); });
  double seconds = 0;
  for (std::int64_t k = 0; k < calls; ++k) {
    if (restores_) restore(one, call.context.threads);
    if (one.cache == Cache::cold) flush(one, call.context.threads);
    const double on_host = seconds_of(call);
    seconds += one.is_timed_on_device() ? device_->kernel_seconds() : on_host;
  }
  return seconds;
}

bool Fixture::has_decayed() const {
  const auto denormals = [](const Arguments& args, std::size_t k) {
    return with_any_type(args.arrays[k].type, [&]<class T>(T) {
      return team::sum(args.arrays[k].length, [values = args.array<T>(k)](std::size_t i) -> std::size_t {
        return std::fpclassify(values[i]) == FP_SUBNORMAL ? 1 : 0;
      });
    });
  };
  return std::ranges::any_of(originals_ | std::views::keys, [&](std::size_t k) {
    return denormals(pageable_.arguments(), k) > denormals(input_, k);
  });
}

}  // namespace lanewarp
