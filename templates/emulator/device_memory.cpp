#include "device_memory.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <utility>
#include <vector>

#include "cuda_runtime.h"
#include "faults.h"

extern "C" char heddle_shared_red_zone[], heddle_shared_begin[], heddle_shared_end[];
extern "C" char etext[], data_start[];  // Constants lie between.

namespace heddle_emulator {
namespace {

// Device memory is one reserved range, so an address tells which side it belongs to. The margins
// at its ends are for base pointers that lie far outside their arrays.
constexpr size_t margin_bytes = size_t{64} << 30;
constexpr size_t arena_bytes = 4 * margin_bytes;
constexpr size_t gap_bytes = size_t{1} << 20;   // Inaccessible, between two allocations.
constexpr size_t page_bytes = size_t{1} << 16;  // A multiple of any host's page size.
constexpr size_t asan_granule_bytes = 8;

struct Allocation {
  char* pages;
  size_t mapped_bytes;
  char* begin;  // Of the valid range.
  char* end;
  size_t bytes;
  bool is_managed = false;
  char under_guard[asan_granule_bytes] = {};
};

struct Arena {
  char* begin = nullptr;
  std::vector<Allocation> allocations;  // By address.
  size_t taken_bytes = 0;
};

// A launch's bytes have red zones on both sides.
struct alignas(1024) {
  char red_zone[1024];
  char cells[most_shared_bytes + 1024];
} dynamic_shared;
size_t dynamic_bytes = 0;

// Going through these crosses ASan's red zones, so it must not become a call of memset or memcpy.
template <typename Visit>
void for_shared_words(const Visit& visit) {
  const auto walk = [&](char* at, const char* end) {
    for (; at < end; at += sizeof(uint64_t)) visit(*reinterpret_cast<volatile uint64_t*>(at));
  };
  walk(heddle_shared_begin, heddle_shared_end);
  walk(dynamic_shared.cells, dynamic_shared.cells + dynamic_bytes);
}

uintptr_t as_integer(const void* address) { return reinterpret_cast<uintptr_t>(address); }

bool within(const void* address, const char* begin, const char* end) {
  return as_integer(address) >= as_integer(begin) && as_integer(address) < as_integer(end);
}

char* reserve(char* at, size_t bytes) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at != nullptr ? MAP_FIXED : 0);
  void* pages = mmap(at, bytes, PROT_NONE, flags, -1, 0);
  if (pages == MAP_FAILED) fail("cannot reserve address space for device memory");
  return static_cast<char*>(pages);
}

// Never destroyed, since the user's static destructors may launch kernels.
Arena& arena() {
  static auto* const instance = new Arena{reserve(nullptr, arena_bytes), {}};
  return *instance;
}

bool is_device(const void* address) {
  return within(address, arena().begin, arena().begin + arena_bytes);
}

// A `__device__ const` table is one of the program's constants, whose bounds ASan knows.
bool is_table(const void* address, size_t bytes = 0) {
  return within(address, etext, data_start) &&
         !__asan_region_is_poisoned(const_cast<void*>(address), bytes);
}

bool is_shared(const void* address) {
  return within(address, heddle_shared_red_zone, heddle_shared_end) ||
         within(address, dynamic_shared.red_zone, std::end(dynamic_shared.cells));
}

Allocation* allocation_near(const void* address) {
  std::vector<Allocation>& all = arena().allocations;
  const auto near = std::partition_point(all.begin(), all.end(), [&](const Allocation& it) {
    return as_integer(it.pages + it.mapped_bytes + gap_bytes / 2) <= as_integer(address);
  });
  const bool is_near =
      near != all.end() && as_integer(near->pages - gap_bytes / 2) <= as_integer(address);
  return is_near ? &*near : nullptr;
}

Allocation* allocation_holding(const void* address) {
  Allocation* near = allocation_near(address);
  return near != nullptr && within(address, near->begin, near->end) ? near : nullptr;
}

