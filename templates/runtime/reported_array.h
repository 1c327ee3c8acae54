// What a footprint has reported about the cells behind one base pointer.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "careful_reads.h"
#include "heddle_drop_in.h"
#include "placement.h"
#include "residence.h"

namespace heddle_runtime {

using namespace heddle_residence;

// Stands for the host's place where a footprint needs cells that the device has written.
constexpr const char* peek_place = "finding a call's hulls";

inline Mirror* mirror_at(uintptr_t address) {
  return own_table == nullptr ? nullptr : own_table->find({address, address + 1});
}

// Then it is readable host memory.
inline bool is_vouched(const Hull& hull) {
  const Mirror* mirror = mirror_at(hull.begin);
  return mirror != nullptr && mirror->vouched.covers(hull);
}

// The cells of one type. An array of structs is seen through several.
struct View {
  CellType type;
  bool is_field = false;  // Then it shares no byte with the other such views of its array.
  Hull written;
  Hull peeked;
};

class Array {
 public:
  explicit Array(uintptr_t base) : base(base) {}

  View& view(const CellType& type) {
    for (View& each : views) {
      if (each.type.identity == type.identity) return each;
    }
    return views.emplace_back(View{type, false, {}, {}});
  }

  Hull whole() const {
    Hull hull = certain;
    hull.widen(possible);
    return hull;
  }

  // A cell that is touched tells best, since the base may lie outside the array.
  Place place(CarefulReader& reader) {
    if (place_) return *place_;
    const Hull cell = certain.empty() ? Hull{base, base + 1} : certain;
    if (is_vouched({cell.begin, cell.begin + 1})) return *(place_ = Place::Host);
    const Place found = place_of(cell.begin);
    if (found != Place::Host || !certain.empty()) return *(place_ = found);
    if (possible.empty()) return Place::Host;
    const Place elsewhere = place_of(possible.begin);
    return elsewhere == Place::Host || reader.is_readable(cell) ? Place::Host : elsewhere;
  }

  // All of its cells have been reported.
  Place settle_place(CarefulReader& reader) { return *(place_ = place(reader)); }

  // For a later call with the same hulls.
  void forget_place() { place_.reset(); }
  void drop_windows() { windows_.clear(), readable_ = {}; }

  // Of host memory.
  bool can_read(const Hull& cells, CarefulReader& reader) {
    if (readable_.covers(cells)) return true;
    if (!is_vouched(cells) && !reader.is_readable(cells)) return false;
    readable_.add({cells.begin / page_bytes * page_bytes,
                   (cells.end + page_bytes - 1) / page_bytes * page_bytes});
    return true;
  }

  // A cell that does not exist gives zeros: the C does not read it, so any value serves.
  void fetch(char* to, const Hull& cell, bool is_certain, CarefulReader& reader) {
    if (is_certain && place(reader) == Place::Host) {
      // Its subscript may come from a cell that the C overwrites first.
      if (!can_read(cell, reader)) throw UnknownHulls{};
      host_reads(cell, peek_place);
      std::memcpy(to, as_pointer(cell.begin), cell.bytes());
      return;
    }
    for (uintptr_t at = cell.begin; at < cell.end; ++at) {
      const Window& window = window_at(at, reader);
      to[at - cell.begin] = window.bytes[at - window.range.begin];
    }
  }

  uintptr_t base;
  Hull certain;   // Of the cells that the C touches.
  Hull possible;  // Of those that it may touch, under conditions that the host cannot foresee.
  bool has_holes = false;  // Whether some pages within `certain` cannot be read.
  bool is_row = false, holds_pointers = false;  // See rows.h.
  std::vector<View> views;
  Ranges overwritten;  // Written before they are read, at least under this name.
  const char* name = "";
  bool has_aliases = false;              // Whether several arguments have this base.
  bool stays = false, is_ready = false;  // See visit.h.
  uintptr_t to_device = 0;               // Added to a host address, modulo 2^64.

 private:
  // A copy of the memory around a peeked cell, which saves a call for each of its neighbours.
  struct Window {
    Hull range;
    std::vector<char> bytes;
  };

  const Window& window_at(uintptr_t address, CarefulReader& reader) {
    const auto found = windows_.upper_bound(address);
    if (found != windows_.end() && found->second.range.begin <= address) return found->second;
    const bool on_device = place_of(address) != Place::Host;
    const size_t size = on_device ? 64 * page_bytes : page_bytes;
    Hull range = {address - address % size, address - address % size + size};
    if (on_device) range = range.within(allocation_around({address, address + 1}));
    Window& window = windows_[range.end] = {range, std::vector<char>(range.bytes())};
    if (on_device) {
      require(cudaMemcpy(window.bytes.data(), as_pointer(range.begin), range.bytes(),
                         cudaMemcpyDefault),
              "a read of device memory");
      report_own_read(range.bytes());
    } else {
      host_reads(range, peek_place);
      reader.copy(window.bytes.data(), range);
    }
    return window;
  }

  std::optional<Place> place_;
  Ranges readable_;
  std::map<uintptr_t, Window> windows_;  // By where they end.
};

}  // namespace heddle_runtime
