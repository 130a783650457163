#include "gpu/runtime/scopes.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <tuple>
#include <vector>

#include "gpu/runtime/device_hash.hpp"
#include "gpu/runtime/graphs.hpp"

namespace lanewarp::gpu {
namespace {

class CudaArrays final : public DeviceArrays {
 public:
  CudaArrays(const Problem& problem, const Device& device, Streams& streams)
      : problem_(problem),
        specs_(problem.workload->arrays()),
        device_(device),
        streams_(streams),
        arguments_(problem.arguments()) {
    for (std::size_t k = 0; k < specs_.size(); ++k) {
      arguments_.arrays[k].data = arrays_.emplace_back(problem.bytes(specs_[k]), k).data();
      if (specs_[k].extent == Extent::scalar && specs_[k].is_written()) results_.push_back(k);
    }
    if (!results_.empty()) results_on_host_ = make_pinned(specs_.size() * sizeof(double));
  }

  void upload(std::size_t array, const HostBuffer& from, int threads) override {
    threads > 1 ? stage(&Step::uploads, array, from.bytes(), threads)
                : arrays_[array].upload(from.bytes().data());
  }

  void download(std::size_t array, HostBuffer& to, int threads) override {
    threads > 1 ? stage(&Step::downloads, array, to.bytes(), threads)
                : arrays_[array].download(to.bytes().data());
  }

  void poison(std::size_t array) override {
    arrays_[array].fill(specs_[array].starts_at_zero ? 0 : poison_byte);
  }

  std::uint64_t hash(std::size_t array) override { return device_hash(arrays_[array], device_); }

  bool check_guards() override {
    bool whole = true;
    for (DeviceBuffer& array : arrays_) whole = array.check_guards() && whole;
    for (auto& [kernel, scratch] : scratch_) whole = scratch.check_guards() && whole;
    return whole;
  }

  BoundCalls bind(const Call& call) override {
    if (waits_once(call.scope)) return bind_back_to_back(call);
    return [one = bind_one(call)](std::int64_t calls) {
      for (std::int64_t k = 0; k < calls; ++k) one();
    };
  }

  double kernel_seconds() const override { return kernel_seconds_; }

 private:
  Range everything() const { return {0, arguments_.n}; }

  QueueKernel bind_kernel(const Call& call, const Arguments& arguments) {
    return [this, &scratch = scratch_for(*call.kernel), geometry = call.geometry,
            kernel = call.kernel->run[problem_.type].bind(arguments)](Range range, cudaStream_t stream) {
      kernel({device_, range, stream, scratch.data(), scratch.size(), geometry});
    };
  }

  /// Scalar results stay on the device. A variant keeps its graphs, so later checks replay them on other
  /// data.
  BoundCalls bind_back_to_back(const Call& call) {
    cudaStream_t stream = streams_.main.get();
    const auto queue = [this, stream, kernel = bind_kernel(call, arguments_)] {
      kernel(everything(), stream);
    };
    const Graphs* graphs = nullptr;
    if (call.scope == Scope::graph) {
      const std::tuple key(call.kernel, call.geometry.grid, call.geometry.block);
      graphs = &graphs_.try_emplace(key, stream, queue).first->second;
    }
    return [=](std::int64_t calls) {
      if (graphs != nullptr) {
        graphs->launch(calls);
      } else {
        for (std::int64_t k = 0; k < calls; ++k) queue();
      }
      check(cudaStreamSynchronize(stream), "running a kernel");
    };
  }

  /// A function that runs one call to its end.
  std::function<void()> bind_one(const Call& call) {
    if (call.kernel->pcie) {
      const PcieLaunch on{call.host->arguments(), streams_.pipeline.upload_stream(),
                          streams_.pipeline.download_stream(), call.checking};
      return [on, probe = call.kernel->pcie.bind(arguments_)] { probe(on); };
    }
    if (starts_on_host(call.scope) && call.transfer == Transfer::mapped) return bind_mapped(call);
    const bool direct = call.scope == Scope::call && call.kernel->stores_result;
    const QueueKernel queue = bind_kernel(call, direct ? with_results_on_host() : arguments_);
    if (call.scope == Scope::kernel && !call.checking) return [=, this] { time_on_device(queue); };
    if (!starts_on_host(call.scope)) return [=, this] { launch_and_wait(queue, direct, call.checking); };
    const bool pipelined = call.transfer == Transfer::pipelined;
    const bool staged = pipelined && call.scope == Scope::pageable;
    return [=, this, steps = plan_steps(problem_, staged, call.kernel->takes_ranges)] {
      const Arguments& host = call.host->arguments();
      if (staged) {
        streams_.pipeline.run_staged({steps, host, arguments_, queue}, call.threads);
      } else if (pipelined) {
        streams_.pipeline.run_pinned({steps, host, arguments_, queue});
      } else {
        copy_launch_copy(host, queue);
      }
      download_counted(host, staged, call.threads);
    };
  }

