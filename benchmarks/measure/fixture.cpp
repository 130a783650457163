#include "benchmarks/measure/fixture.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "common/host/clock.hpp"
#include "common/host/team.hpp"
#include "cpu/dispatch.hpp"
#include "cpu/flush.hpp"
#include "gpu/runtime/steps.hpp"

namespace lanewarp {
namespace {

double checksum_of(const Problem& problem, const HostArrays& arrays) {
  double sum = 0;
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    const ArraySpec& spec = problem.workload->arrays()[k];
    if (!spec.is_written()) continue;
    sum += with_type(spec.holds_indices ? Type::i32 : problem.type, [&]<class T>(T) {
      const T* values = arrays.arguments().array<T>(k);
      return team::sum(problem.bytes(spec) / sizeof(T),
                       [=](std::size_t i) { return static_cast<double>(values[i]); });
    });
  }
  return sum;
}

}  // namespace

Fixture::Fixture(const Group& group, const Machine& machine, std::size_t skew)
    : problem_(group.problem),
      specs_(problem_.workload->arrays()),
      machine_(machine),
      pageable_(problem_, skew),
      input_(pageable_.arguments()),
      scratch_(group.cpu_scratch_bytes(machine.host)) {
  scratch_.poison();
  for (std::size_t k = 0; k < specs_.size(); ++k) {
    if (specs_[k].access != Access::in_out) continue;
    input_.arrays.at(k) = originals_.emplace(k, problem_.bytes(specs_[k])).first->second.bytes().data();
  }
  if (group.uses_gpu()) residence_ = machine.gpu->place(problem_);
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
  resident_ = false;
  fill_inputs(problem_, data, seed, input_);
  judge_ = nullptr;  // its memory is free before the next one takes any
  judge_ = problem_.workload->judge(problem_, data, input_);
  reset_outputs(pageable_);
  for (std::size_t k = 0; pinned_ && k < specs_.size(); ++k) {
    if (specs_[k].is_read()) (*pinned_)[k].copy_from(pageable_[k]);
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
    if (specs_[k].access == Access::out) arrays[k].poison();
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
    if (specs_[k].is_read())
      residence_->upload(k, pinned_ ? (*pinned_)[k] : pageable_[k], copying_threads(k));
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
      residence_->poison(k);
    } else if (specs_[k].access == Access::in_out) {
      residence_->upload(k, arrays_for(one)[k], copying_threads(k));
    }
  }
}

int Fixture::wake(const Case& one) const {
  if (one.side == Side::cpu) return team::use(one.threads_on(machine_.host));
  const bool stages = one.scope == Scope::pageable && one.transfer == Transfer::pipelined;
  return team::use(stages && gpu::stages_in_parallel(problem_) ? machine_.host.all_threads : 1);
}

double Fixture::call_gpu(const Case& one, const Way& way, int threads, bool checking) {
  return residence_->run(
      {way.gpu, one.geometry, one.scope, one.transfer, &arrays_for(one), threads, checking});
}

bool Fixture::check_guards(const Case& one, HostArrays& arrays) {
  bool whole = one.side == Side::cpu ? scratch_.check_guards() : residence_->check_guards();
  for (std::size_t k = 0; k < arrays.size(); ++k) whole = arrays[k].check_guards() && whole;
  return whole;
}

Checked Fixture::check(const Case& one, const Way& way) {
  HostArrays& arrays = arrays_for(one);
  reset_outputs(arrays);
  Checked checked;
  if (one.side == Side::cpu) {
    const cpu::Context context = context_for(wake(one));
    checked.seconds = seconds_of([&] { way.cpu(arrays.arguments(), context); });
  } else {
    prepare_device(one);
    checked.seconds = call_gpu(one, way, wake(one), true);
    for (std::size_t k = 0; !one.starts_on_host() && k < specs_.size(); ++k) {
      if (specs_[k].is_written()) residence_->download(k, arrays[k], copying_threads(k));
    }
  }
  checked.verdict = judge_(arrays.arguments());
  if (!check_guards(one, arrays)) checked.verdict.fault = "it wrote outside its arrays";
  if (data_ == Data::timed) checked.checksum = checksum_of(problem_, arrays);
  return checked;
}

/// By the case's own threads, so that their caches hold what they will use.
void Fixture::restore(const Case& one, int threads) {
  for (const auto& [k, original] : originals_) {
    if (one.side == Side::gpu && !one.starts_on_host()) {
      residence_->upload(k, original, 1);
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

double Fixture::time(const Case& one, const Way& way, std::int64_t calls) {
  if (one.side == Side::gpu && !one.starts_on_host()) make_resident();
  const int threads = wake(one);
  const cpu::Context context = context_for(threads);
  const Arguments& arguments = pageable_.arguments();
  const auto call_cpu = [&, run = way.cpu](std::int64_t count) {
    return seconds_of([&] {
      for (std::int64_t k = 0; k < count; ++k) run(arguments, context);
    });
  };
  const bool restores = problem_.workload->needs_fresh_input(problem_);
  if (one.side == Side::cpu && one.cache == Cache::hot && !restores) return call_cpu(calls);

  double seconds = 0;
  for (std::int64_t k = 0; k < calls; ++k) {
    if (restores) restore(one, threads);
    if (one.cache == Cache::cold) flush(one, threads);
    seconds += one.side == Side::cpu ? call_cpu(1) : call_gpu(one, way, threads, false);
  }
  return seconds;
}

bool Fixture::has_decayed() const {
  return with_type(problem_.type, [&]<class T>(T) {
    const auto denormals = [&](const T* values) {
      return team::sum(problem_.n, [=](std::size_t i) -> std::size_t {
        return std::fpclassify(values[i]) == FP_SUBNORMAL ? 1 : 0;
      });
    };
    return std::ranges::any_of(originals_ | std::views::keys, [&](std::size_t k) {
      return denormals(pageable_.arguments().array<T>(k)) > denormals(input_.array<T>(k));
    });
  });
}

}  // namespace lanewarp
