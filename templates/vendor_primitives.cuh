// Vendor primitives: begin.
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

// Starts to bring a cell of global memory into the cache.
template <typename T>
__device__ void prefetch(const T* cell) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(cell));
}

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

constexpr int warp_lanes = 32;

// This thread's group of `width` lanes. A group narrower than a warp is a row of the block.
__device__ inline unsigned lane_mask(int width) {
  return width == warp_lanes ? ~0u : ((1u << width) - 1) << (threadIdx.y * width % warp_lanes);
}

// Waits for the group, and gives the word of its lane number `source` modulo `width`.
__device__ inline uint32_t shuffle_word(uint32_t word, int source, int width) {
  return __shfl_sync(lane_mask(width), word, source, width);
}

__device__ inline void sync_lanes(int width) { __syncwarp(lane_mask(width)); }

// Memory in stream order, from a pool for each device that keeps it between calls. Null on failure.
inline void* allocate_scratch(size_t bytes, cudaStream_t stream) {
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  if (cudaGetDevice(&properties.location.id) != cudaSuccess) return nullptr;
  const std::lock_guard<std::mutex> lock(mutex);
  cudaMemPool_t& pool = pools[properties.location.id];
  if (pool == nullptr) {
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;  // The caller may be capturing.
    uint64_t keep_all = UINT64_MAX;
    cudaThreadExchangeStreamCaptureMode(&mode);
    if (cudaMemPoolCreate(&pool, &properties) == cudaSuccess) {
      cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all);
    }
    cudaThreadExchangeStreamCaptureMode(&mode);
  }
  void* cells = nullptr;
  return pool && cudaMallocFromPoolAsync(&cells, bytes, pool, stream) == cudaSuccess ? cells
                                                                                     : nullptr;
}

inline void free_scratch(void* cells, cudaStream_t stream) { cudaFreeAsync(cells, stream); }

// Waits for the stream, and reads one cell.
template <typename T>
T fetch(const T* cell, cudaStream_t stream) {
  T value = {};
  cudaMemcpyAsync(&value, cell, sizeof value, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  return value;
}

inline bool is_healthy() { return cudaPeekAtLastError() == cudaSuccess; }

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
// Vendor primitives: end.