  /// The kernel gets the host's pinned arrays. A scalar or a table that it may add to atomically stays on the
  /// device and is copied, or each addition would cross PCIe.
  std::function<void()> bind_mapped(const Call& call) {
    const Arguments& host = call.host->arguments();
    std::vector<std::size_t> copied = call.kernel->stores_result ? std::vector<std::size_t>{} : results_;
    for (std::size_t k = 0; k < specs_.size(); ++k) {
      if (specs_[k].is_never_mapped) copied.push_back(k);
    }
    Arguments mapped = arguments_;
    for (std::size_t k = 0; k < specs_.size(); ++k) {
      if (std::ranges::count(copied, k) == 0)
        check(cudaHostGetDevicePointer(&mapped.arrays[k].data, host.arrays[k].data, 0),
              "mapping host memory");
    }
    return [=, this, &host, queue = bind_kernel(call, mapped)] {
      cudaStream_t stream = streams_.main.get();
      const auto copy = [&](void* to, const void* from, std::size_t k) {
        check(cudaMemcpyAsync(to, from, arrays_[k].size(), cudaMemcpyDefault, stream), "copying a result");
      };
      for (const std::size_t k : copied) {
        if (specs_[k].is_read()) copy(arrays_[k].data(), host.arrays[k].data, k);
      }
      queue(everything(), stream);
      for (const std::size_t k : copied) copy(host.arrays[k].data, arrays_[k].data(), k);
      check(cudaStreamSynchronize(stream), "running a kernel");
    };
  }

  /// Copies the start of an array through the staging buffers.
  void stage(Direction direction, std::size_t array, std::span<std::byte> on_host, int threads) {
    Arguments host = arguments_;
    host.arrays[array].data = on_host.data();
    streams_.pipeline.run_staged({plan_copy(direction, {array, 0, on_host.size()}), host, arguments_, {}},
                                 threads);
  }

  const DeviceBuffer& scratch_for(const Kernel& kernel) {
    if (const auto found = scratch_.find(&kernel); found != scratch_.end()) return found->second;
    return scratch_.emplace(&kernel, kernel.scratch_bytes(problem_.type, arguments_, device_)).first->second;
  }

  void time_on_device(const QueueKernel& queue) {
    streams_.stopwatch.start(streams_.main.get());
    queue(everything(), streams_.main.get());
    kernel_seconds_ = streams_.stopwatch.stop(streams_.main.get());
  }

  std::byte* result_on_host(std::size_t array) const {
    return results_on_host_.get() + (array * sizeof(double));
  }

  Arguments with_results_on_host() const {
    Arguments arguments = arguments_;
    for (const std::size_t k : results_) arguments.arrays[k].data = result_on_host(k);
    return arguments;
  }

  /// A device-to-host copy of a scalar takes as long again as a short kernel, so one that can stores it
  /// `direct`ly in mapped host memory. The check reads the device's arrays, so what arrived is put there for
  /// it.
  void launch_and_wait(const QueueKernel& queue, bool direct, bool checking) {
    cudaStream_t stream = streams_.main.get();
    for (const std::size_t k : results_) {
      if (checking) arrays_[k].download(result_on_host(k));
    }
    queue(everything(), stream);
    for (const std::size_t k : results_) {
      if (direct) continue;
      check(cudaMemcpyAsync(result_on_host(k), arrays_[k].data(), arrays_[k].size(), cudaMemcpyDeviceToHost,
                            stream),
            "fetching the result");
    }
    check(cudaStreamSynchronize(stream), "running a kernel");
    for (const std::size_t k : results_) {
      if (checking) arrays_[k].upload(result_on_host(k));
    }
  }

  /// As most programs do it: blocking copies round a launch, all on the default stream.
  void copy_launch_copy(const Arguments& host, const QueueKernel& queue) {
    for (std::size_t k = 0; k < specs_.size(); ++k) {
      if (!specs_[k].is_read()) continue;
      check(cudaMemcpy(arrays_[k].data(), host.arrays[k].data, arrays_[k].size(), cudaMemcpyHostToDevice),
            "copying to the device");
    }
    queue(everything(), nullptr);
    for (std::size_t k = 0; k < specs_.size(); ++k) {
      if (specs_[k].is_written() && !specs_[k].is_counted()) arrays_[k].download(host.arrays[k].data);
    }
  }

  /// These can follow only once their counts have reached the host.
  void download_counted(const Arguments& host, bool staged, int threads) {
    for (std::size_t k = 0; k < specs_.size(); ++k) {
      if (!specs_[k].is_counted()) continue;
      const auto valid =
          host.arrays[k].bytes().first(valid_length(specs_[k], host) * size_of(host.arrays[k].type));
      staged ? stage(&Step::downloads, k, valid, threads)
             : check(cudaMemcpy(valid.data(), arrays_[k].data(), valid.size(), cudaMemcpyDeviceToHost),
                     "copying from the device");
    }
  }

  Problem problem_;
  const std::vector<ArraySpec>& specs_;
  const Device& device_;
  Streams& streams_;
  Arguments arguments_;
  std::vector<DeviceBuffer> arrays_;
  std::map<const Kernel*, DeviceBuffer> scratch_;
  std::map<std::tuple<const Kernel*, unsigned, unsigned>, Graphs> graphs_;  ///< by kernel and geometry
  std::vector<std::size_t> results_;                                        ///< the scalar outputs
  PinnedMemory results_on_host_;  ///< where they arrive in the `call` scope
  double kernel_seconds_ = 0;
};

}  // namespace

std::unique_ptr<DeviceArrays> make_device_arrays(const Problem& problem, const Device& device,
                                                 Streams& streams) {
  return std::make_unique<CudaArrays>(problem, device, streams);
}

}  // namespace lanewarp::gpu
