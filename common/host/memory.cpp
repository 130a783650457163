#include "common/host/memory.hpp"

#include <fmt/format.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <stdexcept>

#include "common/hash.hpp"
#include "common/host/system_files.hpp"
#include "common/host/team.hpp"
#include "common/text.hpp"

namespace lanewarp {
namespace {

constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;

}  // namespace

bool holds_only(std::span<const std::byte> bytes, unsigned char value) {
  // Each byte equals the next.
  return bytes.empty() ||
         (bytes[0] == std::byte{value} && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

void HostBuffer::Unmap::operator()(void* address) const {
  ASAN_UNPOISON_MEMORY_REGION(address, bytes);
  munmap(address, bytes);
}

HostBuffer::HostBuffer(std::size_t bytes, std::size_t offset, unsigned char guard) : guard_(guard) {
  const std::size_t used = round_up(guard_bytes + offset + bytes + guard_bytes, huge_page_bytes);
  std::size_t mapped = used + huge_page_bytes;
  void* start = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) {
    throw std::runtime_error(
        fmt::format("cannot allocate {} of host memory", format_bytes(static_cast<double>(bytes))));
  }
  mapping_ = {start, Unmap{mapped}};
  std::align(huge_page_bytes, used, start, mapped);
  madvise(start, used, MADV_HUGEPAGE);  // a refusal leaves ordinary pages, and the result file says which
  data_ = {static_cast<std::byte*>(start) + guard_bytes + offset, bytes};
  write_guards();
}

std::array<std::span<std::byte>, 2> HostBuffer::guards() const {
  return {std::span(data_.data() - guard_bytes, guard_bytes), {data_.data() + data_.size(), guard_bytes}};
}

void HostBuffer::write_guards() {
  for (const std::span<std::byte> zone : guards()) {
    std::memset(zone.data(), guard_, zone.size());
    ASAN_POISON_MEMORY_REGION(zone.data(), zone.size());
  }
}

bool HostBuffer::check_guards() {
  bool whole = true;
  for (const std::span<std::byte> zone : guards()) {
    ASAN_UNPOISON_MEMORY_REGION(zone.data(), zone.size());
    whole = holds_only(zone, guard_) && whole;
  }
  write_guards();
  return whole;
}

std::uint64_t HostBuffer::hash() const {
  return team::sum(words_in(data_.size()),
                   [bytes = data_](std::size_t i) { return word_hash(bytes.data(), bytes.size(), i); });
}

void HostBuffer::fill(unsigned char value) {
  team::for_blocks(data_.size(), [&](Range block) { std::memset(&data_[block.begin], value, block.size()); });
}

void HostBuffer::copy_from(const HostBuffer& other) {
  team::for_blocks(data_.size(), [&](Range block) {
    std::memcpy(&data_[block.begin], &other.data_[block.begin], block.size());
  });
}

std::size_t available_host_bytes(const std::filesystem::path& root, int threads) {
  std::size_t available = std::numeric_limits<std::size_t>::max();
  if (const auto kib = read_field(root / "proc/meminfo", "MemAvailable:")) available = *kib * 1024;

  const auto respect = [&](const std::filesystem::path& group, const char* limit_file, const char* usage_file,
                           const char* reclaimable_field) {
    const auto limit = to_unsigned(read_line(group / limit_file));
    if (!limit) return;
    const std::size_t usage = to_unsigned(read_line(group / usage_file)).value_or(0);
    const std::size_t reclaimable = read_field(group / "memory.stat", reclaimable_field).value_or(0);
    const std::size_t held = usage - std::min(usage, reclaimable);
    available = std::min(available, *limit - std::min<std::size_t>(*limit, held));
  };
  for (const auto& group : control_groups("memory", root)) {
    respect(group, "memory.max", "memory.current", "inactive_file");
    respect(group, "memory.high", "memory.current", "inactive_file");  // past it, the group is throttled
    respect(group, "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file");
  }
  // glibc's threads have stacks of 2 MiB where the limit is none.
  const std::size_t stack =
      read_field(root / "proc/self/limits", "Max stack size").value_or(std::size_t{2} << 20U);
  const auto respect_ulimit = [&](std::string_view name, std::string_view usage_field) {
    const auto limit = read_field(root / "proc/self/limits", name);
    const std::size_t usage =
        (read_field(root / "proc/self/status", usage_field).value_or(0) * 1024) + (stack * (threads - 1));
    if (limit) available = std::min(available, *limit - std::min<std::size_t>(*limit, usage));
  };
  respect_ulimit("Max address space", "VmSize:");
  respect_ulimit("Max data size", "VmData:");
  return available;
}

}  // namespace lanewarp
