// The GPU side's choices of geometry and strategy, which need no GPU.
#include "benchmarks/plan/gpu_profile.hpp"
#include "common/random.hpp"
#include "gpu/primitives/scan_plan.hpp"
#include "gpu/primitives/scatter_plan.hpp"
#include "gpu/runtime/steps.hpp"
#include "gpu/workloads/gather/plan.hpp"
#include "gpu/workloads/spmv/plan.hpp"
#include "tests/cpp/profiles.hpp"

namespace lanewarp::test {
namespace {

using gpu::Geometry;
using gpu::Takes;

TEST(Geometry, CoversEveryItemWithNoBlockToSpare) {
  const gpu::Device device = made_up_device();
  EXPECT_EQ(gpu::cover(0, device), (Geometry{1, 256}));
  for (std::size_t n = 1; n < (std::size_t{1} << 36U); n += (n / 7) + 1) {
    const Geometry geometry = gpu::cover(n, device, {.block = 96}, 4);
    EXPECT_GE(std::size_t{geometry.grid} * 96 * 4, n);
    EXPECT_LT(std::size_t{geometry.grid - 1} * 96 * 4, n);
  }
  EXPECT_THROW(gpu::cover(std::size_t{1} << 32U, device, {.block = 1}), std::runtime_error);
}

TEST(Vendor, GetsANarrowCountOnlyBelow4GiB) {
  EXPECT_TRUE(gpu::suits_narrow_count((1U << 30U) - 1, 4));
  EXPECT_FALSE(gpu::suits_narrow_count(1U << 30U, 4));
  EXPECT_FALSE(gpu::suits_narrow_count(1U << 29U, 8));
  EXPECT_FALSE(gpu::suits_narrow_count(1U << 31U, 1));
}

TEST(Vendor, ReservesMemoryOnlyOnComputeCapability12) {
  EXPECT_EQ(gpu::vendor_reserve_bytes(made_up_device()), 0U);
  EXPECT_GT(gpu::vendor_reserve_bytes({.major = 12, .sm_count = 188, .max_threads_per_sm = 1536}),
            std::size_t{4} << 30U);
}

TEST(Geometry, FillsTheDeviceThatItIsGiven) {
  gpu::Device device = made_up_device();
  EXPECT_EQ(gpu::fill_device(1'000'000'000, device), (Geometry{132 * 8, 256}));
  EXPECT_EQ(gpu::fill_device(1'000'000'000, device, {.block = 1}), (Geometry{132 * 32, 1}));
  EXPECT_EQ(gpu::fill_device(1000, device), (Geometry{4, 256}));
  EXPECT_EQ(gpu::fill_device(1000, device, {30, 64}), (Geometry{30, 64}));
  device.sm_count = 20;
  device.max_threads_per_sm = 1536;
  EXPECT_EQ(gpu::fill_device(1'000'000'000, device, {.block = 1024}), (Geometry{20, 1024}));
}

TEST(Geometry, IsRefusedWithTheLimitNamed) {
  const gpu::Device device = made_up_device();
  EXPECT_EQ(gpu::refusal({7, 1000}, Takes::any_block_and_grid, device), "");
  EXPECT_EQ(gpu::refusal({0, 64}, Takes::whole_warps, device), "");
  EXPECT_TRUE(contains(gpu::refusal({1, 1025}, Takes::any_block_and_grid, device), "limit of 1024"));
  EXPECT_TRUE(
      contains(gpu::refusal({4'000'000'000, 1}, Takes::any_block_and_grid, device), "limit of 2147483647"));
  EXPECT_TRUE(contains(gpu::refusal({2'000'000'000, 1}, Takes::any_block_and_grid, device), "half a second"));
  EXPECT_TRUE(contains(gpu::refusal({0, 48}, Takes::whole_warps, device), "32, 64, 128"));
  EXPECT_TRUE(contains(gpu::refusal({2, 0}, Takes::any_block, device), "no --grid"));
  EXPECT_TRUE(contains(gpu::refusal({0, 256}, Takes::nothing, device), "no --block"));
}

TEST(Geometry, GivesSlowLaunchesSmallerSizes) {
  const gpu::Device device = made_up_device();
  EXPECT_EQ(gpu::safe_items({1, 1}, false, device), 1U << 20U);
  EXPECT_EQ(gpu::safe_items({1, 1}, true, device), 1U << 18U);
  EXPECT_GE(gpu::safe_items({.block = 256}, true, device), std::size_t{1} << 32U);
}

TEST(Geometry, GivesASumSmallBlocksOnlyWhereTheyReachMoreSms) {
  gpu::Device device = made_up_device();
  const auto is_large = [&](std::size_t tiles) {
    return gpu::suits_large_sum(ceil_div(tiles, 4), tiles, 256, device);
  };
  for (const std::size_t tiles : {1, 5, 256}) EXPECT_FALSE(is_large(tiles)) << tiles;
  for (const std::size_t tiles : {2, 4, 257, 100'000}) EXPECT_TRUE(is_large(tiles)) << tiles;
  device.sm_count = 20;
  EXPECT_TRUE(is_large(80));
}

TEST(Geometry, CallsOnlyAGridThatLeavesSmsIdleLatencyBound) {
  EXPECT_TRUE(gpu::is_latency_bound(132, made_up_device()));
  EXPECT_FALSE(gpu::is_latency_bound(133, made_up_device()));
}

TEST(DirectGather, FollowsTheSmsAndTheCache) {
  gpu::Device device = made_up_device();
  EXPECT_EQ(gpu::direct_gather_for(1U << 18U, 4, device), gpu::DirectGather::spread);
  EXPECT_EQ(gpu::direct_gather_for(5'000'000, 4, device), gpu::DirectGather::cached);
  EXPECT_EQ(gpu::direct_gather_for(5'000'000, 8, device), gpu::DirectGather::streamed);
  device.sm_count = 20;
  EXPECT_EQ(gpu::direct_gather_for(1U << 18U, 4, device), gpu::DirectGather::cached);
}

TEST(Slices, AreFoundExactlyWithoutADivision) {
  Draws draws(3);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::size_t size = trial < 30 ? std::size_t{2} << trial : 2 + (draws() % (2U << (trial % 24)));
    const gpu::Slicing slicing(max_table_size, size);
    for (const std::size_t slice :
         {std::size_t{1}, 1 + (draws() % (slicing.slices() - 1)), std::size_t{slicing.slices() - 1}}) {
      ASSERT_EQ(slicing.slice_of(slice * size), slice) << size;
      ASSERT_EQ(slicing.slice_of((slice * size) - 1), slice - 1) << size;
    }
    ASSERT_EQ(slicing.slice_of(max_table_size - 1), slicing.slices() - 1) << size;
  }
}

TEST(Slices, AreUsedOnlyWhereSortingCanPay) {
  for (const auto plan : {gpu::plan_shared_slices, gpu::plan_l2_slices}) {
    EXPECT_TRUE(plan({1U << 26U, 1U << 26U, 4}, 16'384, made_up_device()));
    EXPECT_TRUE(plan({1U << 24U, 1U << 24U, 4}, 16'384, made_up_device()));   // just past L2
    EXPECT_FALSE(plan({1U << 28U, 1U << 22U, 4}, 16'384, made_up_device()));  // the table is in L2
    EXPECT_FALSE(plan({1U << 20U, 1U << 26U, 4}, 16'384, made_up_device()));  // no line is used twice
    EXPECT_FALSE(plan({1U << 26U, 1U << 26U, 8}, 57'344, made_up_device()));  // the tile does not fit
  }
}

TEST(Slices, FitSharedMemoryAndComeOutEvenOverTheSms) {
  const gpu::Device device = made_up_device();
  constexpr std::size_t tile = 57'344;
  for (std::size_t table = 1U << 25U; table <= 1U << 28U; table += table / 7) {
    const gpu::SlicedPlan plan = gpu::plan_shared_slices({table, table, 4}, tile, device).value();
    EXPECT_LT(plan.slicing.size() * 4, device.max_shared_bytes);
    EXPECT_LE(plan.slicing.size(), 1U << 16U);
    EXPECT_EQ(plan.slicing.size() % 4, 0U);
    EXPECT_GT((plan.slicing.slices() - 1) % device.sm_count, device.sm_count * 9 / 10);
    EXPECT_GE(plan.longest_run, 2 * tile / plan.slicing.slices());
  }
  EXPECT_FALSE(gpu::plan_shared_slices({1U << 30U, 1U << 30U, 4}, tile, device));  // the runs are too short
}

TEST(Slices, KeepToSixteenBitsAndToTheInputsSize) {
  gpu::Device device = made_up_device();
  EXPECT_FALSE(gpu::plan_shared_slices({std::size_t{1} << 32U, 1U << 24U, 8}, 28'672, device));
  EXPECT_FALSE(gpu::plan_l2_slices({1U << 30U, 1U << 28U, 8}, 28'672, device));
  device.max_shared_bytes = 1U << 20U;
  EXPECT_LE(gpu::plan_shared_slices({1U << 28U, 1U << 28U, 4}, 57'344, device).value().slicing.size(),
            1U << 16U);
}

TEST(Slices, FitTheL2Cache) {
  gpu::Device device = made_up_device();
  for (std::size_t table = 1U << 25U; table <= max_table_size; table += table / 3) {
    const gpu::Slicing slicing = gpu::plan_l2_slices({table, table, 4}, 8192, device).value().slicing;
    EXPECT_LE(slicing.slices(), 512U);
    EXPECT_EQ(slicing.slice_of(table - 1), slicing.slices() - 1);
    EXPECT_LE(std::size_t{4} * slicing.size(), device.l2_bytes / 2);
  }
  device.l2_bytes = 1U << 20U;
  EXPECT_FALSE(gpu::plan_l2_slices({1U << 28U, 1U << 28U, 4}, 8192, device));
}

/// Follows the steps as a device would: nothing is used before it arrives, or leaves before it is made.
void expect_sound(const Problem& problem, bool staged) {
  const auto& arrays = problem.workload->arrays();
  std::vector<std::size_t> up(arrays.size());
  std::vector<std::size_t> down(arrays.size());
  std::size_t done = 0;
  const auto bytes_for = [&](std::size_t k, std::size_t items, bool with_halo) {
    const ArraySpec& array = arrays[k];
    if (array.extent != Extent::streamed || problem.n == 0) return problem.bytes(array);
    const std::size_t share =
        items * (problem.length(array) / problem.n) + (with_halo && array.halo ? array.halo(problem) : 0);
    return std::min(share * problem.element_bytes(array), problem.bytes(array));
  };
  for (const gpu::Step& step : gpu::plan_steps(problem, staged)) {
    std::size_t in_slot = 0;
    const auto move = [&](const gpu::Piece& piece, std::vector<std::size_t>& moved) {
      EXPECT_EQ(piece.offset, std::exchange(moved[piece.array], piece.offset + piece.bytes));
      in_slot += round_up(piece.bytes, gpu::piece_alignment);
    };
    for (const gpu::Piece& piece : step.uploads) move(piece, up);
    if (step.range) {
      EXPECT_EQ(step.range->begin, std::exchange(done, step.range->end));
      for (std::size_t k = 0; k < arrays.size(); ++k)
        EXPECT_EQ(up[k], arrays[k].is_read() ? bytes_for(k, done, true) : 0);
    }
    for (const gpu::Piece& piece : step.downloads) {
      move(piece, down);
      EXPECT_TRUE(arrays[piece.array].extent == Extent::streamed
                      ? down[piece.array] <= bytes_for(piece.array, done, false)
                      : done == problem.n);
    }
    EXPECT_TRUE(!staged || in_slot <= gpu::slot_bytes);
  }
  EXPECT_EQ(done, problem.n);
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    EXPECT_EQ(up[k], arrays[k].is_read() ? problem.bytes(arrays[k]) : 0);
    EXPECT_EQ(down[k], arrays[k].is_written() && !arrays[k].is_counted() ? problem.bytes(arrays[k]) : 0);
  }
}

TEST(PrivateTables, FitEveryCardAndAreLeftOutWhereTheyCannotPay) {
  for (const auto& [name, profile] : profiles("gpus")) {
    SCOPED_TRACE(name);
    const gpu::Device card = device_of(profile);
    for (std::size_t size = 1; size < 200'000; size += 1 + (size / 3)) {
      const auto plan = gpu::plan_private_tables<float>(std::size_t{1} << 28U, size, card);
      ASSERT_EQ(plan.has_value(), (size * sizeof(float)) + gpu::static_shared_bytes <= card.max_shared_bytes)
          << size;
      EXPECT_FALSE(gpu::plan_private_tables<float>(size, size, card));
      if (!plan) continue;
      EXPECT_EQ(plan->shared_bytes, plan->copies * size * sizeof(float));
      EXPECT_TRUE(std::has_single_bit(plan->copies) && (size > 256 || plan->copies == gpu::warp_size))
          << size;
      EXPECT_EQ(plan->blocks,
                card.sm_count * gpu::blocks_per_sm(gpu::private_table_threads, plan->shared_bytes, card));
    }
  }
}

TEST(PrivateTables, TakeMoreBlocksByTheSquareRootAndThenByTheSm) {
  const auto blocks = [](unsigned exponent) {
    return gpu::plan_private_tables<int>(std::size_t{1} << exponent, 256, made_up_device())
        .value_or(gpu::PrivateTables{})
        .blocks;
  };
  EXPECT_EQ(blocks(12), 4U);
  EXPECT_EQ(blocks(20), 64U);
  EXPECT_EQ(blocks(23), 132U);
  EXPECT_EQ(blocks(24), 264U);
  EXPECT_EQ(blocks(30), 264U);
}

TEST(Windows, NeedSeveralWavesOrSeveralTermsForEachEntry) {
  const gpu::Device device = made_up_device();
  EXPECT_TRUE(gpu::suits_windows(1U << 22U, 1U << 22U, 2, device));
  EXPECT_FALSE(gpu::suits_windows(1U << 20U, 1U << 20U, 2, device));
  EXPECT_TRUE(gpu::suits_windows(1U << 20U, 1U << 17U, 2, device));
  EXPECT_FALSE(gpu::suits_windows(1U << 18U, 1U << 16U, 2, device));
}

TEST(ProductPlan, CoversThePathInPartsOfEqualWork) {
  Draws draws(9);
  for (const auto& [name, profile] : profiles("gpus")) {
    const gpu::Device card = device_of(profile);
    for (unsigned trial = 0; trial < 64; ++trial) {
      const std::size_t length = 1 + (draws() % ((std::size_t{1} << (1 + (trial / 2))) - 1));
      SCOPED_TRACE(name + ", " + std::to_string(length));
      const std::size_t rows = ceil_div(length, trial % 2 == 0 ? 6 : 17);
      const gpu::ProductPlan plan = gpu::plan_product(rows, length - rows, 1000, sizeof(float), card);
      EXPECT_EQ(plan.parts, ceil_div(length, plan.steps));
      EXPECT_LE(plan.steps, gpu::most_product_steps(rows, length - rows));
      // The busiest warp has hardly more than its share.
      const std::size_t warps = std::size_t{plan.blocks} * gpu::product_warps;
      const std::size_t busiest = ceil_div(plan.parts, warps) * plan.steps;
      EXPECT_LE(busiest, (length / warps * 101 / 100) + gpu::product_chunk);
    }
  }
}

TEST(ProductPlan, IsOneWaveUnlessThereAreManyAndNoBands) {
  const gpu::Device device = made_up_device();  // 50 MiB
  const auto five_point = [&](std::size_t entries) {
    return gpu::plan_product(entries / 5, entries, entries / 5, sizeof(float), device);
  };
  const unsigned wave = gpu::product_blocks_per_sm(sizeof(float)) * device.sm_count;
  EXPECT_EQ(five_point(1U << 24U).blocks, wave);
  EXPECT_GT(five_point(1U << 27U).bands, 1U);
  EXPECT_EQ(five_point(1U << 27U).blocks, wave);
  const gpu::ProductPlan large = five_point(1U << 28U);
  EXPECT_EQ(large.blocks, ceil_div(large.parts, gpu::product_warps));
}

TEST(ProductPlan, HasBandsOnlyWhereXMissesL2AndAFewOfThemCureThat) {
  const gpu::Device device = made_up_device();  // 50 MiB
  constexpr std::size_t entries = 1U << 28U;
  EXPECT_EQ(gpu::bands_for(entries, 1U << 22U, 4, device), 1U);
  EXPECT_EQ(gpu::bands_for(entries, 1U << 24U, 4, device), 4U);
  EXPECT_EQ(gpu::bands_for(entries, 1U << 24U, 8, device), 7U);
  EXPECT_EQ(gpu::bands_for(entries, 1U << 26U, 4, device), 1U);
  EXPECT_EQ(gpu::bands_for(1U << 24U, 1U << 24U, 4, device), 1U);
}

TEST(LongCompaction, NeedsThreeBlocksOnAnSmAndSeveralTilesForEach) {
  for (const auto& [name, profile] : profiles("gpus")) {
    const gpu::Device card = device_of(profile);
    EXPECT_EQ(gpu::suits_long_compaction(1U << 30U, card), name == "h100") << name;
    EXPECT_FALSE(gpu::suits_long_compaction(1U << 24U, card)) << name;
  }
}

TEST(Steps, MoveEveryByteOnceAndInTime) {
  const Random random(1, "sizes");
  for (std::size_t trial = 0; trial < 200; ++trial) {
    const std::size_t n = trial == 0 ? 0 : random.below(trial, std::size_t{1} << (trial % 30));
    for (const Workload* workload : registry().offered_workloads()) {
      Problem problem = problem_of(workload->name(), all_types[trial % 3], n);
      if (trial % 2 == 1)
        problem.axes["table-size"] = problem.axes["radius"] =
            std::to_string(1 + random.below(1000 + trial, 1U << 24U));
      SCOPED_TRACE(workload->name() + "/" + problem.name());
      expect_sound(problem, false);
      expect_sound(problem, true);
    }
  }
}

TEST(Steps, ShrinkWhereLessComesDownThanGoesUp) {
  const auto sizes_for = [](std::string_view workload) {
    std::vector<std::size_t> sizes;
    for (const gpu::Step& step : gpu::plan_steps(problem_of(workload, Type::f32, 1U << 26U), false))
      sizes.push_back(step.range.value().size());
    return sizes;
  };
  const std::vector<std::size_t> add = sizes_for("add");
  EXPECT_LT(add.size(), 20U);
  EXPECT_LT(add.back(), 1U << 17U);
  // Half as much comes down, so a step's download hides behind the next one's upload down to half its size.
  for (std::size_t k = 1; k + 1 < add.size(); ++k) EXPECT_GE(2 * (add[k] + 4096), add[k - 1]) << k;
  const std::vector<std::size_t> scan = sizes_for("scan");
  EXPECT_EQ(scan.front(), scan[scan.size() - 2]);
}

TEST(Steps, AreOneForASmallCall) {
  for (const Workload* workload : complete_workloads()) {
    EXPECT_EQ(gpu::plan_steps(problem_of(workload->name(), Type::f32, 10'000), true).size(), 1U)
        << workload->name();
  }
}

}  // namespace
}  // namespace lanewarp::test
