#include "common/function/trace.hpp"

#include <omp.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <unordered_map>

namespace lanewarp::function {
namespace {

/// As in trace_hooks.c.
enum Use : std::uint8_t { load, store, guarded_load, guarded_store, release };

struct Hooks {
  void* tracer;
  void (*access)(void* tracer, const void* address, std::size_t bytes, int use, const void* instruction);
  /// `thread` counts from 1, and is 0 outside a parallel region. A new epoch starts after each barrier.
  void (*turn)(void* tracer, int thread, unsigned epoch);
};

/// Who has used one byte since the last barrier, and what has ever been done to it.
struct Cell {
  static constexpr unsigned several = 31;
  static constexpr unsigned epochs = 1U << 19U;

  unsigned epoch : 19 = 0;
  unsigned writer : 5 = 0;
  unsigned reader : 5 = 0;
  unsigned is_written : 1 = 0;
  unsigned is_read_first : 1 = 0;
};

class Tracer {
 public:
  Tracer(const Description& function, const Arguments& args, Entry entry,
         const std::function<void(const Conflict&)>& on_conflict)
      : function_(function), args_(args), entry_(entry), on_conflict_(on_conflict) {
    for (std::size_t k = 0; k < args.arrays.size(); ++k) {
      found_.arrays.emplace_back();
      touched_.emplace_back(args.arrays[k].bytes().size() / function.arrays[k].element_bytes);
    }
  }

  void access(std::uintptr_t address, std::size_t bytes, Use use, const void* instruction) {
    if (bytes == 0) return;
    const bool writes = use == store || use == guarded_store;
    const std::size_t k = array_near(address);
    if (k < args_.arrays.size() && use != release) {
      note_in_array(k, address, bytes, writes, instruction);
      if (args_.arrays[k].access == Access::in && !found_.arrays[k].is_written) return;
    }
    bool overwrites = false;
    for (std::uintptr_t byte = address; byte < address + bytes; ++byte) {
      Cell& cell = cell_at(byte);
      if (use == release) cell = {};
      cell.is_read_first |= static_cast<unsigned>(!writes && cell.is_written == 0);
      cell.is_written |= static_cast<unsigned>(writes);
      if (thread_ == 0 || use > store) continue;
      if (cell.epoch != epoch_) cell.writer = cell.reader = 0;
      cell.epoch = epoch_;
      const auto is_other = [&](unsigned thread) { return thread != 0 && thread != thread_; };
      if (is_other(writes ? cell.reader : cell.writer)) return report(address, false, instruction);
      overwrites = overwrites || (writes && is_other(cell.writer));
      if (writes) cell.writer = is_other(cell.writer) ? Cell::several : thread_;
      if (!writes) cell.reader = is_other(cell.reader) ? Cell::several : thread_;
    }
    if (overwrites) overwritten_.try_emplace(address, std::string(bytes_at(address), bytes), instruction);
  }

  /// Iterations may all store one value, as in `changed = 1`. What was stored is known only afterwards.
  void turn(int thread, unsigned epoch) {
    for (const auto& [address, earlier] : overwritten_) {
      const auto& [value, instruction] = earlier;
      if (std::memcmp(bytes_at(address), value.data(), value.size()) != 0) report(address, true, instruction);
    }
    overwritten_.clear();
    // An epoch's number must not come round again.
    first_epoch_ = first_epoch_ == 0 ? epoch : first_epoch_;
    epoch_ = epoch - first_epoch_ + 1;
    thread_ = epoch_ < Cell::epochs ? static_cast<unsigned>(thread) : 0;
  }

  Trace finish() {
    for (std::size_t k = 0; k < args_.arrays.size(); ++k) {
      Touched& touched = found_.arrays[k];
      touched.is_all_touched = std::ranges::count(touched_[k], false) == 0;
      touched.reads_what_it_got = touched.is_read && !touched.is_written;
      touched.is_all_written = touched.is_written;
      const Array& array = function_.arrays[k];
      for (std::size_t i = 0; touched.is_written && i < touched_[k].size(); ++i) {
        for (const Field& field : array.fields) {
          const Cell& cell = cell_at(begin_of(k) + (i * array.element_bytes) + field.offset);
          touched.is_all_written = touched.is_all_written && cell.is_written != 0;
          touched.reads_what_it_got = touched.reads_what_it_got || cell.is_read_first != 0;
        }
      }
    }
    return found_;
  }

