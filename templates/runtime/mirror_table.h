// The host memory that has a copy on the device, for one host thread.
//
// Whatever could hand data to another thread, start one or change the process's mappings first
// settles everything. So threads need no locks, and what is known of the process stays true for as
// long as anything is held.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <vector>

#include "audit.h"
#include "mappings.h"
#include "marks.h"
#include "mirror.h"
#include "other_threads.h"
#include "placement.h"

namespace heddle_residence {

class MirrorTable {
 public:
  MirrorTable() = default;
  MirrorTable(const MirrorTable&) = delete;
  MirrorTable& operator=(const MirrorTable&) = delete;

  bool empty() const { return mirrors_.empty(); }
  size_t held_bytes() const { return held_bytes_; }

  bool is_at_rest() const { return empty() && !courier.is_busy() && !marks.are_due(); }
  bool meets(const Hull& hull) const { return meets(first_after(hull.begin), hull); }

  // The one that stands for all of `hull`, if any.
  Mirror* find(const Hull& hull) const {
    const size_t at = first_after(hull.begin);
    return at < mirrors_.size() && mirrors_[at]->used.covers(hull) ? mirrors_[at].get() : nullptr;
  }

  template <typename Visit>
  void for_each_in(const Hull& hull, const Visit& visit) const {
    for (size_t at = first_after(hull.begin); meets(at, hull); ++at) visit(*mirrors_[at]);
  }

  // Calls visit(mirror, its part of `bytes`).
  template <typename Visit>
  void for_each_part(const Ranges& bytes, const Visit& visit) const {
    const Mirror* last = nullptr;
    for (const Hull& part : bytes) {
      for_each_in(part, [&](Mirror& it) {
        if (std::exchange(last, &it) != &it) visit(it, bytes.within(it.used));
      });
    }
  }

  // Whether an announcement needs any work.
  bool is_concerned(const Hull& hull, bool writes) {
    for (size_t at = first_after(hull.begin); meets(at, hull); ++at) {
      Mirror& it = *mirrors_[at];
      if ((writes ? it.current : it.newer).overlaps(hull)) return true;
      if (it.current.empty() && ++it.requests > most_idle_requests) return true;
    }
    return false;
  }

  void serve_host(const Hull& hull, bool writes, const char* place) {
    Ranges wanted;
    for_each_in(hull, [&](Mirror& it) {
      if ((writes ? it.current : it.newer).overlaps(hull)) wanted.add(widened(it, hull, writes));
    });
    fetch(wanted, place);
    if (writes) forget(wanted, place);
    // An empty mirror is kept a while, since the next call is likely to need it.
    drop_if(hull, [](const Mirror& it) {
      return it.current.empty() && it.requests > most_idle_requests;
    });
  }

  void release(const Hull& hull) {
    const Ranges bytes(hull);
    // Cell by cell, or row by row, the work on the ranges would grow with their square.
    Mirror* around = find(hull);
    if (around != nullptr && around->current.size() > most_released_parts &&
        ++around->requests > most_idle_requests) {
      settle(Ranges(around->used) - bytes, "many small releases");
    }
    forget(bytes, nullptr);
    for_each_in(hull, [&](Mirror& it) { it.vouched -= bytes; });
    trim(hull);
  }

  // Makes the host's copy the only one.
  void settle(const Ranges& bytes, const char* place) {
    if (!meets(bytes.hull())) return;
    fetch(bytes, place);
    forget(bytes, place);
    for (const Hull& it : bytes) trim(it);
  }

  void settle_all(const char* place) {
    if (!empty()) {
      settle(Ranges(all_memory), place);
      settled_at = place;
    }
    finish();
  }

  void settle_unvouched(const char* place) {
    if (!std::exchange(has_unvouched, false)) return;
    Ranges bytes;
    for (const auto& it : mirrors_) {
      for (const Hull& part : it->current - it->vouched) bytes.add(part);
    }
    settle(bytes, place);
  }

  void fetch(const Ranges& bytes, const char* place) {
    using Clock = std::chrono::steady_clock;
    const auto start = is_observed() ? Clock::now() : Clock::time_point();
    std::vector<Copy> copies;
    std::vector<std::pair<const Mirror*, Ranges>> audited;
    size_t total = 0;
    for_each_part(bytes, [&](Mirror& it, const Ranges& part) {
      const Ranges wanted = part & it.newer;
      audit::mend(it, wanted);
      for (const Hull& transfer : it.download(courier, wanted)) {
        total += transfer.bytes();
        if (is_observed())
          copies.push_back({it.last_writer(transfer), place, transfer.bytes(), false});
      }
      if (audit::is_on && !wanted.empty()) audited.emplace_back(&it, wanted);
    });
    if (total == 0) return;
    lost_bytes += total;
    ++fetches_;
    if ((fetches_ & (fetches_ - 1)) == 0) marks.start_reading(courier);
    courier.wait();
    for (const auto& [it, wanted] : audited) watch(*it, wanted);
    for (Copy& it : copies) {
      const std::chrono::duration<double, std::milli> time = Clock::now() - start;
      it.ms = time.count() * static_cast<double>(it.bytes) / static_cast<double>(total);
      report(it);
    }
  }

