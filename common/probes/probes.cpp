#include "common/probes/probes.hpp"

#include "common/check.hpp"

namespace lanewarp {
namespace {

/// Every probe's input is random words; probes differ in what they expect.
class Probe final : public Workload {
 public:
  using Check = Verdict (*)(const Arguments& before, const Arguments& after);

  Probe(std::string name, std::string formula, std::vector<ArraySpec> arrays, Check expect,
        std::size_t arrays_moved)
      : Workload({.name = std::move(name),
                  .formula = std::move(formula),
                  .arrays = std::move(arrays),
                  .internal = true}),
        expect_(expect),
        arrays_moved_(arrays_moved) {}

  void fill(const Problem& /*problem*/, Data /*data*/, std::uint64_t seed,
            const Arguments& input) const override {
    if (arrays().front().is_read()) fill_random(input.array<Word>(0), input.n, {seed, "x"});
  }

  Verdict check(const Problem& /*problem*/, Data /*data*/, const Arguments& before,
                const Arguments& after) const override {
    return expect_(before, after);
  }

  std::size_t nominal_bytes(const Problem& problem) const override {
    return arrays_moved_ * problem.n * sizeof(Word);
  }

 private:
  Check expect_;
  std::size_t arrays_moved_;
};

/// Small whole numbers, so that every sum is exact, fused or not.
class FmaProbe final : public Workload {
 public:
  FmaProbe()
      : Workload({.name = "probe/fma",
                  .formula = "out[i] = x[i] after many rounds of fma(x, 1, 1)",
                  .arrays = {{"x"}, {"out", Access::out}},
                  .internal = true}) {}

  Parameters parameters(const Problem& problem) const override {
    return with_type(problem.type, []<class T>(T) -> Parameters { return {{"one", T{1}}}; });
  }

  double flops(const Problem& problem) const override {
    return 2.0 * fma_rounds * static_cast<double>(problem.n);
  }

  void fill(const Problem& problem, Data /*data*/, std::uint64_t seed,
            const Arguments& input) const override {
    with_type(problem.type, [&]<class T>(T) {
      team::generate(input.array<T>(0), input.n, [random = Random(seed, "x")](std::size_t i) {
        return static_cast<T>(random.below(i, 1U << 20U));
      });
    });
  }

  Verdict check(const Problem& problem, Data /*data*/, const Arguments& before,
                const Arguments& after) const override {
    return with_type(problem.type, [&]<class T>(T) {
      return check_bits("out", after.array<T>(1), before.n,
                        [&](std::size_t i) { return before.array<T>(0)[i] + fma_rounds; });
    });
  }
};

Verdict expect_parity(const Arguments& before, const Arguments& after) {
  const Word* x = before.array<Word>(0);
  const auto block_parity = [x](Range block) {
    Word parity = 0;
    for (std::size_t i = block.begin; i < block.end; ++i) parity ^= x[i];
    return parity;
  };
  Word parity = 0;
  for (const Word part : team::map_blocks(before.n, block_parity)) parity ^= part;
  return check_bits("parity", after.array<Word>(1), 1, [=](std::size_t) { return parity; });
}

Verdict expect_copy(const Arguments& before, const Arguments& after) {
  return check_bits("out", after.array<Word>(1), before.n,
                    [&](std::size_t i) { return before.array<Word>(0)[i]; });
}

Verdict expect_written(const Arguments& before, const Arguments& after) {
  return check_bits("out", after.array<Word>(0), before.n, [](std::size_t) { return written_word; });
}

Verdict expect_updated(const Arguments& before, const Arguments& after) {
  return check_bits("x", after.array<Word>(0), before.n,
                    [&](std::size_t i) { return add(before.array<Word>(0)[i], written_word); });
}

}  // namespace

void define_probes(Workloads& workloads) {
  const auto define = [&](const char* name, const char* formula, std::vector<ArraySpec> arrays,
                          Probe::Check expect, std::size_t arrays_moved) {
    workloads.push_back(std::make_unique<Probe>(name, formula, std::move(arrays), expect, arrays_moved));
  };
  const ArraySpec x{"x"};
  const ArraySpec out{"out", Access::out};
  define("probe/read", "parity = x[0] ^ ... ^ x[n-1]", {x, {"parity", Access::out, Extent::scalar}},
         expect_parity, 1);
  define("probe/copy", "out[i] = x[i]", {x, out}, expect_copy, 2);
  define("probe/write", "out[i] = constant", {out}, expect_written, 1);
  define("probe/update", "x[i] += constant", {{"x", Access::in_out}}, expect_updated, 2);
  define("probe/latency", "out[0] = constant, in one launch or one parallel region", {out}, expect_written,
         1);
  define("probe/upload", "n words from the host to the device", {x, out}, expect_copy, 1);
  define("probe/download", "n words from the device to the host", {x, out}, expect_copy, 1);
  define("probe/duplex", "n words each way at once", {x, out}, expect_copy, 2);
  workloads.push_back(std::make_unique<FmaProbe>());
}

}  // namespace lanewarp
