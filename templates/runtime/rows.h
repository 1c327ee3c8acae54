// The rows that a footprint has reached through tables of pointers. Each is an array of its own.
// To the footprint, row n starts (n + 1) << 39 bytes after its table's base.
#pragma once

#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "reported_array.h"

namespace heddle_runtime {

class Rows {
 public:
  // Gives the row's distance from `base` in bytes. `words` pointers from `slot` on lead into it.
  int64_t add(uintptr_t base, Array& table, uintptr_t slot, uintptr_t value, int words,
              bool is_certain) {
    if (!is_base(base)) bases_.push_back(base);
    const auto [known, is_new] = numbers_.emplace(value, arrays.size());
    if (is_new) {
      arrays.emplace_back(new Array(value))->is_row = true;
      arrays.back()->name = "rows";
    }
    if (arrays.size() >> (62 - row_bits) != 0) throw UnknownHulls{};
    table.holds_pointers = true;
    for (int word = 0; word < words; ++word) {
      Slot& it = slots_[slot + word * sizeof value];
      it = {&table, arrays[known->second].get(), it.is_certain || is_certain};
    }
    return static_cast<int64_t>(known->second + 1) << row_bits;
  }

  // Null if `offset` from `base` is in no row. Otherwise `offset` then counts from the row's start.
  Array* find(uintptr_t base, uintptr_t& offset) {
    const uintptr_t number = (offset + (uintptr_t{1} << (row_bits - 1))) >> row_bits;
    if (number == 0 || !is_base(base)) return nullptr;
    if (number > arrays.size()) throw UnknownHulls{};
    offset -= number << row_bits;
    return arrays[number - 1].get();
  }

  // The footprint has ended. Until then no row counts as written.
  void sort_writes() {
    for (const auto& row : arrays) {
      for (const View& view : row->views) {
        if (!view.written.empty()) written_.push_back(view.written);
      }
    }
    std::sort(written_.begin(), written_.end(),
              [](const Hull& a, const Hull& b) { return a.begin < b.begin; });
    for (size_t at = 1; at < written_.size(); ++at)
      written_[at].end = std::max(written_[at].end, written_[at - 1].end);
  }

  bool is_written(const Hull& hull) const {
    const auto after = std::partition_point(written_.begin(), written_.end(),
                                            [&](const Hull& it) { return it.begin < hull.end; });
    return !hull.empty() && after != written_.begin() && after[-1].end > hull.begin;
  }

  // Why the pointers cannot be relocated, if they cannot. `all` includes the rows.
  const char* obstacle(const std::vector<Array*>& all, CarefulReader& reader) const {
    std::vector<uintptr_t> doubtful;  // They may lie beyond their table, and be no pointers.
    for (const auto& [address, slot] : slots_) {
      if (slot.row->whole().empty() || slot.row->place(reader) != Place::Host) continue;
      if (slot.table->place(reader) != Place::Host)
        return "pointers in device or managed memory lead to rows on the host";
      if (!slot.is_certain) doubtful.push_back(address);
    }
    std::sort(doubtful.begin(), doubtful.end());
    for (const Array* array : all) {
      const Hull hull = array->whole();
      if (array->holds_pointers || hull.empty()) continue;
      const auto first = std::partition_point(doubtful.begin(), doubtful.end(), [&](uintptr_t it) {
        return it + sizeof it <= hull.begin;
      });
      if (first != doubtful.end() && *first < hull.end)
        return "the cells that it touches cannot be known before it runs";
    }
    return nullptr;
  }

  // In the order of their addresses. Each row has its place on the device by now.
  std::vector<Relocation> relocations() const {
    std::vector<Relocation> all;
    for (const auto& [address, slot] : slots_) {
      if (slot.row->to_device != 0) all.emplace_back(address, slot.row->to_device);
    }
    std::sort(all.begin(), all.end());
    return all;
  }

  std::vector<std::unique_ptr<Array>> arrays;
  bool has_writes = false;

 private:
  static constexpr int row_bits = 39;

  struct Slot {
    Array *table, *row;
    bool is_certain;
  };

  bool is_base(uintptr_t base) const {
    return std::find(bases_.begin(), bases_.end(), base) != bases_.end();
  }

  std::vector<uintptr_t> bases_;
  std::unordered_map<uintptr_t, size_t> numbers_;  // By the pointer's value.
  std::unordered_map<uintptr_t, Slot> slots_;      // By where the pointer lies.
  std::vector<Hull> written_;  // By where they begin. Each ends no sooner than the one before.
};

}  // namespace heddle_runtime
