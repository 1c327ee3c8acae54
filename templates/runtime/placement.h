// Where the memory behind an address lies. Asking never starts the vendor's runtime: until someone
// has, all memory is the host's.
#pragma once

#include <cuda_runtime.h>
#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "hull.h"

namespace heddle_common {

enum class Place : uint8_t { Host, Managed, Device };

#ifdef HEDDLE_EMULATOR

inline Place ask_place(uintptr_t address) {
  cudaPointerAttributes attributes = {};
  cudaPointerGetAttributes(&attributes, as_pointer(address));
  if (attributes.type == cudaMemoryTypeManaged) return Place::Managed;
  return attributes.type == cudaMemoryTypeDevice ? Place::Device : Place::Host;
}

inline Hull allocation_around(const Hull& cell) {
  uintptr_t begin = 0;
  size_t bytes = 0;
  const bool found = heddle_emulator::find_allocation(cell.begin, &begin, &bytes);
  return found ? Hull{begin, begin + bytes} : cell;
}

inline bool has_foreign_memory() { return heddle_emulator::live_allocations() > 0; }
inline uint64_t identity_of(uintptr_t) { return 0; }
inline bool has_chosen_card() { return heddle_emulator::chosen_card >= 0; }

#elif defined(__HIP__)

inline bool has_foreign_memory() {
  using Query = int (*)(int, void*);
  static const auto query = reinterpret_cast<Query>(dlsym(RTLD_DEFAULT, "hsa_system_get_info"));
  constexpr int major_version = 0, not_initialized = 0x100b;
  uint64_t version = 0;
  return query == nullptr || query(major_version, &version) != not_initialized;
}

inline Place ask_place(uintptr_t address) {
  if (!has_foreign_memory()) return Place::Host;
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

inline Hull allocation_around(const Hull& cell) {
  hipDeviceptr_t base = nullptr;
  size_t bytes = 0;
  const bool found = hipMemGetAddressRange(&base, &bytes, as_pointer(cell.begin)) == hipSuccess;
  return found ? Hull{as_address(base), as_address(base) + bytes} : cell;
}

inline uint64_t identity_of(uintptr_t address) {
  uint64_t identity = 0;
  if (hipPointerGetAttribute(&identity, HIP_POINTER_ATTRIBUTE_BUFFER_ID, as_pointer(address)) !=
      hipSuccess) {
    static_cast<void>(hipGetLastError());
  }
  return identity;
}

inline bool has_chosen_card() {
  int device = 0;
  return hipGetDevice(&device) == hipSuccess && device != 0;
}

#else

// Programs are not linked to the driver. Null until someone has loaded it.
inline void* loaded_driver() {
  static std::atomic<void*> driver{nullptr};
  static std::atomic<unsigned long long> loads_seen{0};
  if (void* known = driver) return known;
  unsigned long long loads = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* file, size_t, void* count) {
        *static_cast<unsigned long long*>(count) = file->dlpi_adds;
        return 1;
      },
      &loads);
  if (loads == loads_seen) return driver;
  const int host_errno = errno;
  if (void* found = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) driver = found;
  errno = host_errno;
  loads_seen = loads;
  return driver;
}

// Gives the driver's status, which is not 0 before anyone has started it.
inline int ask_context(void** context) {
  if (loaded_driver() == nullptr) return -1;
  static const auto ask =
      reinterpret_cast<int (*)(void**)>(dlsym(loaded_driver(), "cuCtxGetCurrent"));
  return ask != nullptr ? ask(context) : -1;
}

// Whether any memory may be the device's or managed.
inline bool has_foreign_memory() {
  void* context = nullptr;
  return ask_context(&context) == 0;
}

// 0 for memory that the driver does not know.
inline uint64_t attribute_of(uintptr_t address, int attribute) {
  if (loaded_driver() == nullptr) return 0;
  using Query = int (*)(unsigned, int*, void**, uintptr_t);
  static const auto ask = reinterpret_cast<Query>(dlsym(loaded_driver(), "cuPointerGetAttributes"));
  uint64_t value = 0;
  void* answer = &value;
  return ask != nullptr && ask(1, &attribute, &answer, address) == 0 ? value : 0;
}

inline Place ask_place(uintptr_t address) {
  constexpr int memory_type = 2, is_managed = 8, device_memory = 2;
  const uint64_t type = attribute_of(address, memory_type);
  if (type != 0 && attribute_of(address, is_managed) != 0) return Place::Managed;
  return type == device_memory ? Place::Device : Place::Host;
}

// The allocation that holds a cell of device or managed memory, or the cell if that is unknown.
inline Hull allocation_around(const Hull& cell) {
  using Query = int (*)(uintptr_t*, size_t*, uintptr_t);
  static const auto ask =
      reinterpret_cast<Query>(dlsym(loaded_driver(), "cuMemGetAddressRange_v2"));
  uintptr_t begin = 0;
  size_t bytes = 0;
  return ask != nullptr && ask(&begin, &bytes, cell.begin) == 0 ? Hull{begin, begin + bytes} : cell;
}

// No two allocations of a process have the same, even across a reset of the device.
inline uint64_t identity_of(uintptr_t address) {
  constexpr int buffer_id = 7;
  return attribute_of(address, buffer_id);
}

// Whether this thread has.
inline bool has_chosen_card() {
  void* context = nullptr;
  int device = 0;
  return ask_context(&context) == 0 &&
         (context != nullptr || (cudaGetDevice(&device) == cudaSuccess && device != 0));
}

#endif

// The program's globals and most of its heap lie between its headers and its break.
inline bool is_own_memory(uintptr_t address) {
  static const uintptr_t headers = getauxval(AT_PHDR);
  return address >= headers && address < as_address(sbrk(0));
}

inline Place place_of(uintptr_t address) {
  return is_own_memory(address) ? Place::Host : ask_place(address);
}

}  // namespace heddle_common
