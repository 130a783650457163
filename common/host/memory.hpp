// Host arrays with guard zones, and how much memory there is for them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

namespace lanewarp {

/// Poison and guards read as huge finite numbers in either floating-point type. A NaN would match a computed
/// NaN, and a tiny number would vanish in a sum.
inline constexpr unsigned char poison_byte = 0x7B;
/// Each array has its own, or a kernel that ran one element too far would copy a guard onto its like.
constexpr unsigned char guard_byte(std::size_t array) {
  return static_cast<unsigned char>(0x70 + (2 * (array % 8)));
}
inline constexpr std::size_t guard_bytes = 4096;

bool holds_only(std::span<const std::byte> bytes, unsigned char value);

/// Untouched memory between two guard zones, which show a write outside it; under AddressSanitizer a read
/// too. Huge pages are requested for it.
class HostBuffer {
 public:
  /// The data starts `offset` bytes after a page boundary.
  explicit HostBuffer(std::size_t bytes, std::size_t offset = 0, unsigned char guard = guard_byte(0));

  std::span<std::byte> bytes() const { return data_; }

  /// Whether both guard zones are whole. Mends them if not.
  bool check_guards();

  void fill(unsigned char value);
  void poison() { fill(poison_byte); }
  void copy_from(const HostBuffer& other);
  std::uint64_t hash() const;

 private:
  std::array<std::span<std::byte>, 2> guards() const;
  void write_guards();

  struct Unmap {
    std::size_t bytes;
    void operator()(void* address) const;
  };
  std::unique_ptr<void, Unmap> mapping_;
  std::span<std::byte> data_;
  unsigned char guard_;
};

/// What can be allocated without swapping, or passing a control group's limit or a ulimit. `root` stands for
/// `/`. A ulimit also counts the stacks of a team of `threads`, which is yet to start.
std::size_t available_host_bytes(const std::filesystem::path& root = "/", int threads = 1);

}  // namespace lanewarp
