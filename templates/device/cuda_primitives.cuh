template <typename V>
__device__ V load_aligned(const void* from) {
  return *static_cast<const V*>(from);
}

// In a loop nvcc may rework the address, forget its alignment and store cell by cell. The empty
// asm hides how the address was made.
template <typename V>
__device__ void store_aligned(void* to, const V& value) {
  if (__isGlobal(to)) {
    asm("" : "+l"(to));
    __builtin_assume(__isGlobal(to));
  }
  *static_cast<V*>(to) = value;
}

// Sixteen bytes that the cache need not keep.
template <typename V>
__device__ V load_for_once(const void* from) {
  const uint4 words = __ldcs(static_cast<const uint4*>(from));
  V value;
  memcpy(&value, &words, sizeof value);
  return value;
}

__device__ inline void atomic_add_four(float* cells, const float* amounts) {
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12010
  atomicAdd(reinterpret_cast<float4*>(cells), {amounts[0], amounts[1], amounts[2], amounts[3]});
#else
  for (int e = 0; e < 4; ++e) atomicAdd(&cells[e], amounts[e]);
#endif
}

// Starts to bring a cell of global memory into the cache.
template <typename T>
__device__ void prefetch(const T* cell) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(cell));
}

// For a word that other blocks read or write meanwhile. It orders no other access.
__device__ inline uint64_t load_relaxed(const volatile uint64_t* word) { return *word; }

__device__ inline void store_relaxed(volatile uint64_t* word, uint64_t value) { *word = value; }

// Starts to copy one cell from global to shared memory.
template <typename T>
__device__ void copy_async(T* to, const T* from) {
#if __CUDA_ARCH__ >= 800
  const auto shared = static_cast<unsigned>(__cvta_generic_to_shared(to));
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared), "l"(from),
               "n"(sizeof(T)));
#else
  *to = *from;
#endif
}

// The same, for a cell that may not exist.
template <typename T, typename Fill>
__device__ void copy_async_or_fill(T* to, bool exists, const T* from, Fill fill) {
#if __CUDA_ARCH__ >= 800
  // A copy of no bytes fills with zeros, and saves the branch.
  if (__double_as_longlong(static_cast<double>(fill)) == 0) {
    const auto shared = static_cast<unsigned>(__cvta_generic_to_shared(to));
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(shared), "l"(from),
                 "n"(sizeof(T)), "r"(exists ? int{sizeof(T)} : 0));
    return;
  }
#endif
  if (exists) return copy_async(to, from);
  *to = fill;
}

// Starts to copy a piece that is read only once, to any place in shared memory. Vectors skip L1,
// which has little room beside the tiles.
template <typename V>
__device__ void stream_async(V* to, const void* from) {
  if constexpr (sizeof(V) < 4) {
    *to = *static_cast<const V*>(from);
#if __CUDA_ARCH__ >= 800
  } else if constexpr (sizeof(V) == 16) {
    const auto shared = static_cast<unsigned>(__cvta_generic_to_shared(to));
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared), "l"(from));
#endif
  } else {
    copy_async(to, static_cast<const V*>(from));
  }
}

// Closes a group of this thread's copies.
__device__ inline void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

// Waits until no more than Pending of this thread's groups are unfinished.
template <int Pending>
__device__ void wait_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

