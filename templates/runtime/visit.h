// What one call needs of the table of mirrors: which bytes go to the device before its kernels,
// which are newer there afterwards, and which cannot stay.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "host_code.h"
#include "rows.h"

namespace heddle_runtime {

// The host does not announce its uses of smaller variables.
constexpr size_t least_resident_bytes = 64;

// What running a call on the device would move.
struct Moves {
  struct Part {
    size_t bytes, transfers;
  };
  Part once;       // Up now, or down some time.
  Part each_call;  // Those that cannot stay.
  bool waits;
  bool reads_mappings;
};

class Visit {
 public:
  // `arrays` have cells, in host memory. Unless `may_keep`, none stays after the call.
  Visit(MirrorTable& table, std::vector<Array*> arrays, bool may_keep, const Label& label,
        const char* place)
      : table_(table), arrays_(std::move(arrays)), label_(label), place_(place) {
    std::sort(arrays_.begin(), arrays_.end(),
              [](const Array* a, const Array* b) { return a->whole().begin < b->whole().begin; });
    for (Array* array : arrays_) {
      array->stays = may_keep && can_stay(*array);
      array->is_ready = array->stays && is_ready(*array);
      if (!array->is_ready) plan(*array);
    }
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

  Moves moves() const {
    Ranges up = needed_ - overwritten_ - fleeting_;
    Ranges down = written_ - fleeting_;
    table_.for_each_in(needed_.hull(), [&](const Mirror& it) {
      up -= it.current;
      down -= it.newer;
    });
    const Ranges fleeting_up = fleeting_ - overwritten_, fleeting_down = fleeting_ & written_;
    constexpr size_t most_transfers = 16;  // Any more are rows, which travel together.
    return {
        {up.bytes() + down.bytes(), std::min(up.size(), most_transfers)},
        {fleeting_up.bytes() + fleeting_down.bytes(), std::min(fleeting_up.size(), most_transfers)},
        !fleeting_down.empty(),
        !staying_.empty() && !table_.knows_mappings()};
  }

  size_t bytes() const {
    size_t sum = 0;
    for (const Array* array : arrays_) sum += array->whole().bytes();
    return sum;
  }

  // Gives each array its place on the device. False if the card has no room.
  bool copy_in(const Rows& rows) {
    if (!staying_.empty()) fleeting_ |= staying_ & table_.mappings().shared;
    for (Array* array : arrays_) {
      if (array->is_ready && fleeting_.overlaps(array->whole())) plan(*array);
    }
    table_.settle(fleeting_, place_);
    if (!needed_.empty() && !find_room(false)) {
      // Joining mirrors needs room for the old and the new.
      table_.settle_all(MirrorTable::full_card);
      table_.pool.free_idle();
      for (Array* array : arrays_) plan(*array);
      if (!find_room(true)) return false;
    }
    for (Array* array : arrays_) {
      Mirror& mirror = *table_.find(array->whole());
      table_.use(mirror);
      array->to_device = mirror.to_device;
      audit::check(array->whole(), array->name);
    }
    const std::vector<Relocation> relocations = rows.relocations();
    table_.for_each_part(needed_, [&](Mirror& mirror, const Ranges& needed) {
      upload(mirror, needed, relocations);
    });
    return true;
  }

  // Whether the call can be undone, though it may write over bytes that only the device has.
  bool can_undo() const { return is_saved_ || only_on_device().empty(); }

  void save() {
    is_saved_ = true;
    const Ranges bytes = only_on_device();
    table_.for_each_part(bytes, [&](const Mirror& mirror, const Ranges& part) {
      const Buffer buffer = table_.pool.take(part.hull().bytes());
      if (buffer.bytes == 0) return table_.fetch(part, MirrorTable::full_card);
      table_.courier.copy_on_device(buffer.address, part.hull().begin + mirror.to_device,
                                    part.hull().bytes());
      saved_.emplace_back(part.hull(), buffer);
    });
  }

  // On the emulator, kernels may reach only this call's hulls.
  void confine(bool is_launching) const {
    if (!audit::is_on) return;
    Ranges all;
    for (const Hull& group : groups()) all.add(group);
    table_.for_each_part(all, [&](const Mirror& mirror, const Ranges& part) {
      audit::confine(mirror, is_launching ? part : Ranges());
    });
  }

  // The kernels are under way.
  void commit() {
    drop_saved();
    table_.for_each_part(written_, [&](Mirror& mirror, const Ranges& written) {
      const Ranges overwritten = overwritten_.within(mirror.used);
      mirror.current |= overwritten;
      mirror.newer |= written;
      table_.watch(mirror, overwritten);
    });
    for (const Array* array : arrays_) {
      for (const View& view : array->views) {
        if (view.written.empty()) continue;
        Mirror& mirror = *table_.find(view.written);
        mirror.note_change(view.written);
        mirror.cell_sizes |= view.type.bytes | view.written.begin;
        if (audit::is_on || is_observed()) mirror.note_writer(view.written, label_of(*array));
        if (audit::is_on) audit::spoil(mirror, Ranges(view.written) - fleeting_);
      }
    }
    table_.settle(fleeting_, place_);
  }

  // Leaves the data as it was before the launch.
  void undo() {
    for (const auto& [hull, buffer] : saved_) {
      table_.courier.copy_on_device(hull.begin + table_.find(hull)->to_device, buffer.address,
                                    hull.bytes());
    }
    drop_saved();
    table_.forget(all_written() - only_on_device(), place_);
  }

 private:
  // For less, a twin is cheaper than asking the system whether one is needed.
  static constexpr size_t least_direct_bytes = size_t{256} << 10;

  Label label_of(const Array& array) const { return {label_.function, label_.entry, array.name}; }

  // The device's copy of a table of pointers is relocated, and serves no other call.
  bool can_stay(const Array& array) const {
    const Hull whole = array.whole();
    if (array.holds_pointers) return false;
    if (whole.bytes() < least_resident_bytes) {
      const Mirror* mirror = table_.find(whole);
      if (mirror == nullptr || !mirror->newer.covers(whole) || !mirror->vouched.covers(whole))
        return false;
    }
    return heddle_host::may_stay(whole);
  }

  // A small global may have a wide hull of possible cells. These bytes then hold all of it.
  Hull small_variable_in(const Array& array) const {
    if (array.certain.bytes() >= least_resident_bytes || array.possible.empty()) return {};
    const uintptr_t inside = array.certain.empty() ? array.base : array.certain.begin;
    const Hull cell = {inside, inside + 1};
    const Mirror* mirror = table_.find(cell);
    if ((mirror != nullptr && mirror->vouched.covers(cell)) || !table_.statics().covers(cell))
      return {};
    return array.whole().within({inside - least_resident_bytes, inside + least_resident_bytes});
  }

  static Hull vouched_for(const Array& array) {
    return array.has_holes || array.certain.bytes() < least_resident_bytes ? Hull() : array.certain;
  }

  // Whether the call changes nothing in the table for it, as in most steps of a time loop.
  bool is_ready(const Array& array) const {
    const Mirror* mirror = table_.find(array.whole());
    return mirror != nullptr && mirror->current.covers(array.whole()) &&
           mirror->vouched.covers(vouched_for(array)) && small_variable_in(array).empty() &&
           std::all_of(array.views.begin(), array.views.end(),
                       [&](const View& it) { return mirror->newer.covers(it.written); });
  }

  void plan(Array& array) {
    const Hull whole = array.whole();
    array.is_ready = false;
    needed_.add(whole);
    if (!array.has_holes) exist_.add(array.certain);
    if (array.holds_pointers) pointers_.add(whole);
    for (const View& view : array.views) written_.add(view.written);
    if (!array.overwritten.empty()) overwritten_ |= unread(array);
    if (array.stays) {
      staying_.add(whole);
      vouched_.add(vouched_for(array));
    }
    fleeting_.add(array.stays ? small_variable_in(array) : whole);
  }

  // What it overwrites, and no other name reads first.
  Ranges unread(const Array& array) const {
    if (array.has_aliases || array.holds_pointers) return {};
    Ranges bytes = array.overwritten;
    for (const Array* other : arrays_) {
      if (other != &array && bytes.overlaps(other->whole())) bytes -= Ranges(other->whole());
    }
    return bytes;
  }

  // Overlapping hulls share a mirror, as do rows that lie close together.
  std::vector<Hull> groups() const {
    std::vector<Hull> all;
    bool has_rows = false;
    for (const Array* array : arrays_) {
      const Hull hull = array->whole();
      const size_t gap = has_rows || array->is_row ? widest_gap_between_rows : 0;
      const bool joins = !all.empty() && hull.begin < all.back().end + gap;
      joins ? all.back().widen(hull) : all.push_back(hull);
      has_rows = array->is_row || (joins && has_rows);
    }
    return all;
  }

  bool find_room(bool snug) {
    const std::vector<Hull> all = groups();
    for (const Hull& group : all) table_.for_each_in(group, [&](Mirror& it) { table_.use(it); });
    return std::all_of(all.begin(), all.end(),
                       [&](const Hull& group) { return table_.cover(group, snug); });
  }

  // Of `bytes`, those that a download may store even if the device has left them alone.
  Ranges directly_stored(const Mirror& mirror, const Ranges& bytes) {
    Ranges direct = bytes & mirror.vouched;
    if (const Ranges certain = bytes & exist_; certain.bytes() >= least_direct_bytes)
      direct |= certain;
    if (direct.empty() || !table_.is_alone() || heddle_host::has_ranks()) return {};
    return direct - table_.mappings().unwritable - table_.mappings().shared;
  }

  void upload(Mirror& mirror, const Ranges& needed, const std::vector<Relocation>& relocations) {
    mirror.vouched |= (vouched_ & needed) - fleeting_;
    table_.has_unvouched = table_.has_unvouched || !(needed - mirror.vouched - fleeting_).empty();
    const Ranges written = (written_ & needed) - overwritten_ - mirror.newer;
    Ranges needs_twin = written - directly_stored(mirror, written);
    needs_twin |= pointers_ & needed;
    // A twin must have what the device was given, which the host may since have changed.
    table_.forget((needs_twin & mirror.current) - mirror.twinned, nullptr);
    const Ranges missing = needed - overwritten_ - mirror.current;
    const char* cause = mirror.dropped_at != nullptr ? mirror.dropped_at : table_.settled_at;
    audit::check_arrays(missing & mirror.vouched);
    for (const Hull& it : mirror.upload(table_.courier, missing, exist_, needs_twin, relocations)) {
      if (!is_observed()) continue;
      const auto array = std::find_if(arrays_.begin(), arrays_.end(), [&](const Array* each) {
        return each->whole().overlaps(it);
      });
      report({label_of(**array), cause, it.bytes(), true});
    }
    table_.watch(mirror, missing);
  }

  Ranges all_written() const {
    Ranges bytes;
    for (const Array* array : arrays_) {
      for (const View& view : array->views) bytes.add(view.written);
    }
    return bytes;
  }

  Ranges only_on_device() const {
    Ranges bytes;
    table_.for_each_part(all_written(), [&](const Mirror& mirror, const Ranges& part) {
      for (const Hull& it : part& mirror.newer) bytes.add(it);
    });
    return bytes;
  }

  void drop_saved() {
    for (const auto& [hull, buffer] : std::exchange(saved_, {})) table_.pool.give_back(buffer);
  }

  MirrorTable& table_;
  std::vector<Array*> arrays_;  // By where they begin.
  Label label_;
  const char* place_;

  // Of the arrays that are not ready.
  Ranges needed_, exist_, written_, overwritten_, pointers_, staying_, vouched_;
  Ranges fleeting_;  // The host's bytes count before the call, and get the results after it.

  std::vector<std::pair<Hull, Buffer>> saved_;
  bool is_saved_ = false;
};

}  // namespace heddle_runtime
