// A device buffer that stands for a range of host memory during one call.
#pragma once

#include <vector>

#include "rows.h"

namespace heddle_runtime {

class DeviceCopy {
 public:
  // `arrays` are those that lie in `range`.
  DeviceCopy(const Hull& range, std::vector<Array*> arrays)
      : range_(range), arrays_(std::move(arrays)) {
    for (const Array* array : arrays_) has_rows_ |= array->is_row;
    allocate();
  }

  void fill(const std::vector<Relocation>& relocations, CarefulReader& reader) {
    if (range_.empty()) return;
    const bool is_plain = std::all_of(arrays_.begin(), arrays_.end(), [](const Array* array) {
      return !array->is_row && !array->holds_pointers && is_all_certain(*array) &&
             std::all_of(array->views.begin(), array->views.end(),
                         [](const View& view) { return view.written.empty(); });
    });
    if (!is_plain) {
      snapshot_.resize(range_.bytes());
      has_rows_ ? read_each_array(reader) : read_range(reader);
      relocate(relocations);
    }
    require(cudaMemcpy(as_pointer(range_.begin + to_device_),
                       is_plain ? as_pointer(range_.begin) : snapshot_.data(), range_.bytes(),
                       cudaMemcpyHostToDevice),
            "the copy to the device");
    copied_bytes_ = range_.bytes();
    trace("copies " + std::to_string(range_.bytes()) + " bytes to the device");
  }

  // Stores only the cells that the device changed. The others may be read-only, another thread's,
  // or no cells at all.
  void copy_back_and_free() {
    if (has_rows_) return copy_rows_back_and_free();
    for (const Array* array : arrays_) {
      for (const View& view : array->views) {
        const Hull written = view.written.within(range_);
        if (written.empty()) continue;
        const size_t changed = copy_back(written, view.type.bytes);
        copied_bytes_ += written.bytes();
        trace("copies " + std::to_string(written.bytes()) + " bytes back, of which " +
              std::to_string(changed) + " are in cells that changed");
      }
    }
    require(cudaFree(allocation_), "cudaFree");
  }

  size_t copied_bytes() const { return copied_bytes_; }

 private:
  // What cudaMalloc guarantees. Keeping addresses modulo this keeps every alignment of use.
  static constexpr uintptr_t kept_alignment = 256;
  static constexpr size_t piece_bytes = size_t{1} << 22;

  void allocate() {
    const size_t shift = range_.begin % kept_alignment;
    require(cudaMalloc(&allocation_, std::max<size_t>(shift + range_.bytes(), 1)), "cudaMalloc");
    void* copy = static_cast<char*>(allocation_) + shift;
#ifdef HEDDLE_EMULATOR
    heddle_emulator::narrow_allocation(copy, range_.bytes());
#endif
    to_device_ = as_address(copy) - range_.begin;
    for (Array* array : arrays_) array->to_device = to_device_;
  }

  char* in_snapshot(uintptr_t address) { return snapshot_.data() + (address - range_.begin); }

  static bool is_all_certain(const Array& array) {
    return !array.has_holes &&
           array.possible.within(array.certain).bytes() == array.possible.bytes();
  }

  // What lies between rows is not read.
  void read_each_array(CarefulReader& reader) {
    for (const Array* array : arrays_) {
      const Hull hull = array->whole();
      if (is_all_certain(*array)) {
        std::memcpy(in_snapshot(hull.begin), as_pointer(hull.begin), hull.bytes());
      } else {
        reader.copy(in_snapshot(hull.begin), hull);
      }
    }
  }

  void relocate(const std::vector<Relocation>& all) {
    auto it = std::lower_bound(all.begin(), all.end(), Relocation{range_.begin, 0});
    for (uintptr_t pointer = 0; it != all.end() && it->first + sizeof pointer <= range_.end; ++it) {
      std::memcpy(&pointer, in_snapshot(it->first), sizeof pointer);
      pointer += it->second;
      std::memcpy(in_snapshot(it->first), &pointer, sizeof pointer);
    }
  }

  void read_range(CarefulReader& reader) {
    std::vector<Hull> certain;
    for (const Array* array : arrays_) {
      if (!array->certain.empty() && !array->has_holes) certain.push_back(array->certain);
    }
    std::sort(certain.begin(), certain.end(),
              [](const Hull& a, const Hull& b) { return a.begin < b.begin; });
    uintptr_t done = range_.begin;
    for (const Hull& hull : certain) {
      reader.copy(in_snapshot(done), {done, hull.begin});
      done = std::max(done, hull.begin);
      if (done < hull.end) std::memcpy(in_snapshot(done), as_pointer(done), hull.end - done);
      done = std::max(done, hull.end);
    }
    reader.copy(in_snapshot(done), {done, range_.end});
  }

  template <size_t CellBytes>
  size_t store_changes(const Hull& piece, const char* after) {
    const char* before = in_snapshot(piece.begin);
    char* host = static_cast<char*>(as_pointer(piece.begin));
    size_t changed = 0;
    for (size_t at = 0, end = piece.bytes(); at < end; at += CellBytes) {
      if (std::memcmp(after + at, before + at, CellBytes) == 0) continue;
      std::memcpy(host + at, after + at, CellBytes);
      changed += CellBytes;
    }
    return changed;
  }

  size_t store_changes(const Hull& piece, const char* after, size_t sizes) {
    return sizes % 8 == 0   ? store_changes<8>(piece, after)
           : sizes % 4 == 0 ? store_changes<4>(piece, after)
                            : store_changes<1>(piece, after);
  }

  // Rows are many, so they come in one transfer.
  void copy_rows_back_and_free() {
    Hull all;
    for (const Array* array : arrays_) {
      for (const View& view : array->views) all.widen(view.written.within(range_));
    }
    std::vector<char> after(all.bytes());
    if (!all.empty()) {
      require(cudaMemcpy(after.data(), as_pointer(all.begin + to_device_), all.bytes(),
                         cudaMemcpyDeviceToHost),
              "the copy from the device");
      copied_bytes_ += all.bytes();
      trace("copies " + std::to_string(all.bytes()) + " bytes of rows back");
    }
    for (const Array* array : arrays_) {
      for (const View& view : array->views) {
        const Hull it = view.written.within(range_);
        if (!it.empty())
          store_changes(it, &after[it.begin - all.begin], view.type.bytes | it.begin | it.end);
      }
    }
    require(cudaFree(allocation_), "cudaFree");
  }

  size_t copy_back(const Hull& written, size_t cell_bytes) {
    std::vector<char> after(std::min(written.bytes(), piece_bytes));
    const size_t sizes = cell_bytes | written.begin | written.end;
    size_t changed = 0;
    for (uintptr_t at = written.begin; at < written.end; at += piece_bytes) {
      const Hull piece = written.within({at, at + piece_bytes});
      require(cudaMemcpy(after.data(), as_pointer(at + to_device_), piece.bytes(),
                         cudaMemcpyDeviceToHost),
              "the copy from the device");
      changed += store_changes(piece, after.data(), sizes);
    }
    return changed;
  }

  Hull range_;
  std::vector<Array*> arrays_;
  bool has_rows_ = false;
  void* allocation_ = nullptr;
  uintptr_t to_device_ = 0;
  size_t copied_bytes_ = 0;
  std::vector<char> snapshot_;  // What the device was given.
};

}  // namespace heddle_runtime
