// The part of CUDA that emitted files use, for a host compiler.
// Every emulated program compiles this, so it includes no C++ library header.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>  // For memcpy, which CUDA's header declares too.

#define HEDDLE_EMULATOR

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)  // Handed to each Launch of the kernel instead.
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __syncthreads() ::heddle_emulator::wait_at_barrier({__COUNTER__, __LINE__})

// One block runs at a time, so a static array serves. shared_memory.ld gathers them.
// In a template GCC ignores the section, so there the tag in its name must find an array.
#define __shared__                          \
  ::heddle_emulator::enter_shared_memory(); \
  static __attribute__((section(".heddle.shared"), abi_tag("heddle_shared")))

struct uint3 {
  unsigned x, y, z;
};

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

extern uint3 threadIdx;
extern uint3 blockIdx;
extern dim3 blockDim;
extern dim3 gridDim;

enum cudaError_t {
  cudaSuccess = 0,
  cudaErrorInvalidValue = 1,
  cudaErrorMemoryAllocation = 2,
  cudaErrorInitializationError = 3,
  cudaErrorCudartUnloading = 4,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorInvalidDeviceFunction = 98,
  cudaErrorAssert = 710,
  cudaErrorLaunchFailure = 719,
  cudaErrorNotSupported = 801,
};

enum cudaMemcpyKind {
  cudaMemcpyHostToDevice = 1,
  cudaMemcpyDeviceToHost = 2,
  cudaMemcpyDeviceToDevice = 3,
  cudaMemcpyDefault = 4,
};

enum cudaMemoryType {
  cudaMemoryTypeUnregistered = 0,
  cudaMemoryTypeHost = 1,
  cudaMemoryTypeDevice = 2,
  cudaMemoryTypeManaged = 3,
};

enum cudaDeviceAttr {
  cudaDevAttrMultiProcessorCount = 16,
  cudaDevAttrMaxThreadsPerMultiProcessor = 39,
  cudaDevAttrConcurrentManagedAccess = 89,
  cudaDevAttrCooperativeLaunch = 95,
};

enum cudaFuncAttribute { cudaFuncAttributeMaxDynamicSharedMemorySize = 8 };

struct cudaPointerAttributes {
  cudaMemoryType type;
};

using cudaStream_t = struct CUstream_st*;

extern "C" {
cudaError_t cudaMalloc(void** pointer, size_t bytes);
cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags = 1);
cudaError_t cudaFree(void* pointer);
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind);
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMallocHost(void** pointer, size_t bytes);
cudaError_t cudaFreeHost(void* pointer);
cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer);
const char* cudaGetErrorString(cudaError_t error);
}

namespace heddle_emulator {

inline thread_local cudaError_t last_error = cudaSuccess;
inline cudaError_t lasting_error =
    cudaSuccess;  // After a kernel's fault, a GPU takes no more work.

inline bool has_concurrent_managed_access = true;
inline int cards = 1;  // They share one memory.
inline thread_local int chosen_card = -1;
inline bool kernels_are_registered = false;

// Mends the device, even in a forked child. Then makes the allocation, copy or launch that is
// `number` calls away fail, unless that is 0.
void fail_call(int number);
size_t live_allocations();

}  // namespace heddle_emulator

inline cudaError_t cudaPeekAtLastError() {
  using namespace heddle_emulator;
  return lasting_error != cudaSuccess ? lasting_error : last_error;
}

extern "C" __attribute__((used)) inline cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  heddle_emulator::last_error = cudaSuccess;
  return error;
}

inline cudaError_t cudaGetDevice(int* device) {
  *device = heddle_emulator::chosen_card < 0 ? 0 : heddle_emulator::chosen_card;
  return cudaSuccess;
}

inline cudaError_t cudaGetDeviceCount(int* count) {
  *count = heddle_emulator::cards;
  return cudaSuccess;
}

inline cudaError_t cudaSetDevice(int device) {
  heddle_emulator::chosen_card = device;
  return cudaSuccess;
}

// The sizes are a large card's, so that a launcher chooses here as it would there.
inline cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  switch (attribute) {
    case cudaDevAttrMultiProcessorCount: *value = 132; break;
    case cudaDevAttrMaxThreadsPerMultiProcessor: *value = 2048; break;
    case cudaDevAttrCooperativeLaunch: *value = 1; break;
    default: *value = heddle_emulator::has_concurrent_managed_access;
  }
  return cudaSuccess;
}

// A launch has finished when it returns.
inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return heddle_emulator::lasting_error; }

extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                                cudaStream_t stream);

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choices) {
  unsigned word = 0;
  for (int at = 0; at < 4; ++at)
    word |= ((uint64_t{high} << 32 | low) >> 8 * (choices >> 4 * at & 7) & 0xff) << 8 * at;
  return word;
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((uint64_t{high} << 32 | low) >> (shift & 31));
}

namespace heddle_emulator {

// What differs between architectures.
struct Machine {
  unsigned warp_lanes;
  unsigned copy_widths;  // The sum of the bytes that an async copy may move, each a power of two.
  bool copies_land_in_a_row;  // From the first lane's address, whatever the others' are.
  uint64_t grid_threads;      // The most along one axis, or 0.
};

extern Machine machine;
#ifdef HEDDLE_MACHINE
__attribute__((weak)) Machine machine = {HEDDLE_MACHINE};

// As under nvcc, the file's kernels exist only between its global constructors and destructors.
static const struct KernelRegistration {
  KernelRegistration() { kernels_are_registered = true; }
  ~KernelRegistration() { kernels_are_registered = false; }
} kernel_registration;
#endif

// Threads switch only where they wait, so a plain update is atomic.
template <typename T>
T exchange(T* cell, T value) {
  const T old = *cell;
  *cell = value;
  return old;
}

inline float flush_subnormal(float value) {
  return __builtin_fabsf(value) < __FLT_MIN__ ? __builtin_copysignf(0, value) : value;
}

struct BarrierSite {
  int id;
  int line;
};

// The most in a cooperative grid.
constexpr int resident_blocks = 3;

// The most that any architecture gives a block, and what it gives unless a kernel has opted in.
constexpr size_t most_shared_bytes = size_t{227} << 10;
constexpr size_t usual_shared_bytes = size_t{48} << 10;

// `extern __shared__ T name[]` becomes `T (*name) = DynamicShared()`.
struct DynamicShared {
  DynamicShared();

