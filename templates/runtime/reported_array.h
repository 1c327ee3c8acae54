// What a footprint has reported about the cells behind one base pointer.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "careful_reads.h"
#include "heddle_drop_in.h"
#include "placement.h"

namespace heddle_runtime {

using namespace heddle_common;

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
    if (!certain.empty()) return *(place_ = place_of(certain.begin));
    const Place at_base = place_of(base);
    if (at_base != Place::Host) return *(place_ = at_base);
    return possible.empty() || reader.is_readable({base, base + 1}) ? Place::Host
                                                                    : place_of(possible.begin);
  }

  // A cell that does not exist gives zeros: the C does not read it, so any value serves.
  void fetch(char* to, const Hull& cell, bool is_certain, CarefulReader& reader) {
    if (is_certain && place(reader) == Place::Host) {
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
  uintptr_t to_device = 0;  // Added to a host address, modulo 2^64.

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
    } else {
      reader.copy(window.bytes.data(), range);
    }
    return window;
  }

  std::optional<Place> place_;
  std::map<uintptr_t, Window> windows_;  // By where they end.
};

}  // namespace heddle_runtime
