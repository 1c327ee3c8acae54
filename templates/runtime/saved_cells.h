// Managed memory as it was before a call, for where a check fails and the host must start again.
#pragma once

#include <utility>
#include <vector>

#include "reported_array.h"

namespace heddle_runtime {

class SavedCells {
 public:
  SavedCells() = default;
  SavedCells(const SavedCells&) = delete;
  SavedCells& operator=(const SavedCells&) = delete;
  ~SavedCells() {
    for (const auto& [hull, copy] : copies_) static_cast<void>(cudaFree(copy));
  }

  // Cells that are only possible may lie outside the array's allocation.
  void save(const Array& array) {
    const uintptr_t inside = array.certain.empty() ? array.base : array.certain.begin;
    const Hull allocation = allocation_around({inside, inside});
    for (const View& view : array.views) {
      const Hull hull = allocation.empty() ? view.written : view.written.within(allocation);
      if (hull.empty()) continue;
      void* copy = nullptr;
      require(cudaMalloc(&copy, hull.bytes()), "cudaMalloc");
      copies_.emplace_back(hull, copy);
      require(cudaMemcpy(copy, as_pointer(hull.begin), hull.bytes(), cudaMemcpyDefault),
              "the copy of managed memory");
    }
  }

  void restore() const {
    for (const auto& [hull, copy] : copies_) {
      require(cudaMemcpy(as_pointer(hull.begin), copy, hull.bytes(), cudaMemcpyDefault),
              "the copy back to managed memory");
    }
    require(cudaStreamSynchronize(nullptr), "the copy back to managed memory");
  }

 private:
  std::vector<std::pair<Hull, void*>> copies_;
};

}  // namespace heddle_runtime
