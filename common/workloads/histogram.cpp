#include "common/workloads/histogram.hpp"

#include "common/check.hpp"
#include "common/text.hpp"
#include "common/workloads/indices.hpp"

namespace lanewarp {
namespace {

std::size_t bins_of(const Problem& problem) {
  const UserArray* keys = problem.given("keys");
  return keys != nullptr && !problem.axes.contains("bins") ? least_table_size(*keys)
                                                           : parse_count(problem.axis("bins"));
}

/// Under `zipf`, key k has the share log((k + 2) / (k + 1)) / log(bins + 1), which falls as 1 / k.
template <class Key>
void fill_keys(Key* keys, std::size_t n, std::size_t bins, const std::string& skew, Random random) {
  const auto generate = [&](auto key) {
    team::generate(keys, n, [&](std::size_t i) { return static_cast<Key>(key(i)); });
  };
  if (skew == "uniform") {
    generate([=](std::size_t i) { return random.below(i, bins); });
  } else if (skew == "zipf") {
    generate([=, octaves = std::log2(bins + 1)](std::size_t i) {
      return std::min(static_cast<std::size_t>(std::exp2(octaves * random.value<double>(i))), bins) - 1;
    });
  } else {
    generate([=](std::size_t /*i*/) { return bins - 1; });
  }
}

class HistogramWorkload final : public Workload {
 public:
  HistogramWorkload()
      : Workload({.name = "histogram",
                  .formula = "++counts[keys[i]]",
                  .arrays = {{.role = "keys", .holds_indices = true, .holds_keys = true},
                             {.role = "counts",
                              .access = Access::out,
                              .extent = Extent::whole,
                              .type = type_of<Count>,
                              .length = bins_of,
                              .is_never_mapped = true}},
                  .axes = {{.name = "bins",
                            .help = "up to 2^31; with your own keys, one more than the largest",
                            .fallback = "256",
                            .shapes = "counts",
                            .samples = {"4096", "32768"},
                            .canonical =
                                [](auto text) { return std::to_string(parse_count(text, max_table_size)); },
                            .yields_to_input = true},
                           one_of_axis("skew", "how the keys are spread", "keys",
                                       {"uniform", "zipf", "constant"})},
                  .types = {Type::i32, Type::u8},
                  .is_default = false}) {}

  std::string refusal(const Problem& problem) const override {
    if (problem.n >= max_table_size) return "histogram has 32-bit counts, so it takes fewer than 2^31 keys";
    return problem.type == Type::u8 && bins_of(problem) > 256 ? "histogram in u8 has at most 256 bins" : "";
  }

  /// For a user's version, which gets no lengths.
  Parameters parameters(const Problem& problem) const override {
    return {{"bins", std::uint64_t{bins_of(problem)}}};
  }

  void fill(const Problem& problem, Data /*data*/, std::uint64_t seed,
            const Arguments& arrays) const override {
    KeyTypes::with(problem.type, [&]<class Key>(Key) {
      fill_keys(arrays.array<Key>("keys"), arrays.n, arrays.length("counts"), problem.axis("skew"),
                {seed, "keys"});
    });
  }

  Judge judge(const Problem& problem, Data /*data*/, const Arguments& before) const override {
    const auto expected = std::make_shared<std::vector<Count>>(before.length("counts"));
    KeyTypes::with(problem.type, [&]<class Key>(Key) {
      for (const Key key : std::span(before.array<Key>("keys"), before.n)) ++(*expected)[key];
    });
    return [expected](const Arguments& after) {
      return check_bits("counts", after.array<Count>("counts"), expected->size(),
                        [&](std::size_t bin) { return (*expected)[bin]; });
    };
  }

  Verdict check(const Problem& problem, Data data, const Arguments& before,
                const Arguments& after) const override {
    return judge(problem, data, before)(after);
  }

  std::size_t judge_bytes(const Problem& problem) const override { return bins_of(problem) * sizeof(Count); }
  std::size_t nominal_bytes(const Problem& problem) const override { return problem.array_bytes(); }
  double work(const Problem& problem) const override {
    return static_cast<double>(problem.n + bins_of(problem));
  }

  std::optional<double> checksum(const Arguments& after) const override {
    return sum_of_squares(after.array<Count>("counts"), after.length("counts"));
  }

  Counters describe(const Problem& /*problem*/, const Arguments& input) const override {
    return {{"bins", static_cast<double>(input.length("counts"))}};
  }
};

}  // namespace

void define_histogram(Workloads& workloads) { workloads.push_back(std::make_unique<HistogramWorkload>()); }

}  // namespace lanewarp
