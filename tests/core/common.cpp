#include <numeric>

#include "common/check.hpp"
#include "common/text.hpp"
#include "tests/core/views.hpp"

namespace lanewarp {
namespace {

std::size_t radius_of(const Problem& problem) { return parse_count(problem.axis("radius")); }

class BlurWorkload final : public Workload {
 public:
  BlurWorkload()
      : Workload({.name = "blur",
                  .formula = "see tests/core/views.hpp",
                  .arrays =
                      {{.role = "x", .halo = radius_of},
                       {.role = "keys",
                        .type = Type::u8,
                        .length = [](const Problem& problem) { return 2 * problem.n; }},
                       {.role = "weights",
                        .extent = Extent::whole,
                        .type = Type::f64,
                        .length = [](const Problem&) { return 256; }},
                       {.role = "blurred", .access = Access::out},
                       {.role = "hits",
                        .access = Access::out,
                        .extent = Extent::whole,
                        .type = Type::i32,
                        .length = [](const Problem& problem) { return problem.n; },
                        .counted_by = "count"},
                       {.role = "count", .access = Access::out, .extent = Extent::scalar, .type = Type::i64}},
                  .axes = {{.name = "radius",
                            .fallback = "5000",
                            .canonical = [](auto text) { return std::string(text); }},
                           {.name = "cutoff", .fallback = "64", .canonical = [](auto text) {
                              return std::string(text);
                            }}}}) {}

  Parameters parameters(const Problem& problem) const override {
    return {{"gain", with_type(problem.type, []<class T>(T) { return std::any(T{3}); })},
            {"radius", static_cast<std::int64_t>(radius_of(problem))},
            {"cutoff", static_cast<std::uint8_t>(to_unsigned(problem.axis("cutoff")).value())}};
  }

  void fill(const Problem& problem, Data /*data*/, std::uint64_t seed, const Arguments& args) const override {
    with_type(problem.type, [&]<class T>(T) { fill_random(args.array<T>("x"), args.n, {seed, "x"}); });
    fill_random(args.array<std::uint8_t>("keys"), args.length("keys"), {seed, "keys"});
    std::iota(args.array<double>("weights"), args.array<double>("weights") + args.length("weights"), 1);
  }

  Verdict check(const Problem& problem, Data /*data*/, const Arguments& before,
                const Arguments& after) const override {
    return with_type(problem.type, [&]<class T>(T) -> Verdict {
      const Blur<T> in(before);
      const Blur<T> got(after);
      std::vector<std::int32_t> expected;
      for (std::size_t i = 0; i < in.n; ++i) {
        if (in.is_hit(i)) expected.push_back(static_cast<std::int32_t>(i));
      }
      std::vector<std::int32_t> hits(got.hits, got.hits + *got.count);
      std::ranges::sort(hits);
      if (hits != expected)
        return {.fault = fmt::format("its {} hits are not the {} right ones", hits.size(), expected.size())};
      return check_bits("blurred", got.blurred, in.n, [&](std::size_t i) { return in.value(i); });
    });
  }
};

/// The least or the greatest of x, or of each of its prefixes.
class ExtremeWorkload final : public Workload {
 public:
  ExtremeWorkload(std::string name, bool least, ArraySpec output)
      : Workload({.name = std::move(name),
                  .formula = "",
                  .arrays = {{"x"}, std::move(output)},
                  .has_revealing_data = true}),
        least_(least) {}

  /// Timed data drifts towards the extreme, so that the result keeps changing, and never comes near zero, so
  /// that zero cannot stand in for the identity. Revealing data has a NaN.
  void fill(const Problem& problem, Data data, std::uint64_t seed, const Arguments& args) const override {
    with_type(problem.type, [&]<class T>(T) {
      team::generate(args.array<T>("x"), args.n, [&, random = Random(seed, "x")](std::size_t i) {
        const auto distance = static_cast<T>(1 + args.n - i + random.below(i, 40));
        return least_ ? distance : -distance;
      });
      if (data == Data::revealing && args.n > 0 && std::is_floating_point_v<T>)
        args.array<T>("x")[args.n / 2] = std::numeric_limits<T>::quiet_NaN();
    });
  }

  Verdict check(const Problem& problem, Data /*data*/, const Arguments& before,
                const Arguments& after) const override {
    return with_type(problem.type, [&]<class T>(T) {
      std::vector<T> expected(before.n);
      std::inclusive_scan(before.array<T>(0), before.array<T>(0) + before.n, expected.begin(), [&](T a, T b) {
        return std::isnan(b) ? b : (least_ ? std::min(a, b) : std::max(a, b));
      });
      const std::span<const T> wanted = std::span(expected).last(std::min(before.n, after.arrays[1].length));
      const T* got = after.array<T>(1);
      return check_elements(
          "out", got, wanted.size(), [&](std::size_t i) { return wanted[i]; },
          [&](std::size_t i) { return same_computed(got[i], wanted[i]); });
    });
  }

 private:
  bool least_;
};

}  // namespace

void define_core(Workloads& workloads) {
  workloads.push_back(std::make_unique<BlurWorkload>());
  workloads.push_back(
      std::make_unique<ExtremeWorkload>("minimum", true, ArraySpec{"s", Access::out, Extent::scalar}));
  workloads.push_back(std::make_unique<ExtremeWorkload>("running_max", false, ArraySpec{"out", Access::out}));
}

}  // namespace lanewarp