// Together a signalling NaN, so that a float changes even if it is only added to.
char guard_byte(const char* at) { return as_integer(at) % 4 == 3 ? '\xff' : '\xa5'; }

char* first_guard_byte(const Allocation& allocation) {
  return allocation.begin - as_integer(allocation.begin) % asan_granule_bytes;
}

void set_valid_range(Allocation& allocation, char* begin, size_t bytes) {
  char* const guarded = first_guard_byte(allocation);
  std::copy_n(allocation.under_guard, allocation.begin - guarded, guarded);
  allocation.begin = begin;
  std::copy(first_guard_byte(allocation), begin, allocation.under_guard);
  allocation.end = begin + bytes;
  __asan_poison_memory_region(allocation.pages, allocation.mapped_bytes);
  __asan_unpoison_memory_region(begin, bytes);
  for (char* at = first_guard_byte(allocation); at != begin; ++at) *at = guard_byte(at);
}

size_t capacity() {
  static const size_t bytes = [] {
    const char* wish = std::getenv("HEDDLE_EMULATOR_MEMORY");
    if (wish == nullptr || *wish == '\0') return margin_bytes;
    char* rest = nullptr;
    const size_t wished = std::strtoull(wish, &rest, 10);
    if (*rest != '\0') fail("HEDDLE_EMULATOR_MEMORY is '%s', which is no number of bytes", wish);
    return std::min(wished, margin_bytes);
  }();
  return bytes;
}

char* allocate(size_t bytes) {
  if (bytes > capacity() - arena().taken_bytes) return nullptr;
  const size_t mapped_bytes = (bytes / page_bytes + 1) * page_bytes;
  std::vector<Allocation>& all = arena().allocations;
  char* pages = arena().begin + margin_bytes;
  auto next = all.begin();
  for (; next != all.end() && next->pages < pages + mapped_bytes + gap_bytes; ++next) {
    pages = next->pages + next->mapped_bytes + gap_bytes;
  }
  if (!is_device(pages + mapped_bytes + margin_bytes)) return nullptr;
  if (mprotect(pages, mapped_bytes, PROT_READ | PROT_WRITE) != 0) return nullptr;
  set_valid_range(*all.insert(next, {pages, mapped_bytes, pages, pages, bytes}), pages, bytes);
  arena().taken_bytes += bytes;
  poison(pages, bytes);
  return pages;
}

void check_alignment(const void* address, size_t bytes, const char* what) {
  if (as_integer(address) % bytes == 0) return;
  fail("misaligned %s of %zu bytes %s", what, bytes, describe(address).c_str());
}

[[noreturn]] void fail_bounds(const void* address, size_t bytes, const char* what) {
  fail("invalid %s of %zu bytes %s", what, bytes, describe(address).c_str());
}

void check_device_range(const void* address, size_t bytes, const char* what) {
  if (is_table(address, bytes)) return;
  const Allocation* near = allocation_holding(address);
  if (near == nullptr || bytes > as_integer(near->end) - as_integer(address)) {
    fail_bounds(address, bytes, what);
  }
}

// ASan knows the bounds of what the user got from malloc.
void check_host_range(const void* address, size_t bytes, const char* what) {
  if (is_device(address) || __asan_region_is_poisoned(const_cast<void*>(address), bytes)) {
    fail("%s of %zu bytes reaches outside the host's array", what, bytes);
  }
}

}  // namespace

std::mutex& device_mutex() {
  static std::mutex mutex;
  return mutex;
}

void poison(void* begin, size_t bytes) { std::memset(begin, 0xff, bytes); }

void poison_shared_memory() {
  __asan_poison_memory_region(heddle_shared_red_zone, heddle_shared_begin - heddle_shared_red_zone);
  for_shared_words([](volatile uint64_t& word) { word = UINT64_MAX; });
}

