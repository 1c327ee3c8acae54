// A device buffer that stands for a range of host memory, and which side is newer, byte by byte.
//
// Where the host's bytes may be read-only, another thread's or no cells at all, a download must not
// store what the device left alone. A twin on the host then remembers what the device was given.
#pragma once

#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "buffer_pool.h"
#include "careful_reads.h"
#include "courier.h"
#include "ranges.h"
#include "traffic.h"

namespace heddle_residence {

// What cudaMalloc guarantees. Keeping addresses modulo this keeps every alignment of use.
constexpr uintptr_t kept_alignment = 256;

// Copying so many bytes between two rows costs less than a transfer for each.
constexpr size_t widest_gap_between_rows = size_t{32} << 10;

// A pointer in host memory, and what must be added to it in the device's copy.
using Relocation = std::pair<uintptr_t, uintptr_t>;

// Says that some bytes have been held, and have not changed, since it was made.
struct Witness {
  Hull hull;
  bool holds = true;
};

class Mirror {
 public:
  // The buffer stands for the addresses from `origin` on.
  Mirror(const Hull& hull, const Buffer& its_buffer, uintptr_t origin)
      : used(hull),
        room{origin, origin + its_buffer.bytes},
        buffer(its_buffer),
        to_device(its_buffer.address - origin) {}
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  ~Mirror() { note_change(all_memory); }

  // Only the bytes that `exist` are sure to be readable. Returns the transfers.
  std::vector<Hull> upload(Courier& courier, const Ranges& wanted, const Ranges& exist,
                           const Ranges& needs_twin, const std::vector<Relocation>& relocations) {
    add_twin(wanted & needs_twin);
    const auto fill = [&](char* staged, const Hull& piece) {
      const auto in_stage = [&](const Hull& it) { return staged + (it.begin - piece.begin); };
      CarefulReader reader;
      wanted.split(piece, [&](const Hull& part, bool is_wanted) {
        if (!is_wanted) return;
        exist.split(part, [&](const Hull& it, bool exists) {
          if (exists) std::memcpy(in_stage(it), as_pointer(it.begin), it.bytes());
          if (!exists) reader.copy(in_stage(it), it);
        });
      });
      relocate(staged, piece, relocations, reader);
      twinned.split(piece, [&](const Hull& it, bool has_twin) {
        if (has_twin) std::memcpy(in_twin(it.begin), in_stage(it), it.bytes());
      });
    };
    std::vector<Hull> transfers = joined(wanted, current);
    for (const Hull& it : transfers) courier.send(it, to_device, std::ref(fill));
    current |= wanted;
    return transfers;
  }

  // `wanted` is part of `newer`. It has arrived once the courier has waited.
  std::vector<Hull> download(Courier& courier, const Ranges& wanted) {
    std::vector<Hull> transfers = joined(wanted, {});
    for (const Hull& transfer : transfers) {
      courier.receive(transfer, to_device,
                      [this, parts = wanted.within(transfer)](char* staged, const Hull& piece) {
                        parts.split(piece, [&](const Hull& part, bool is_wanted) {
                          if (is_wanted) store(part, staged + (part.begin - piece.begin));
                        });
                      });
    }
    newer -= wanted;
    return transfers;
  }

  void forget(const Ranges& bytes) {
    for (Ranges* it : {&current, &newer, &twinned}) *it -= bytes;
    if (!witnesses_.empty()) {
      for (const Hull& it : bytes) note_change(it);
    }
  }

  // Takes over the contents of one that lies within `room`.
  void absorb(Courier& courier, Mirror& other) {
    if (const Hull hull = other.current.hull(); !hull.empty())
      courier.copy_on_device(hull.begin + to_device, hull.begin + other.to_device, hull.bytes());
    add_twin(other.twinned);
    for (const Hull& it : other.twinned)
      std::memcpy(in_twin(it.begin), other.in_twin(it.begin), it.bytes());
    current |= other.current;
    newer |= other.newer;
    vouched |= other.vouched;
    cell_sizes |= other.cell_sizes;
    for (auto& it : std::exchange(other.witnesses_, {})) witnesses_.push_back(std::move(it));
    writers_.insert(writers_.end(), other.writers_.begin(), other.writers_.end());
    if (dropped_at == nullptr) dropped_at = other.dropped_at;
  }

  // `hull` is part of `current`.
  std::shared_ptr<const Witness> witness(const Hull& hull) {
    for (const auto& it : witnesses_) {
      if (it->hull.covers(hull) && hull.covers(it->hull)) return it;
    }
    if (witnesses_.size() >= most_witnesses) note_change(witnesses_.front()->hull);
    return witnesses_.emplace_back(std::make_shared<Witness>(Witness{hull}));
  }

