// Runs a region of a host program on the device: copies its arrays in, launches, copies them back.
//
// A footprint function first reports the cells that the region touches. An array is known by the
// value of its base pointer, and its hull runs from the first byte reported to the last.
// Every generated file includes this one, so it includes next to nothing.
#pragma once

#include <cuda_runtime.h>
#include <stddef.h>
#include <stdint.h>

namespace heddle_runtime {

// Gives a function its entry in the statistics, even if it is never called.
class Registration {
 public:
  explicit Registration(const char* function);
};

enum class Access : uint8_t { Read, Write, Peek };

// One call of a region, on one host thread.
class Region {
 public:
  explicit Region(const char* function);
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;
  ~Region();

  // Returns 1 when the device has done the work, and 0 when the caller must, because the hulls
  // cannot be known beforehand. `launch` returns a cudaError_t; an error ends the program.
  template <typename Footprint, typename Launch>
  int run(const Footprint& footprint, const Launch& launch) {
    try {
      footprint();
    } catch (const UnknownHulls&) {
      return leave_to_host();
    }
    if (!hulls_are_known()) return leave_to_host();
    copy_in();
    copy_out(launch());
    return 1;
  }

  // For use inside `launch`. Null stays null, and nothing else becomes null.
  template <typename T>
  T* on_device(T* base) {
    return static_cast<T*>(translate(base));
  }

  // Widens the hull of `base`, and returns the address of the cell.
  const void* touch(Access access, const void* base, int64_t index, size_t cell_bytes);

 private:
  struct UnknownHulls {};
  struct State;

  bool hulls_are_known() const;
  int leave_to_host();
  void copy_in();
  void* translate(const void* base);
  void copy_out(cudaError_t launched);

  State* state_;
};

template <typename T>
void read(Region& region, const T* base, int64_t index) {
  region.touch(Access::Read, base, index, sizeof(T));
}

template <typename T>
void write(Region& region, const T* base, int64_t index) {
  region.touch(Access::Write, base, index, sizeof(T));
}

// A read whose value steers addresses or control. The host's value is right only if the region
// never writes the cell; if it may, the footprint is abandoned.
template <typename T>
T peek(Region& region, const T* base, int64_t index) {
  return *static_cast<const T*>(region.touch(Access::Peek, base, index, sizeof(T)));
}

}  // namespace heddle_runtime