  template <typename T>
  operator T*() const {
    return static_cast<T*>(begin);
  }

  void* begin;
};

using Entry = void (*)();

struct Kernel {
  const char* name;
  unsigned most_threads = 1024;  // The arguments of its __launch_bounds__.
  unsigned least_blocks = 1;
  bool is_cooperative = false;
  Entry entry = nullptr;
};

struct ThreadBody {
  void (*run)(const void* closure);
  const void* closure;
};

// Shrinks the valid range of the allocation that holds `begin`, takes a part out of that, and gives
// it all back with its contents.
void narrow_allocation(void* begin, size_t bytes);
void fence_off(void* begin, size_t bytes);
void restore_allocation(void* inside);

// An address on the device that no kernel may use, equal to `like` modulo 256.
uintptr_t nowhere(uintptr_t like);

// For host bytes of which the device has a copy. Once watched, they must not change until they are
// mended or forgotten. Spoiling makes nonsense of those that differ from `before` on the device.
void check_host_array(const void* begin, size_t bytes);
void watch_host(uintptr_t begin, uintptr_t end);
void check_host(uintptr_t begin, uintptr_t end, const char* function, const char* array);
void spoil_host(uintptr_t begin, uintptr_t end, const void* on_device, const void* before);
void mend_host(uintptr_t begin, uintptr_t end);
void forget_host(uintptr_t begin, uintptr_t end);

// The valid range of the allocation that holds `address`, if there is one.
bool find_allocation(uintptr_t address, uintptr_t* begin, size_t* bytes);

// For kernels.
void wait_at_barrier(BarrierSite site);
void wait_for_grid(int line);
uint32_t shuffle_among_lanes(uint32_t word, unsigned source, unsigned width);
void enter_shared_memory();
void check_vector_access(const void* address, size_t bytes, const char* what);
void start_copy(void* to, const void* from, size_t bytes);  // From null, it starts none.
void commit_copy_group();
void wait_for_copy_groups(int most_pending);

// For Launch.
cudaError_t allow_shared_bytes(Entry entry, size_t bytes);
void check_pointer_argument(const Kernel& kernel, int position, const void* pointer);
void run_grid(const Kernel& kernel, ThreadBody body);

// `name<<<grid, block>>>(arguments)` becomes `Launch(name, {"name"}, grid, block)(arguments)`.
template <typename... Parameters>
class Launch {
 public:
  Launch(void (*function)(Parameters...), Kernel kernel, dim3 grid, dim3 block,
         size_t shared_bytes = 0, cudaStream_t stream = nullptr)
      : function_(function), kernel_(kernel) {
    kernel_.entry = reinterpret_cast<Entry>(function);
    __cudaPushCallConfiguration(grid, block, shared_bytes, stream);
  }

  void operator()(Parameters... arguments) const {
    [[maybe_unused]] int position = 0;
    (check_argument(++position, arguments), ...);
    const auto thread = [&] { function_(arguments...); };
    using Thread = decltype(thread);
    run_grid(kernel_, {[](const void* closure) { (*static_cast<Thread*>(closure))(); }, &thread});
  }

 private:
  template <typename T>
  void check_argument(int, const T&) const {}

  template <typename T>
  void check_argument(int position, T* pointer) const {
    check_pointer_argument(kernel_, position, pointer);
  }

  void (*function_)(Parameters...);
  Kernel kernel_;
};

}  // namespace heddle_emulator

template <typename Function>
cudaError_t cudaFuncSetAttribute(Function* kernel, cudaFuncAttribute, int bytes) {
  using namespace heddle_emulator;
  return allow_shared_bytes(reinterpret_cast<Entry>(kernel), bytes);
}

inline int atomicAdd(int* cell, int value) {
  const unsigned sum = static_cast<unsigned>(*cell) + static_cast<unsigned>(value);
  return heddle_emulator::exchange(cell, static_cast<int>(sum));
}

inline unsigned atomicAdd(unsigned* cell, unsigned value) {
  return heddle_emulator::exchange(cell, *cell + value);
}

inline unsigned long long atomicAdd(unsigned long long* cell, unsigned long long value) {
  return heddle_emulator::exchange(cell, *cell + value);
}

inline float atomicAdd(float* cell, float value) {
  using heddle_emulator::flush_subnormal;
  const float sum = flush_subnormal(*cell) + flush_subnormal(value);
  return heddle_emulator::exchange(cell, flush_subnormal(sum));
}

inline double atomicAdd(double* cell, double value) {
  return heddle_emulator::exchange(cell, *cell + value);
}

inline unsigned long long atomicMax(unsigned long long* cell, unsigned long long value) {
  return heddle_emulator::exchange(cell, *cell < value ? value : *cell);
}

template <typename Word>
Word atomicCAS(Word* cell, Word expected, Word value) {
  return heddle_emulator::exchange(cell, *cell == expected ? value : *cell);
}

inline unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
