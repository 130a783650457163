#include "common/workloads/compact.hpp"

#include <numeric>

#include "common/workloads/condition.hpp"

namespace lanewarp {
namespace {

template <class T>
Verdict check_kept(const Compact<T>& in, const Compact<T>& got) {
  const auto passes = [&](T x) { return x > in.threshold; };
  std::vector<std::int64_t> ends = team::map_blocks(in.n, [&](Range block) -> std::int64_t {
    return std::count_if(in.x + block.begin, in.x + block.end, passes);
  });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  if (const std::int64_t count = ends.empty() ? 0 : ends.back(); *got.count != count)
    return {.fault = fmt::format("the count is {}, not {}", *got.count, count)};

  const auto check_block = [&](Range block) -> Verdict {
    std::vector<T> kept;
    std::copy_if(in.x + block.begin, in.x + block.end, std::back_inserter(kept), passes);
    const T* out = got.out + ends[block.begin / team::block_elements] - kept.size();
    const auto [expected, found] = std::mismatch(kept.begin(), kept.end(), out, same_bits<T>);
    if (expected == kept.end()) return {};
    return {.fault = fmt::format("out[{}] is {}, not {}", found - got.out, *found, *expected)};
  };
  return worst_of(team::map_blocks(in.n, check_block));
}

/// The values that pass all differ, so that two in the wrong order show. One equal to the threshold shows
/// `>=`, a NaN shows `!(x <= threshold)`, and the ends show a dropped element.
template <class T>
void make_revealing(T* x, std::size_t n, T threshold) {
  const T first = operand_for(true, threshold, 0);
  team::generate(x, n, [=](std::size_t i) -> T {
    const bool is_end = i == 0 || i == n - 1;
    if (!is_end && i % 1021 == 1) return threshold;
    if (!is_end && i % 1021 == 2 && std::is_floating_point_v<T>) return std::numeric_limits<T>::quiet_NaN();
    return is_end || x[i] > threshold ? first + (static_cast<T>(i % 65'521) * (first - threshold)) : x[i];
  });
}

class CompactWorkload final : public ConditionWorkload {
 public:
  CompactWorkload()
      : ConditionWorkload(
            {.name = "compact",
             .formula = "if (x[i] > threshold) out[count++] = x[i]",
             .arrays =
                 {{"x"},
                  {.role = "out", .access = Access::out, .counted_by = "count"},
                  {.role = "count", .access = Access::out, .extent = Extent::scalar, .type = Type::i64}},
             .axes = condition_axes({"0.01", "0.99"}),
             .has_revealing_data = true,
             .is_default = false}) {}

  void fill(const Problem& problem, Data data, std::uint64_t seed, const Arguments& arrays) const override {
    ConditionWorkload::fill(problem, data, seed, arrays);
    if (data == Data::timed) return;
    WithI64::with(problem.type, [&]<class T>(T) {
      make_revealing(arrays.array<T>("x"), arrays.n, arrays.value<T>("threshold"));
    });
  }

  Verdict check(const Problem& problem, Data /*data*/, const Arguments& before,
                const Arguments& after) const override {
    return WithI64::with(problem.type,
                         [&]<class T>(T) { return check_kept(Compact<T>(before), Compact<T>(after)); });
  }
};

}  // namespace

void define_compact(Workloads& workloads) { workloads.push_back(std::make_unique<CompactWorkload>()); }

}  // namespace lanewarp
