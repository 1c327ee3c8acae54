// Results that depend on peeked cells, kept for as long as those are unchanged.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <vector>

#include "call_hulls.h"

namespace heddle_runtime {

// Tells whether some host bytes are still as they were. Those that stay on the device have a
// witness. The others are compared with a copy.
class Evidence {
 public:
  Evidence(const Hull& hull, bool stays, CarefulReader& reader) : hull_(hull) {
    Mirror* mirror = stays ? mirror_at(hull.begin) : nullptr;
    if (mirror != nullptr && mirror->current.covers(hull)) {
      witness_ = mirror->witness(hull);
    } else {
      copy_ = read(reader);
    }
  }

  bool holds(CarefulReader& reader) const {
    return witness_ ? witness_->holds : read(reader) == copy_;
  }

  size_t bytes() const { return copy_.size(); }

 private:
  std::vector<char> read(CarefulReader& reader) const {
    host_reads(hull_, peek_place);
    std::vector<char> bytes(hull_.bytes());
    reader.copy(bytes.data(), hull_);
    return bytes;
  }

  Hull hull_;
  std::shared_ptr<const Witness> witness_;
  std::vector<char> copy_;
};

// The hulls of one entry's costly calls, by the arguments that decide them.
class RememberedHulls {
 public:
  using Key = std::vector<uint64_t>;

  // A footprint that reports fewer cells is as quick as a look here.
  static constexpr size_t least_reports = 128;

  std::shared_ptr<CallHulls> find(const uint64_t* key, size_t words, CarefulReader& reader) {
    const auto found = std::find_if(all_.begin(), all_.end(), [&](const Memory& it) {
      return std::equal(it.key.begin(), it.key.end(), key, key + words);
    });
    if (found == all_.end()) return nullptr;
    const auto holds = [&](const Evidence& it) { return it.holds(reader); };
    if (std::all_of(found->evidence.begin(), found->evidence.end(), holds)) return found->hulls;
    size_ -= found->size;
    all_.erase(found);
    return nullptr;
  }

  // Before the call's kernels or its original code. `are_held` if its arrays have been copied in.
  void add(Key key, const std::shared_ptr<CallHulls>& hulls, bool are_held, CarefulReader& reader) {
    if (hulls->is_cut || hulls->obstacle != nullptr) return;
    Memory memory = {std::move(key), hulls, {}, hulls->all.size() * sizeof(Array)};
    for (Array* array : hulls->all) {
      if (array->place(reader) != Place::Host) return;
      array->drop_windows();
      for (const View& view : array->views) {
        if (view.peeked.empty()) continue;
        const bool stays = are_held && array->stays;
        if (!stays && memory.size + view.peeked.bytes() > most_bytes) return;
        memory.size += memory.evidence.emplace_back(view.peeked, stays, reader).bytes();
      }
    }
    while (!all_.empty() && (all_.size() >= most_calls || size_ + memory.size > most_bytes)) {
      size_ -= all_.front().size;
      all_.erase(all_.begin());
    }
    size_ += memory.size;
    all_.push_back(std::move(memory));
  }

 private:
  static constexpr size_t most_calls = 128, most_bytes = size_t{64} << 20;

  struct Memory {
    Key key;
    std::shared_ptr<CallHulls> hulls;
    std::vector<Evidence> evidence;
    size_t size;
  };

  std::vector<Memory> all_;
  size_t size_ = 0;
};

// Some integers, and their extremes.
struct Scan {
  Hull hull;
  size_t cell_bytes;
  bool is_signed;
  Extremes extremes = {INT64_MAX, INT64_MIN};
  std::shared_ptr<const Witness> witness = nullptr;

  void add(const void* cells, size_t bytes) {
    if (cell_bytes == 1) is_signed ? add<int8_t>(cells, bytes) : add<uint8_t>(cells, bytes);
    if (cell_bytes == 2) is_signed ? add<int16_t>(cells, bytes) : add<uint16_t>(cells, bytes);
    if (cell_bytes == 4) is_signed ? add<int32_t>(cells, bytes) : add<uint32_t>(cells, bytes);
    if (cell_bytes == 8) add<int64_t>(cells, bytes);
  }

  template <typename T>
  void add(const void* cells, size_t bytes) {
    T low = 0;
    std::memcpy(&low, cells, sizeof low);
    T high = low;
    for (size_t at = 0; at < bytes; at += sizeof(T)) {
      T value = 0;
      std::memcpy(&value, static_cast<const char*>(cells) + at, sizeof value);
      low = value < low ? value : low;
      high = value > high ? value : high;
    }
    extremes = {std::min<int64_t>(extremes.least, low), std::max<int64_t>(extremes.greatest, high)};
  }
};

class RememberedScans {
 public:
  // The cells exist.
  Extremes extremes_of(Scan scan, Place place) {
    const auto same = std::find_if(all_.begin(), all_.end(), [&](const Scan& it) {
      return it.hull.covers(scan.hull) && scan.hull.covers(it.hull) &&
             it.cell_bytes == scan.cell_bytes && it.is_signed == scan.is_signed &&
             (!it.witness || it.witness->holds);
    });
    if (same != all_.end()) return same->extremes;
    if (place == Place::Host) {
      host_reads(scan.hull, peek_place);
      scan.add(as_pointer(scan.hull.begin), scan.hull.bytes());
    } else {
      std::vector<char> cells(scan.hull.bytes());
      require(
          cudaMemcpy(cells.data(), as_pointer(scan.hull.begin), cells.size(), cudaMemcpyDefault),
          "a read of device memory");
      report_own_read(cells.size());
      scan.add(cells.data(), cells.size());
    }
    if (place != Place::Host || scan.hull.bytes() < least_bytes) return scan.extremes;
    if (all_.size() >= most_scans) all_.erase(all_.begin());
    return all_.emplace_back(std::move(scan)).extremes;
  }

  // This call's arrays have been copied in.
  void find_witnesses() {
    for (Scan& it : all_) {
      Mirror* mirror = it.witness ? nullptr : mirror_at(it.hull.begin);
      if (mirror != nullptr && mirror->current.covers(it.hull))
        it.witness = mirror->witness(it.hull);
    }
  }

  // Those with no witness are good only until their call ends.
  void end_call() {
    const auto is_void = [](const Scan& it) { return !it.witness || !it.witness->holds; };
    all_.erase(std::remove_if(all_.begin(), all_.end(), is_void), all_.end());
  }

 private:
  static constexpr size_t least_bytes = 1024, most_scans = 64;

  std::vector<Scan> all_;
};

}  // namespace heddle_runtime