  void note_change(const Hull hull) {
    const auto is_broken = [&](const auto& it) { return !(it->holds = !it->hull.overlaps(hull)); };
    witnesses_.erase(std::remove_if(witnesses_.begin(), witnesses_.end(), is_broken),
                     witnesses_.end());
  }

  void note_writer(Hull hull, const Label& label) {
    const auto same = std::find_if(writers_.begin(), writers_.end(), [&](const auto& it) {
      return it.second.entry == label.entry && it.second.array == label.array;
    });
    if (same != writers_.end()) {
      hull.widen(same->first);
      writers_.erase(same);
    }
    writers_.emplace_back(hull, label);
  }

  Label last_writer(const Hull& hull) const {
    const auto found = std::find_if(writers_.rbegin(), writers_.rend(),
                                    [&](const auto& it) { return it.first.overlaps(hull); });
    return found == writers_.rend() ? Label{running_function} : found->second;
  }

  char* in_twin(uintptr_t address) const { return twin_.get() + (address - room.begin); }

  Hull used;  // No other mirror's overlaps it.
  const Hull room;
  const Buffer buffer;
  const uintptr_t to_device;  // Added to a host address, modulo 2^64.

  Ranges current;         // The device has these.
  Ranges newer;           // Of those, it may have changed these.
  Ranges twinned;         // Of those, the twin has these as both sides last agreed on them.
  Ranges vouched;         // Known to belong to arrays whose every use the host announces.
  size_t cell_sizes = 8;  // The sizes and addresses of the written cells, or-ed together.

  uint64_t last_use = 0;
  unsigned requests = 0;  // By the host, since then.
  unsigned served_reads = 0, served_writes = 0;
  bool has_grown = false;
  const char* dropped_at = nullptr;  // Where the host last made some of it stale.

 private:
  static constexpr size_t most_witnesses = 256;

  // Many parts travel together, with what lies between them, unless that is `spared`.
  static std::vector<Hull> joined(const Ranges& parts, const Ranges& spared) {
    const size_t widest_gap = parts.size() > 8 ? widest_gap_between_rows : 0;
    std::vector<Hull> all;
    for (const Hull& part : parts) {
      const Hull gap = {all.empty() ? 0 : all.back().end, part.begin};
      const bool joins = !all.empty() && gap.bytes() <= widest_gap && !spared.overlaps(gap);
      joins ? all.back().widen(part) : all.push_back(part);
    }
    return all;
  }

  static void relocate(char* staged, const Hull& piece, const std::vector<Relocation>& all,
                       CarefulReader& reader) {
    uintptr_t pointer = 0;
    char* const bytes = reinterpret_cast<char*>(&pointer);
    auto it = std::lower_bound(all.begin(), all.end(), Relocation{piece.begin - 7, 0});
    for (; it != all.end() && it->first < piece.end; ++it) {
      const Hull slot = {it->first, it->first + sizeof pointer};
      const Hull part = slot.within(piece);
      char* const cell = staged + (part.begin - piece.begin);
      if (piece.covers(slot)) std::memcpy(bytes, cell, sizeof pointer);
      if (!piece.covers(slot)) reader.copy(bytes, slot);
      pointer += it->second;
      std::memcpy(cell, bytes + (part.begin - slot.begin), part.bytes());
    }
  }

  // Its pages cost nothing until they are used.
  void add_twin(const Ranges& bytes) {
    if (!bytes.empty() && !twin_) twin_.reset(new char[room.bytes()]);
    twinned |= bytes;
  }

  template <size_t CellBytes>
  void store_changes(const Hull& piece, const char* after) const {
    char* before = in_twin(piece.begin);
    char* host = static_cast<char*>(as_pointer(piece.begin));
    if (std::memcmp(after, before, piece.bytes()) == 0) return;
    for (size_t at = 0, end = piece.bytes(); at < end; at += CellBytes) {
      if (std::memcmp(after + at, before + at, CellBytes) != 0)
        std::memcpy(host + at, after + at, CellBytes);
    }
    std::memcpy(before, after, piece.bytes());
  }

  void store(const Hull& part, const char* staged) const {
    twinned.split(part, [&](const Hull& it, bool has_twin) {
      const char* after = staged + (it.begin - part.begin);
      const size_t sizes = cell_sizes | it.begin | it.end;
      if (!has_twin) return static_cast<void>(std::memcpy(as_pointer(it.begin), after, it.bytes()));
      sizes % 8 == 0   ? store_changes<8>(it, after)
      : sizes % 4 == 0 ? store_changes<4>(it, after)
                       : store_changes<1>(it, after);
    });
  }

  std::unique_ptr<char[]> twin_;
  std::vector<std::shared_ptr<Witness>> witnesses_;
  std::vector<std::pair<Hull, Label>> writers_;  // The latest last, if copies are observed.
};

}  // namespace heddle_residence