 private:
  static constexpr std::size_t page_bytes = 4096;

  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  static const char* bytes_at(std::uintptr_t address) { return reinterpret_cast<const char*>(address); }

  std::uintptr_t begin_of(std::size_t k) const {
    return reinterpret_cast<std::uintptr_t>(args_.arrays[k].data);
  }

  std::size_t array_near(std::uintptr_t address) const {
    std::size_t k = 0;
    while (k < args_.arrays.size() &&
           (address + margin_bytes < begin_of(k) + page_bytes ||
            address >= begin_of(k) + args_.arrays[k].bytes().size() + margin_bytes))
      ++k;
    return k;
  }

  std::int64_t element_at(std::size_t k, std::uintptr_t address) const {
    const auto offset = static_cast<std::int64_t>(address - begin_of(k));
    const auto each = static_cast<std::int64_t>(function_.arrays[k].element_bytes);
    return offset >= 0 ? offset / each : -((each - 1 - offset) / each);
  }

  void note_in_array(std::size_t k, std::uintptr_t address, std::size_t bytes, bool writes,
                     const void* instruction) {
    Touched& touched = found_.arrays[k];
    const std::int64_t first = element_at(k, address);
    const std::int64_t last = element_at(k, address + bytes - 1);
    found_.accesses += last - first + 1;
    (writes ? touched.is_written : touched.is_read) = true;
    touched.lowest = std::min(touched.lowest, first);
    touched.highest = std::max(touched.highest, last);
    if (first >= 0 && last < std::ssize(touched_[k])) {
      std::fill(touched_[k].begin() + first, touched_[k].begin() + last + 1, true);
    } else if (touched.stray_offset == 0) {
      touched.stray_offset = offset_beside(entry_, instruction);
    }
  }

  Cell& cell_at(std::uintptr_t address) {
    if (address / page_bytes != last_page_) {
      last_page_ = address / page_bytes;
      last_cells_ = pages_[last_page_].data();
    }
    return last_cells_[address % page_bytes];
  }

  void report(std::uintptr_t address, bool both_write, const void* instruction) {
    if (std::exchange(has_reported_, true)) return;
    Conflict conflict{.both_write = both_write, .offset = offset_beside(entry_, instruction)};
    if (const std::size_t k = array_near(address); k < args_.arrays.size()) {
      conflict.role = function_.arrays[k].role;
      conflict.element = element_at(k, address);
    }
    on_conflict_(conflict);
  }

  const Description& function_;
  const Arguments& args_;
  Entry entry_;
  const std::function<void(const Conflict&)>& on_conflict_;
  Trace found_;
  std::vector<std::vector<bool>> touched_;
  std::unordered_map<std::uintptr_t, std::array<Cell, page_bytes>> pages_;
  std::uintptr_t last_page_ = ~std::uintptr_t{0};
  Cell* last_cells_ = nullptr;
  std::unordered_map<std::uintptr_t, std::pair<std::string, const void*>> overwritten_;  ///< in this turn
  unsigned thread_ = 0;
  unsigned epoch_ = 0;
  unsigned first_epoch_ = 0;
  bool has_reported_ = false;
};

}  // namespace

Trace trace(const Description& function, const Library& library, const FencedArrays& arrays, int threads,
            const std::function<void(const Conflict&)>& on_conflict) {
  const Entry entry = library.entry(function.name, function.type);
  Tracer tracer(function, arrays.arguments(), entry, on_conflict);
  Hooks& hooks = *library.symbol<Hooks>("lanewarp_hooks");
  hooks = {&tracer,
           [](void* self, const void* address, std::size_t bytes, int use, const void* instruction) {
             static_cast<Tracer*>(self)->access(reinterpret_cast<std::uintptr_t>(address), bytes,
                                                static_cast<Use>(use), instruction);
           },
           [](void* self, int thread, unsigned epoch) { static_cast<Tracer*>(self)->turn(thread, epoch); }};
  const int former_threads = omp_get_max_threads();
  omp_set_num_threads(threads);
  Call(entry, arrays.arguments())();
  omp_set_num_threads(former_threads);
  hooks = {};
  return tracer.finish();
}

}  // namespace lanewarp::function