// Adds the products of the A's in `a` and as many bytes from the low end of `b`. It wraps around.
template <typename A, typename B, typename Sum>
__device__ Sum dot_words(uint32_t a, uint32_t b, Sum sum) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 610
#error "This file needs sm_61 or later. Give nvcc the card's -arch, such as -arch=native."
#endif
  constexpr int kind = 4 * (sizeof(A) == 2) + 2 * (A(-1) > 0) + (B(-1) > 0);
  if constexpr (kind == 0) asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  if constexpr (kind == 1) asm("dp4a.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  if constexpr (kind == 2) asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  if constexpr (kind == 3) asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  if constexpr (kind == 4) asm("dp2a.lo.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  if constexpr (kind == 5) asm("dp2a.lo.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  if constexpr (kind == 6) asm("dp2a.lo.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  if constexpr (kind == 7) asm("dp2a.lo.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}

// This thread's group of `width` lanes, which is a power of two.
__device__ inline unsigned lane_mask(int width) {
  const unsigned lane = (threadIdx.y * blockDim.x + threadIdx.x) % warp_lanes;
  return width == warp_lanes ? ~0u : ((1u << width) - 1) << (lane & -width);
}

// Waits for the group, and gives the word of its lane number `source` modulo `width`.
__device__ inline uint32_t shuffle_word(uint32_t word, int source, int width) {
  return __shfl_sync(lane_mask(width), word, source, width);
}

__device__ inline void sync_lanes(int width) { __syncwarp(lane_mask(width)); }

[[maybe_unused]] __device__ inline float add_rn(float a, float b) { return __fadd_rn(a, b); }
[[maybe_unused]] __device__ inline double add_rn(double a, double b) { return __dadd_rn(a, b); }

[[maybe_unused]] __device__ inline float sub_rn(float a, float b) { return __fsub_rn(a, b); }
[[maybe_unused]] __device__ inline double sub_rn(double a, double b) { return __dsub_rn(a, b); }

[[maybe_unused]] __device__ inline float mul_rn(float a, float b) { return __fmul_rn(a, b); }
[[maybe_unused]] __device__ inline double mul_rn(double a, double b) { return __dmul_rn(a, b); }

[[maybe_unused]] __device__ inline float div_rn(float a, float b) { return __fdiv_rn(a, b); }
[[maybe_unused]] __device__ inline double div_rn(double a, double b) { return __ddiv_rn(a, b); }

[[maybe_unused]] __device__ inline float sqrt_rn(float a) { return __fsqrt_rn(a); }
[[maybe_unused]] __device__ inline double sqrt_rn(double a) { return __dsqrt_rn(a); }

// 1.0f / sqrtf(x), to the bit: each estimate is refined as nvcc would. It has no branch, since a
// tiny x is scaled, and the first estimate is already right for zeros, infinity and NaN.
__device__ inline float inverse_root(float x) {
  const bool is_tiny = x < 0x1p-100f;
  if (is_tiny) x *= 0x1p64f;
  float estimate, inverse;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
  float root = x * estimate;
  root = fmaf(fmaf(-root, root, x), 0.5f * estimate, root);
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(root));
  inverse = fmaf(inverse, fmaf(-root, inverse, 1.0f), inverse);
  if (is_tiny) inverse *= 0x1p32f;
  return inverse == inverse ? inverse : estimate;
}

// Half-precision cells travel as their bits.
__host__ __device__ inline float from_half(uint16_t bits) {
#ifdef __CUDA_ARCH__
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
#else
  _Float16 value;
  memcpy(&value, &bits, sizeof bits);
#endif
  return value;
}

template <typename T>
__host__ __device__ uint16_t to_half(T value) {
  uint16_t bits;
#ifdef __CUDA_ARCH__
  if constexpr (sizeof value == 4) asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  if constexpr (sizeof value == 8) asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value));
#else
  const auto half = static_cast<_Float16>(value);
  memcpy(&bits, &half, sizeof bits);
#endif
  return bits;
}

// The blocks of a cooperative grid: one for each multiprocessor, or none if there can be no grid.
inline int blocks_together() {
  int device = 0;
  int is_possible = 0;
  int blocks = 0;
  (void)cudaGetDevice(&device);
  (void)cudaDeviceGetAttribute(&is_possible, cudaDevAttrCooperativeLaunch, device);
  (void)cudaDeviceGetAttribute(&blocks, cudaDevAttrMultiProcessorCount, device);
  return is_possible != 0 ? blocks : 0;
}

// A process that has only a share of the device gets fewer blocks, which the kernel allows.
template <typename... Parameters, typename... Arguments>
void launch_together(void (*kernel)(Parameters...), int blocks, int threads, cudaStream_t stream,
                     Arguments... arguments) {
  [&](Parameters... values) {
    void* addresses[] = {&values..., nullptr};
    while (cudaLaunchCooperativeKernel(reinterpret_cast<void*>(kernel), blocks, threads, addresses,
                                       0, stream) == cudaErrorCooperativeLaunchTooLarge &&
           (blocks /= 2) > 0) {
      (void)cudaGetLastError();
    }
  }(arguments...);
}

__device__ inline void sync_grid() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
#error "This file needs sm_60 or later. Give nvcc the card's -arch, such as -arch=native."
#endif
  cooperative_groups::this_grid().sync();
}

inline void* driver_function(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  (void)cudaGetDriverEntryPointByVersion(name, &function, 12000, 0);
#else
  (void)cudaGetDriverEntryPoint(name, &function, 0);
#endif
  return function;
}

// For memory that is mapped in pieces, the range is all that is reserved.
inline bool find_allocation(const void* cell, uintptr_t* begin, uintptr_t* end) {
  static void* const query = driver_function("cuPointerGetAttributes");
  enum Attribute { memory_type = 2, range_start = 11, range_size = 12 };
  constexpr unsigned device_memory = 2;
  Attribute asked[] = {memory_type, range_start, range_size};
  unsigned type = 0;
  size_t bytes = 0;
  void* answers[] = {&type, begin, &bytes};
  const auto ask = reinterpret_cast<int (*)(unsigned, Attribute*, void**, const void*)>(query);
  if (ask == nullptr || ask(3, asked, answers, cell) != 0) return false;
  *end = *begin + bytes;
  return type == device_memory && bytes > 0;
}

// For memory that is mapped in pieces, the range is one of those.
inline bool find_mapping(const void* cell, uintptr_t* begin, size_t* bytes) {
  static void* const query = driver_function("cuMemGetAddressRange");
  const auto ask = reinterpret_cast<int (*)(uintptr_t*, size_t*, const void*)>(query);
  uintptr_t end = 0;  // Unlike this query, that one takes a stray pointer for no error.
  return ask != nullptr && find_allocation(cell, begin, &end) && ask(begin, bytes, cell) == 0;
}
