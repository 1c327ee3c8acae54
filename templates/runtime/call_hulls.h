// All that a footprint reports about one call.
#pragma once

#include <algorithm>
#include <list>
#include <utility>
#include <vector>

#include "rows.h"

namespace heddle_runtime {

constexpr const char* unknown_cells = "the cells that it touches cannot be known before it runs";

class CallHulls {
 public:
  Array* find(uintptr_t base) {
    const auto found = std::find_if(arrays.begin(), arrays.end(),
                                    [&](const Array& array) { return array.base == base; });
    return found == arrays.end() ? nullptr : &*found;
  }

  Array& array_at(const void* base) {
    Array* known = find(as_address(base));
    return known != nullptr ? *known : arrays.emplace_back(as_address(base));
  }

  // The array or row that holds a cell, and the cell's address.
  std::pair<Array*, uintptr_t> locate(const void* base, int64_t index, size_t cell_bytes) {
    uintptr_t offset = static_cast<uintptr_t>(index) * cell_bytes;
    Array* row = rows.find(as_address(base), offset);
    Array* array = row != nullptr ? row : &array_at(base);
    return {array, array->base + offset};
  }

  // The cells of one of the kernels' own tables, or -1.
  int64_t cells_of_table(const void* base) const {
    for (const auto& [table, cells] : tables) {
      if (base == table) return cells;
    }
    return -1;
  }

  // Gives the array and the cell. The array is null if there is no such cell.
  std::pair<Array*, Hull> touch(Access access, bool is_certain, const void* base, int64_t index,
                                const CellType& type) {
    if (++reports > most_reports) throw UnknownHulls{};
    const auto [array, address] =
        base == nullptr ? std::pair<Array*, uintptr_t>() : locate(base, index, type.bytes);
    if (array == nullptr || array->base == 0) {
      // The C cannot touch a null array, so such a footprint claims more than the truth.
      if (is_certain) throw UnknownHulls{};
      return {};
    }
    rows.has_writes |= array->is_row && access == Access::Write;
    if (address > highest_address && !is_certain) throw UnknownHulls{};
    const Hull cell{address, address + type.bytes};
    (is_certain ? array->certain : array->possible).widen(cell);
    if (array->possible.bytes() > widest_possible_hull) throw UnknownHulls{};
    if (access == Access::Write) array->view(type).written.widen(cell);
    if (access == Access::Peek) {
      View& view = array->view(type);
      if (is_written(cell, array, &view)) throw UnknownHulls{};
      view.peeked.widen(cell);
    }
    return {array, cell};
  }

  // Writes to other fields of `structs`, beside `field`, do not count.
  bool is_written(const Hull& hull, const Array* structs = nullptr,
                  const View* field = nullptr) const {
    for (const Array& array : arrays) {
      for (const View& view : array.views) {
        const bool is_other_field =
            &array == structs && &view != field && view.is_field && field->is_field;
        if (!is_other_field && view.written.overlaps(hull)) return true;
      }
    }
    return rows.is_written(hull);
  }

  // The footprint has ended. Says whether its peeks hold.
  bool finish(CarefulReader& reader) {
    list_all();
    for (Array* array : all) survey(*array, reader);
    rows.sort_writes();
    for (const Array* array : all) {
      for (const View& view : array->views) {
        if (is_written(view.peeked, array, &view)) return false;
      }
    }
    if (const char* reason = rows.obstacle(all, reader)) obstacle = reason;
    return true;
  }

  // Whether cells that are only possible would keep the call on the host or on one thread.
  template <typename Hulls>
  bool overreaches(const Hulls& watched) const {
    return std::any_of(arrays.begin(), arrays.end(), [&](const Array& array) {
      if (array.possible.empty()) return false;
      const auto writes = [](const Array& it, const Hull& hull) {
        return std::any_of(it.views.begin(), it.views.end(),
                           [&](const View& view) { return view.written.overlaps(hull); });
      };
      const auto collides = [&](const Array& other) {
        return &other != &array && !other.certain.overlaps(array.certain) &&
               (writes(array, other.whole()) || writes(other, array.possible));
      };
      return obstacle != nullptr || std::any_of(arrays.begin(), arrays.end(), collides) ||
             std::any_of(watched.begin(), watched.end(),
                         [&](const Hull& it) { return writes(array, it); });
    });
  }

  void list_all() {
    all.clear();
    all.reserve(arrays.size() + rows.arrays.size());
    for (Array& array : arrays) all.push_back(&array);
    for (const auto& row : rows.arrays) {
      if (!row->whole().empty()) all.push_back(row.get());
    }
  }

  // Looks for pages that cannot be read, and cuts the possible hull down to memory that exists.
  void survey(Array& array, CarefulReader& reader) {
    const Hull whole = array.whole();
    if (whole.empty() || array.settle_place(reader) != Place::Host) return;
    if (is_readable(array, reader)) return;
    is_cut = true;
    array.has_holes = !reader.is_readable(array.certain);
    if (whole.bytes() <= least_cut_bytes) return;
    Hull kept = array.certain;
    const Mappings mappings = current_mappings();
    const Ranges parts = mappings.readable.within(whole);
    kept.widen(parts.hull());
    if (!mappings.are_known || kept.bytes() - parts.bytes() > most_bytes_in_holes)
      obstacle = "the cells that it touches lie far apart, with no memory between them";
    const auto cut = [&](Hull& hull) { hull = hull.overlaps(kept) ? hull.within(kept) : Hull(); };
    cut(array.possible);
    for (View& view : array.views) cut(view.written);
  }

  std::list<Array> arrays;
  Rows rows;
  std::vector<std::pair<const void*, int64_t>> tables;  // With their cells.
  std::vector<Array*> all;                              // The arrays, and the rows with cells.
  const char* obstacle = nullptr;                       // Why the host must do the work.
  bool is_cut = false;  // Then the hulls depend on which memory exists.
  size_t reports = 0, most_reports = SIZE_MAX;

 private:
  // Possible cells that lie further apart come of indices that the C does not use.
  static constexpr size_t widest_possible_hull = size_t{16} << 30;

  // A hull with more bytes that cannot be read is not worth a buffer.
  static constexpr size_t most_bytes_in_holes = size_t{256} << 20;

  // No array lies beyond this, so hulls can be rounded to pages without wrapping.
  static constexpr uintptr_t highest_address = UINTPTR_MAX / 2;

  // Reading the list of mappings costs about as much as copying the first, or probing the second.
  static constexpr size_t least_cut_bytes = size_t{256} << 10;
  static constexpr size_t most_probed_bytes = size_t{4} << 20;

  // What the device holds needs no reading.
  static bool is_readable(const Array& array, CarefulReader& reader) {
    const Hull whole = array.whole();
    const auto can_read = [&](const Hull& it) {
      if (array.possible.empty() && it.bytes() <= page_bytes) return true;
      return (it.bytes() > most_probed_bytes && current_mappings().readable.covers(it)) ||
             reader.is_readable(it);
    };
    const Mirror* mirror = mirror_at(array.certain.empty() ? whole.begin : array.certain.begin);
    if (mirror == nullptr) return can_read(whole);
    if (mirror->vouched.covers(array.certain) && mirror->current.covers(array.possible))
      return true;
    bool is_all = true;
    mirror->vouched.split(whole, [&](const Hull& it, bool is_known) {
      is_all = is_all && (is_known || can_read(it));
    });
    return is_all;
  }
};

}  // namespace heddle_runtime
