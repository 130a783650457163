#include "gpu/runtime/scopes.hpp"

#include <cstring>
#include <map>
#include <vector>

#include "common/host/clock.hpp"

namespace lanewarp::gpu {
namespace {

class DeviceArrays final : public Residence {
 public:
  DeviceArrays(const Problem& problem, Equipment& equipment)
      : problem_(problem),
        specs_(problem.workload->arrays()),
        equipment_(equipment),
        arguments_(arguments_of(problem)),
        pinned_steps_(plan_steps(problem, false)),
        staged_steps_(plan_steps(problem, true)) {
    for (std::size_t k = 0; k < specs_.size(); ++k) {
      arguments_.arrays.at(k) = arrays_.emplace_back(problem.bytes(specs_[k]), k).data();
    }
  }

  void upload(std::size_t array, const HostBuffer& from, int threads) override {
    threads > 1 ? stage(array, from, &Step::uploads, threads) : arrays_[array].upload(from.bytes().data());
  }

  void download(std::size_t array, HostBuffer& to, int threads) override {
    threads > 1 ? stage(array, to, &Step::downloads, threads) : arrays_[array].download(to.bytes().data());
  }

  void poison(std::size_t array) override { arrays_[array].fill(poison_byte); }

  bool check_guards() override {
    bool whole = true;
    for (DeviceBuffer& array : arrays_) whole = array.check_guards() && whole;
    for (auto& [kernel, scratch] : scratch_) whole = scratch.check_guards() && whole;
    return whole;
  }

  double run(const Call& call) override {
    if (call.kernel->link != nullptr) return seconds_of([&] { run_link(call); });
    const DeviceBuffer& scratch = scratch_for(*call.kernel);
    const bool direct = call.scope == Scope::call && call.kernel->stores_result;
    const Arguments arguments = direct ? with_results_on_host() : arguments_;
    const auto queue = [&](Range range, cudaStream_t stream) {
      call.kernel->run[problem_.type](
          arguments, {equipment_.device, range, stream, scratch.data(), scratch.size(), call.geometry});
    };
    if (call.scope == Scope::kernel && !call.checking) return time_on_device(queue);
    if (!starts_on_host(call.scope)) return time_call(queue, direct, call.checking);
    if (call.transfer == Transfer::copy)
      return seconds_of([&] { copy_launch_copy(call.host->arguments(), queue); });

    const bool staged = call.scope == Scope::pageable;
    const Pipeline::Job job{staged ? staged_steps_ : pinned_steps_, call.host->arguments(), arguments_,
                            queue};
    return seconds_of([&] {
      staged ? equipment_.pipeline.run_staged(job, call.threads) : equipment_.pipeline.run_pinned(job);
    });
  }

 private:
  Range everything() const { return {0, arguments_.n}; }

  void stage(std::size_t array, const HostBuffer& buffer, std::vector<Piece> Step::* direction, int threads) {
    std::vector<Step> steps;
    for (std::size_t offset = 0; offset < buffer.bytes().size(); offset += slot_bytes) {
      (steps.emplace_back().*direction)
          .push_back({array, offset, std::min(slot_bytes, buffer.bytes().size() - offset)});
    }
    Arguments host;
    host.arrays.at(array) = buffer.bytes().data();
    equipment_.pipeline.run_staged({steps, host, arguments_, {}}, threads);
  }

  const DeviceBuffer& scratch_for(const Kernel& kernel) {
    if (const auto found = scratch_.find(&kernel); found != scratch_.end()) return found->second;
    return scratch_.emplace(&kernel, kernel.scratch_bytes(problem_.type, arguments_, equipment_.device))
        .first->second;
  }

  double time_on_device(const auto& queue) {
    cudaStream_t stream = equipment_.stream.get();
    equipment_.stopwatch.start(stream);
    queue(everything(), stream);
    return equipment_.stopwatch.stop(stream);
  }

  /// Calls `visit(k, place)` for each scalar result, with the place in host memory where it arrives.
  void for_results(const auto& visit) const {
    for (std::size_t k = 0; k < specs_.size(); ++k) {
      if (specs_[k].extent == Extent::scalar && specs_[k].is_written())
        visit(k, equipment_.scalars.get() + (k * sizeof(double)));
    }
  }

  Arguments with_results_on_host() const {
    Arguments arguments = arguments_;
    for_results([&](std::size_t k, std::byte* place) { arguments.arrays.at(k) = place; });
    return arguments;
  }

  /// Fetching a result takes as long again as a short kernel, so one that can is given host memory to store
  /// it in. The check reads the device's arrays, so what arrived is put there for it.
  double time_call(const auto& queue, bool direct, bool checking) {
    cudaStream_t stream = equipment_.stream.get();
    if (checking)
      for_results([](std::size_t, std::byte* place) { std::memset(place, poison_byte, sizeof(double)); });
    const double seconds = seconds_of([&] {
      queue(everything(), stream);
      for_results([&](std::size_t k, std::byte* place) {
        if (direct) return;
        check(cudaMemcpyAsync(place, arrays_[k].data(), arrays_[k].size(), cudaMemcpyDeviceToHost, stream),
              "fetching the result");
      });
      check(cudaStreamSynchronize(stream), "running a kernel");
    });
    if (checking) for_results([&](std::size_t k, std::byte* place) { arrays_[k].upload(place); });
    return seconds;
  }

  /// As most programs do it: blocking copies round a launch, all on the default stream.
  void copy_launch_copy(const Arguments& host, const auto& queue) {
    for (std::size_t k = 0; k < specs_.size(); ++k) {
      if (!specs_[k].is_read()) continue;
      check(cudaMemcpy(arrays_[k].data(), host.arrays[k], arrays_[k].size(), cudaMemcpyHostToDevice),
            "copying to the device");
    }
    queue(everything(), nullptr);
    for (std::size_t k = 0; k < specs_.size(); ++k) {
      if (specs_[k].is_written()) arrays_[k].download(host.arrays[k]);
    }
  }

  void run_link(const Call& call) {
    const LinkLaunch link{call.host->arguments(), equipment_.pipeline.upload_stream(),
                          equipment_.pipeline.download_stream(), call.checking};
    call.kernel->link(arguments_, link);
  }

  Problem problem_;
  const std::vector<ArraySpec>& specs_;
  Equipment& equipment_;
  Arguments arguments_;
  std::vector<Step> pinned_steps_;
  std::vector<Step> staged_steps_;
  std::vector<DeviceBuffer> arrays_;
  std::map<const Kernel*, DeviceBuffer> scratch_;
};

}  // namespace

std::unique_ptr<Residence> make_residence(const Problem& problem, Equipment& equipment) {
  return std::make_unique<DeviceArrays>(problem, equipment);
}

}  // namespace lanewarp::gpu
