#include "common/host/memory.hpp"
#include "cpu/dispatch.hpp"
#include "tests/cpp/support.hpp"

namespace lanewarp::test {
namespace {

TEST(Topology, FillsEveryCoreBeforeAnySibling) {
  const Host host = detect_host("package:2 numa:1 l3:1(size=32MiB) l2:2(size=1MiB) core:1 pu:2");
  EXPECT_EQ(host.processors, (std::vector{0, 2, 4, 6, 1, 3, 5, 7}));
  EXPECT_EQ(std::tuple(host.cores, host.all_threads, host.numa_nodes), std::tuple(4, 8, 2));
  EXPECT_EQ(host.thread_tiers(), std::vector{4});
  EXPECT_EQ(host.caches.back().total_bytes(), std::size_t{64} << 20U);
}

TEST(Topology, GivesKernelsTheCachesThatTheirThreadsReach) {
  const Host host = detect_host("package:2 l3:1(size=32MiB) l2:2(size=1MiB) core:1 pu:2");
  EXPECT_EQ(cpu::context_for(host, 1).cache_bytes, std::size_t{33} << 20U);
  EXPECT_EQ(cpu::context_for(host, 4).cache_bytes, std::size_t{68} << 20U);
  EXPECT_EQ(cpu::context_for(host, 4).core_cache_bytes, std::size_t{1} << 20U);
  EXPECT_EQ(cpu::context_for(host, 8).core_cache_bytes, std::size_t{512} << 10U);
}

TEST(Topology, GivesEachThreadItsShareOfL1) {
  const Host host = detect_host("l2:2(size=1MiB) l1d:1(size=48KiB) core:1 pu:2");
  EXPECT_EQ(cpu::context_for(host, 2).l1_bytes, std::size_t{48} << 10U);
  EXPECT_EQ(cpu::context_for(host, 4).l1_bytes, std::size_t{24} << 10U);
  EXPECT_EQ(cpu::context_for(detect_host("l2:2(size=1MiB) core:1 pu:1"), 2).l1_bytes, std::size_t{32} << 10U);
}

TEST(Topology, DoesNotCountOnAServersVastLastCache) {
  EXPECT_EQ(cpu::context_for(detect_host("l3:1(size=300MiB) l2:16(size=2MiB) core:1 pu:1"), 16).cache_bytes,
            std::size_t{40} << 20U);
}

TEST(Topology, WithoutCachesGuessesOneAndWarns) {
  const Host host = detect_host("core:2 pu:1");
  const TemporaryFolder root;
  EXPECT_GT(cpu::context_for(host, 2).core_cache_bytes, 0U);
  EXPECT_TRUE(contains(host_warnings(host, root.path()).at(0), "describes no cache"));
}

TEST(ControlGroups, LimitProcessorsAndMemoryFromAnyAncestor) {
  const TemporaryFolder root;
  root.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n");
  root.write("proc/self/cgroup", "0::/jobs/one\n");
  root.write("sys/fs/cgroup/jobs/one/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/jobs/one/memory.max", "max\n");
  EXPECT_EQ(cpu_quota(root.path()), std::nullopt);
  EXPECT_EQ(available_host_bytes(root.path()), 8000U * 1024);

  root.write("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  root.write("sys/fs/cgroup/jobs/memory.max", "1000000\n");
  root.write("sys/fs/cgroup/jobs/memory.current", "400000\n");
  root.write("sys/fs/cgroup/jobs/memory.stat", "anon 300000\ninactive_file 100000\n");
  EXPECT_EQ(cpu_quota(root.path()), 2.5);
  EXPECT_EQ(available_host_bytes(root.path()), 700000U);
}

TEST(Memory, EndsAtAGroupsHighMarkAndAtAUlimit) {
  const TemporaryFolder root;
  root.write("proc/meminfo", "MemAvailable: 8000 kB\n");
  root.write("proc/self/cgroup", "0::/user.slice\n");
  root.write("sys/fs/cgroup/user.slice/memory.max", "max\n");
  root.write("sys/fs/cgroup/user.slice/memory.high", "5000000\n");
  root.write("sys/fs/cgroup/user.slice/memory.current", "1000000\n");
  root.write("proc/self/status", "VmSize:\t    1000 kB\nVmData:\t     100 kB\n");
  const auto available = [&](const std::string& data, const std::string& addresses, int threads) {
    root.write("proc/self/limits", "Max data size   " + data +
                                       "  unlimited  bytes\nMax stack size  1000  unlimited  bytes\n" +
                                       "Max address space   " + addresses + "  unlimited  bytes\n");
    return available_host_bytes(root.path(), threads);
  };
  EXPECT_EQ(available("unlimited", "unlimited", 4), 4'000'000U);
  EXPECT_EQ(available("unlimited", "3024000", 4), 1'997'000U);
  EXPECT_EQ(available("202400", "3024000", 1), 100'000U);
  EXPECT_EQ(available("unlimited", "9", 1), 0U);
}

TEST(ControlGroups, MayHaveColonsInTheirNames) {
  const TemporaryFolder root;
  root.write("proc/self/cgroup", "0::/pod.slice:cri-containerd:one\n");
  root.write("sys/fs/cgroup/pod.slice:cri-containerd:one/cpu.max", "200000 100000\n");
  EXPECT_EQ(cpu_quota(root.path()), 2);
}

TEST(ControlGroups, OfVersionOneCountToo) {
  const TemporaryFolder root;
  root.write("proc/self/cgroup", "4:cpu,cpuacct:/a\n3:memory:/a\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_quota_us", "50000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/a/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/memory/a/memory.limit_in_bytes", "4096\n");
  EXPECT_EQ(cpu_quota(root.path()), 0.5);
  EXPECT_EQ(available_host_bytes(root.path()), 4096U);
}

TEST(Warnings, NameLoadGovernorBatteryAndVirtualMachine) {
  const Host host = detect_host("l2:2 core:1 pu:1");
  const TemporaryFolder root;
  root.write("proc/loadavg", "3.50 0.2 0.3 1/100 5\n");
  root.write("sys/class/power_supply/mouse/status", "Discharging\n");
  root.write("sys/class/power_supply/mouse/scope", "Device\n");
  EXPECT_EQ(host_warnings(host, root.path()), std::vector<std::string>{});

  root.write("proc/loadavg", "3.50 0.2 0.3 4/100 5\n");
  root.write("sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", "powersave\n");
  root.write("sys/class/power_supply/BAT0/status", "Discharging\n");
  root.write("proc/cpuinfo", "processor : 0\nflags : fpu hypervisor sse\n");
  const std::vector<std::string> warnings = host_warnings(host, root.path());
  ASSERT_EQ(warnings.size(), 4U);
  EXPECT_TRUE(contains(warnings[0], "3.5"));
  EXPECT_TRUE(contains(warnings[1], "powersave"));
  EXPECT_TRUE(contains(warnings[2], "battery"));
  EXPECT_TRUE(contains(warnings[3], "virtual machine"));
}

TEST(Warnings, NameAThreadThatCannotBePinned) {
  const auto warnings = [](int threads) {
    Case one = case_of(problem_of("add", Type::f32, 100), Side::cpu, "auto");
    one.threads = threads;
    return measure({one.problem, {one}}, machine(), {.repetitions = 1, .calls = 1}, [] {}).at(0).warnings;
  };
  team::configure({machine().host.processors.front(), 4000}, 1);
  EXPECT_EQ(warnings(1), std::vector<std::string>{});
  EXPECT_TRUE(contains(warnings(2).at(0), "could not be pinned to processor 4000"));
  team::configure(machine().host.processors, machine().host.all_threads);
  EXPECT_EQ(warnings(2), std::vector<std::string>{});
}

[[gnu::no_sanitize_address]] void clear_unseen(volatile std::byte* byte) { *byte = std::byte{0}; }

TEST(HostBuffer, NoticesAWriteJustOutsideAndMendsItsGuards) {
  HostBuffer buffer(10, 3);
  buffer.poison();
  EXPECT_TRUE(buffer.check_guards());
  for (const std::ptrdiff_t outside : {-1, 10}) {
    clear_unseen(buffer.bytes().data() + outside);
    EXPECT_FALSE(buffer.check_guards());
    EXPECT_TRUE(buffer.check_guards());
  }
}

}  // namespace
}  // namespace lanewarp::test