  void forget(const Ranges& bytes, const char* place) {
    for_each_part(bytes, [&](Mirror& it, const Ranges& part) {
      audit::forget(part);
      lost_bytes += (part & it.current).bytes();
      it.forget(part);
      if (place != nullptr) it.dropped_at = place;
    });
  }

  // Another thread may write between an array's cells.
  void watch(const Mirror& mirror, const Ranges& bytes) {
    if (audit::is_on && !(bytes & mirror.vouched).empty() && is_alone())
      audit::watch(bytes & mirror.vouched);
  }

  // Waits for the kernels.
  void finish() {
    marks.start_reading(courier);
    courier.wait();
  }

  // Comes before a call's first use of the table.
  void begin_call() {
    ++now_;
    if (!empty()) return;
    mappings_.reset();
    statics_.reset();
    is_alone_.reset();
  }

  // With nothing held, the program may have changed to another device, or have reset this one.
  void check_device() {
    if (device_ < 0) return;
    if (identity_of(courier.landmark()) == identity_ && current_device() == device_) return;
    free_memory();
    pool = {};
    courier = {};
    marks = {};
    device_ = -1;
  }

  // Comes before any allocation.
  void attach_to_device() {
    if (device_ >= 0) return;
    device_ = current_device();
    identity_ = identity_of(courier.landmark());
  }

  // Nothing is held.
  void free_memory() {
    if (device_ < 0 || identity_of(courier.landmark()) != identity_) return;
    marks.give_back(pool);
    pool.free_idle();
    courier.free_memory();
    device_ = -1;
  }

  // Spares the mirror from eviction during this call.
  void use(Mirror& mirror) const {
    mirror.last_use = now_;
    mirror.requests = mirror.served_reads = mirror.served_writes = 0;
  }

  // Makes one mirror stand for all of `hull`, unless the card has no room. Others may move.
  bool cover(const Hull& hull, bool snug) {
    Hull all = hull;
    Mirror* largest = nullptr;
    for_each_in(hull, [&](Mirror& it) {
      use(it);
      all.widen(it.used);
      if (largest == nullptr || it.used.bytes() > largest->used.bytes()) largest = &it;
    });
    if (largest != nullptr && largest->used.covers(all)) return true;
    if (const size_t after = first_after(hull.begin); largest == nullptr && after > 0) {
      // It is likely to be the next row of an array that grows.
      Mirror& before = *mirrors_[after - 1];
      if (before.has_grown && before.room.covers(hull)) all.widen((largest = &before)->used);
    }
    std::unique_ptr<Mirror> fresh;
    if (largest == nullptr || !largest->room.covers(all)) {
      fresh = new_mirror(all, largest, snug);
      if (!fresh) return false;
    }
    Mirror& kept = fresh ? *fresh : *largest;
    drop_if(all, [&](Mirror& it) {
      if (&it != &kept) kept.absorb(courier, it);
      return &it != &kept;
    });
    held_bytes_ += all.bytes() - (fresh ? 0 : kept.used.bytes());
    kept.used = all;
    use(kept);
    if (fresh) mirrors_.insert(position(first_after(all.begin)), std::move(fresh));
    return true;
  }

  // Evicts what this call does not use, until there is room. Of no bytes if there never is.
  Buffer take_buffer(size_t bytes, bool snug = false) {
    for (;;) {
      const Buffer buffer = pool.take(bytes, snug);
      if (buffer.bytes > 0 || !evict(bytes)) return buffer;
    }
  }

  // Settles about so many bytes, of those that were used longest ago. Says whether there were any.
  bool evict(size_t bytes) {
    std::vector<const Mirror*> unused;
    for (const auto& it : mirrors_) {
      if (it->last_use != now_) unused.push_back(it.get());
    }
    std::stable_sort(unused.begin(), unused.end(),
                     [](const Mirror* a, const Mirror* b) { return a->last_use < b->last_use; });
    Ranges victims;
    size_t freed = 0;
    for (auto it = unused.begin(); it != unused.end() && freed < bytes; ++it) {
      victims.add((*it)->used);
      freed += (*it)->buffer.bytes;
    }
    settle(victims, full_card);
    return freed > 0;
  }