void size_dynamic_shared_memory(size_t bytes) {
  static bool has_red_zones = false;
  if (std::exchange(has_red_zones, true) && bytes == dynamic_bytes) return;
  dynamic_bytes = bytes;
  __asan_poison_memory_region(&dynamic_shared, sizeof dynamic_shared);
  __asan_unpoison_memory_region(dynamic_shared.cells, bytes);
}

DynamicShared::DynamicShared() : begin(dynamic_shared.cells) { enter_shared_memory(); }

std::vector<uint64_t> saved_shared_memory() {
  std::vector<uint64_t> saved;
  saved.reserve((heddle_shared_end - heddle_shared_begin + dynamic_bytes) / sizeof(uint64_t) + 1);
  for_shared_words([&](volatile uint64_t& word) { saved.push_back(uint64_t{word}); });
  return saved;
}

void restore_shared_memory(const std::vector<uint64_t>& saved) {
  const uint64_t* next = saved.data();
  if (!saved.empty()) for_shared_words([&](volatile uint64_t& word) { word = *next++; });
}

void check_device_access(const void* address, size_t bytes, const char* what) {
  check_alignment(address, bytes, what);
  check_device_range(address, bytes, what);
}

void check_shared_access(const void* address, size_t bytes, const char* what) {
  check_alignment(address, bytes, what);
  if (!is_shared(address) || __asan_region_is_poisoned(const_cast<void*>(address), bytes)) {
    fail_bounds(address, bytes, what);
  }
}

void check_vector_access(const void* address, size_t bytes, const char* what) {
  if (is_device(address)) {
    check_device_access(address, bytes, what);
  } else if (is_shared(address)) {
    check_shared_access(address, bytes, what);
  } else {
    check_alignment(address, bytes, what);  // A thread's own array, whose bounds ASan checks.
  }
}

void check_pointer_argument(const Kernel& kernel, int position, const void* pointer) {
  if (pointer == nullptr || is_device(pointer) || is_table(pointer)) return;
  fail("argument %d of %s is a host pointer", position, kernel.name);
}

void check_bytes_before_arrays(const char* kernel) {
  for (const Allocation& allocation : arena().allocations) {
    for (const char* at = first_guard_byte(allocation); at != allocation.begin; ++at) {
      if (*at != guard_byte(at)) fail("%s changed the byte %s", kernel, describe(at).c_str());
    }
  }
}

std::string describe(const void* address) {
  if (is_shared(address)) return "in shared memory";
  const Allocation* near = allocation_near(address);
  if (near == nullptr) return "outside every device array";
  return "at offset " + std::to_string(static_cast<const char*>(address) - near->begin) +
         " of a device array of " + std::to_string(near->end - near->begin) + " bytes";
}

void narrow_allocation(void* begin, size_t bytes) {
  const std::lock_guard<std::mutex> lock(device_mutex());
  Allocation* near = allocation_near(begin);
  char* first = static_cast<char*>(begin);
  if (near == nullptr || first < near->begin || first + bytes > near->end) {
    fail_bounds(begin, bytes, "narrowing");
  }
  set_valid_range(*near, first, bytes);
}

void fence_off(void* begin, size_t bytes) { __asan_poison_memory_region(begin, bytes); }

void restore_allocation(void* inside) {
  const std::lock_guard<std::mutex> lock(device_mutex());
  Allocation& allocation = *allocation_near(inside);
  set_valid_range(allocation, allocation.pages, allocation.bytes);
}

uintptr_t nowhere(uintptr_t like) {
  // Arrays that lie together on the host are still apart.
  const size_t slot = like / 256 * 2654435761U % 2048;
  return as_integer(arena().begin) + margin_bytes / 4 + (slot << 24) + like % 256 * 65537;
}

void check_host_array(const void* begin, size_t bytes) { check_host_range(begin, bytes, "copy"); }

size_t live_allocations() {
  const std::lock_guard<std::mutex> lock(device_mutex());
  return arena().allocations.size();
}

