// The scan for AVX-512, on xsimd's emulation of 512-bit vectors, so that every machine tests it.
#define XSIMD_WITH_EMULATED 1
#define XSIMD_DEFAULT_ARCH xsimd::emulated<512>
#define LANEWARP_ISA emulated
#define LANEWARP_ISA_SPELLING emulated

#include "cpu/primitives/scan.hpp"

#include <numeric>
#include <vector>

#include "tests/cpp/support.hpp"

namespace lanewarp::cpu::emulated {
namespace {

template <class T>
using Aligned = std::vector<T, xsimd::aligned_allocator<T, line_bytes>>;

template <class T>
class ScanOfQuads : public testing::Test {};

using Elements = testing::Types<float, double, std::int32_t>;
TYPED_TEST_SUITE(ScanOfQuads, Elements);

TYPED_TEST(ScanOfQuads, IsExactOnSmallIntegersAtEveryCountOfSteps) {
  using T = TypeParam;
  using Scan = ScanByQuads<Stores::cached, T, Plus>;
  ASSERT_EQ(lanes<T>, per_line<T>);
  test::Draws random(1);
  for (std::size_t steps = 1; steps <= (2 * group_windows) + 3; ++steps) {
    Aligned<T> x(steps * Scan::step);
    for (T& term : x) term = static_cast<T>(random() % 1000) - 400;
    Aligned<T> expected(x.size());
    std::inclusive_scan(x.begin(), x.end(), expected.begin(), std::plus<>{}, T{7});

    Aligned<T> out(x.size());
    EXPECT_EQ(Scan::scan(x.data(), out.data(), x.size(), 7, 0), expected.back()) << steps;
    EXPECT_EQ(out, expected) << steps;
  }
}

TEST(ScanOfFloatQuads, KeepsItsErrorOnALongRunOfOneValue) {
  const Aligned<float> x(1U << 16U, 0.1F);
  Aligned<float> out(x.size());
  ScanByQuads<Stores::cached, float, Plus>::scan(x.data(), out.data(), x.size(), 0, 0);
  for (std::size_t i = 0; i < x.size(); ++i) {
    const double exact = static_cast<double>(i + 1) * x[0];
    ASSERT_NEAR(out[i], exact, 1e-6 * exact) << i;
  }
}

}  // namespace
}  // namespace lanewarp::cpu::emulated
