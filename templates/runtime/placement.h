// Where the memory behind an address lies.
#pragma once

#include <cuda_runtime.h>
#include <dlfcn.h>

#include "hull.h"

namespace heddle_common {

enum class Place : uint8_t { Host, Managed, Device };

#ifdef __HIP__
inline Place place_of(uintptr_t address) {
  hipPointerAttribute_t attributes = {};
  if (hipPointerGetAttributes(&attributes, as_pointer(address)) != hipSuccess) {
    static_cast<void>(hipGetLastError());
    return Place::Host;
  }
  if (attributes.isManaged) return Place::Managed;
#if HIP_VERSION_MAJOR < 6
  return attributes.memoryType == hipMemoryTypeDevice ? Place::Device : Place::Host;
#else
  return attributes.type == hipMemoryTypeDevice ? Place::Device : Place::Host;
#endif
}
#else
inline Place place_of(uintptr_t address) {
  cudaPointerAttributes attributes = {};
  if (cudaPointerGetAttributes(&attributes, as_pointer(address)) != cudaSuccess) {
    cudaGetLastError();
    return Place::Host;
  }
  if (attributes.type == cudaMemoryTypeManaged) return Place::Managed;
  return attributes.type == cudaMemoryTypeDevice ? Place::Device : Place::Host;
}
#endif

// The allocation that holds a cell of device or managed memory, or the cell if that is unknown.
inline Hull allocation_around(const Hull& cell) {
  uintptr_t begin = 0;
  size_t bytes = 0;
#ifdef HEDDLE_EMULATOR
  const bool found = heddle_emulator::find_allocation(cell.begin, &begin, &bytes);
#elif defined(__HIP__)
  hipDeviceptr_t base = nullptr;
  const bool found = hipMemGetAddressRange(&base, &bytes, as_pointer(cell.begin)) == hipSuccess;
  begin = reinterpret_cast<uintptr_t>(base);
#else
  // Only the driver knows, and programs are not linked to it.
  using Query = int (*)(uintptr_t*, size_t*, uintptr_t);
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  static const auto query =
      reinterpret_cast<Query>(driver ? dlsym(driver, "cuMemGetAddressRange_v2") : nullptr);
  const bool found = query != nullptr && query(&begin, &bytes, cell.begin) == 0;
#endif
  return found ? Hull{begin, begin + bytes} : cell;
}

}  // namespace heddle_common