bool find_allocation(uintptr_t address, uintptr_t* begin, size_t* bytes) {
  const std::lock_guard<std::mutex> lock(device_mutex());
  const Allocation* found = allocation_holding(reinterpret_cast<const void*>(address));
  if (found == nullptr) return false;
  *begin = as_integer(found->begin);
  *bytes = found->end - found->begin;
  return true;
}

}  // namespace heddle_emulator

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  using namespace heddle_emulator;
  const std::lock_guard<std::mutex> lock(device_mutex());
  *pointer = nullptr;
  if (const cudaError_t error = status_of_call(cudaErrorMemoryAllocation)) return error;
  *pointer = allocate(bytes);
  return *pointer != nullptr ? cudaSuccess : last_error = cudaErrorMemoryAllocation;
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned) {
  if (const cudaError_t error = cudaMalloc(pointer, bytes)) return error;
  const std::lock_guard<std::mutex> lock(heddle_emulator::device_mutex());
  heddle_emulator::allocation_near(*pointer)->is_managed = true;
  return cudaSuccess;
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  *pointer = std::malloc(bytes);
  return *pointer != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFreeHost(void* pointer) {
  std::free(pointer);
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  using namespace heddle_emulator;
  const std::lock_guard<std::mutex> lock(device_mutex());
  *total_bytes = capacity();
  *free_bytes = capacity() - arena().taken_bytes;
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  const std::lock_guard<std::mutex> lock(heddle_emulator::device_mutex());
  const auto* found = heddle_emulator::allocation_holding(pointer);
  attributes->type = found == nullptr    ? cudaMemoryTypeUnregistered
                     : found->is_managed ? cudaMemoryTypeManaged
                                         : cudaMemoryTypeDevice;
  return cudaSuccess;
}

cudaError_t cudaFree(void* pointer) {
  using namespace heddle_emulator;
  const std::lock_guard<std::mutex> lock(device_mutex());
  if (const cudaError_t error = status_of_runtime()) return error;
  if (pointer == nullptr) return cudaSuccess;
  std::vector<Allocation>& all = arena().allocations;
  const auto found = std::find_if(all.begin(), all.end(),
                                  [&](const Allocation& each) { return each.pages == pointer; });
  if (found == all.end()) return cudaErrorInvalidValue;
  __asan_unpoison_memory_region(found->pages, found->mapped_bytes);
  reserve(found->pages, found->mapped_bytes);
  arena().taken_bytes -= found->bytes;
  all.erase(found);
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  using namespace heddle_emulator;
  if (bytes == 0) return cudaSuccess;
  const std::lock_guard<std::mutex> lock(device_mutex());
  if (const cudaError_t error = status_of_call(cudaErrorLaunchFailure)) return error;
  const auto check = [&](const void* address, cudaMemcpyKind if_on_host) {
    const bool on_host = kind == cudaMemcpyDefault ? !is_device(address) : kind == if_on_host;
    (on_host ? check_host_range : check_device_range)(address, bytes, "copy");
  };
  check(from, cudaMemcpyHostToDevice);
  check(to, cudaMemcpyDeviceToHost);
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t /*stream*/) {
  return cudaMemcpy(to, from, bytes, kind);
}

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaSuccess: return "no error";
    case cudaErrorInvalidValue: return "invalid argument";
    case cudaErrorMemoryAllocation: return "out of memory";
    case cudaErrorInitializationError: return "initialization error";
    case cudaErrorCudartUnloading: return "driver shutting down";
    case cudaErrorInvalidConfiguration: return "invalid configuration argument";
    case cudaErrorInvalidDeviceFunction: return "invalid device function";
    case cudaErrorAssert: return "device-side assert triggered";
    case cudaErrorLaunchFailure: return "unspecified launch failure";
    case cudaErrorNotSupported: return "operation not supported";
  }
  return "unknown error";
}

// For a managed heap that is spelled for HIP.
extern "C" int hipMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return cudaMallocManaged(pointer, bytes, flags);
}
extern "C" int hipFree(void* pointer) { return cudaFree(pointer); }