  bool knows_mappings() const { return mappings_.has_value(); }
  const Mappings& mappings() {
    return mappings_ ? *mappings_ : mappings_.emplace(current_mappings());
  }
  const Ranges& statics() { return statics_ ? *statics_ : statics_.emplace(static_storage()); }
  bool is_alone() { return is_alone_ ? *is_alone_ : is_alone_.emplace(!has_other_threads()); }

  static constexpr const char* full_card = "a full card";

  BufferPool pool;
  Courier courier;
  Marks marks;
  size_t lost_bytes = 0;             // Fetched or forgotten, so far.
  bool has_unvouched = false;        // If not, all that is current is vouched for.
  const char* settled_at = nullptr;  // Where everything was last given up.

 private:
  static constexpr unsigned exact_requests = 8, most_idle_requests = 64;
  static constexpr size_t most_released_parts = 2048;

  static int current_device() {
    int device = 0;
    static_cast<void>(cudaGetDevice(&device));
    return device;
  }

  size_t first_after(uintptr_t address) const {
    return std::partition_point(mirrors_.begin(), mirrors_.end(),
                                [&](const auto& it) { return it->used.end <= address; }) -
           mirrors_.begin();
  }

  std::vector<std::unique_ptr<Mirror>>::const_iterator position(size_t at) const {
    return mirrors_.begin() + static_cast<ptrdiff_t>(at);
  }

  bool meets(size_t at, const Hull& hull) const {
    return at < mirrors_.size() && mirrors_[at]->used.overlaps(hull);
  }

  // A probe moves only its own bytes, and a loop over the cells soon moves them all.
  static Hull widened(Mirror& mirror, const Hull& hull, bool writes) {
    const Hull part = hull.within(mirror.used);
    ++mirror.requests;
    const unsigned served = ++(writes ? mirror.served_writes : mirror.served_reads);
    if (served <= exact_requests) return part;
    const size_t reach = size_t{16} << 2 * std::min(served - exact_requests, 20U);
    return mirror.used.within({(part.begin - std::min<size_t>(part.begin, reach)) / 64 * 64,
                               (part.end + reach + 63) / 64 * 64});
  }

  template <typename Test>
  void drop_if(const Hull& hull, const Test& test) {
    size_t kept = first_after(hull.begin);
    size_t at = kept;
    for (; meets(at, hull); ++at) {
      if (test(*mirrors_[at])) {
        held_bytes_ -= mirrors_[at]->used.bytes();
        pool.give_back(mirrors_[at]->buffer);
      } else {
        std::swap(mirrors_[kept++], mirrors_[at]);
      }
    }
    mirrors_.erase(position(kept), position(at));
  }

  // Mirrors no longer stand for what they have lost at their ends.
  void trim(const Hull& hull) {
    drop_if(hull, [&](Mirror& it) {
      if (it.current.empty()) return true;
      held_bytes_ -= it.used.bytes();
      it.used = it.current.hull();
      it.used.widen(it.vouched.hull());
      held_bytes_ += it.used.bytes();
      return false;
    });
  }

  // One that replaces `old` gets room to grow on the same side, so that growth takes linear time.
  std::unique_ptr<Mirror> new_mirror(const Hull& hull, const Mirror* old, bool snug) {
    attach_to_device();
    Hull room = hull;
    if (old != nullptr && !snug) {
      const size_t slack = old->used.bytes() / (old->has_grown ? 1 : 8);
      if (hull.begin < old->used.begin) room.begin -= std::min<size_t>(slack, hull.begin);
      if (hull.end > old->used.end) room.end += slack;
    }
    const auto aligned = [](Hull it) { return Hull{it.begin - it.begin % kept_alignment, it.end}; };
    Buffer buffer = room.bytes() > hull.bytes() ? pool.take(aligned(room).bytes()) : Buffer();
    if (buffer.bytes == 0) buffer = take_buffer(aligned(room = hull).bytes(), snug);
    if (buffer.bytes == 0) return nullptr;
    auto mirror = std::make_unique<Mirror>(hull, buffer, aligned(room).begin);
    mirror->has_grown = old != nullptr;
    return mirror;
  }

  std::vector<std::unique_ptr<Mirror>> mirrors_;  // In the order of their addresses.
  size_t held_bytes_ = 0;
  uint64_t now_ = 0;  // Counts calls.
  uint64_t fetches_ = 0;
  int device_ = -1;
  uint64_t identity_ = 0;
  std::optional<Mappings> mappings_;
  std::optional<Ranges> statics_;
  std::optional<bool> is_alone_;
};

}  // namespace heddle_residence
