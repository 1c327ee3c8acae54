// Older HIP headers copy byte by byte.
__host__ __device__ inline void memcpy(void* to, const void* from, size_t bytes) {
  __builtin_memcpy(to, from, bytes);
}

template <typename V>
__device__ V load_aligned(const void* from) {
  return *static_cast<const V*>(from);
}

// As words, since older compilers would store a struct of narrow cells in pieces.
template <typename V>
__device__ void store_aligned(void* to, const V& value) {
#ifdef __HIP_DEVICE_COMPILE__
  if constexpr (sizeof(V) == 16 && alignof(V) == 16) {
    typedef uint32_t Words __attribute__((ext_vector_type(4), may_alias));
    *static_cast<Words*>(to) = __builtin_bit_cast(Words, value);
    return;
  }
#endif
  *static_cast<V*>(to) = value;
}

// These cards have no instruction that only brings a cell into the cache.
template <typename T>
__device__ void prefetch(const T* /*cell*/) {}

// For a word that other blocks read or write meanwhile. It orders no other access.
__device__ inline uint64_t load_relaxed(const uint64_t* word) {
  return __atomic_load_n(word, __ATOMIC_RELAXED);
}

__device__ inline void store_relaxed(uint64_t* word, uint64_t value) {
  __atomic_store_n(word, value, __ATOMIC_RELAXED);
}

// Starts to copy one cell from global memory to LDS. The hardware takes one address for the wave,
// and adds each lane's offset, so `to` must run on from lane to lane.
template <typename T>
__device__ void copy_async(T* to, const T* from) {
#if defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_global_load_lds)
  const auto source = (__attribute__((address_space(1))) void*)from;
  const auto wave_start = (__attribute__((address_space(3))) void*)(to - threadIdx.x % warp_lanes);
  if constexpr (sizeof(T) == 4)
    return __builtin_amdgcn_global_load_lds(source, wave_start, 4, 0, 0);
#ifdef __gfx950__
  if constexpr (sizeof(T) == 16)
    return __builtin_amdgcn_global_load_lds(source, wave_start, 16, 0, 0);
#endif
#endif
  *to = *from;
}

// The same, for a cell that may not exist.
template <typename T, typename Fill>
__device__ void copy_async_or_fill(T* to, bool exists, const T* from, Fill fill) {
  if (exists) return copy_async(to, from);
  *to = fill;
}

// Copies a piece to any place in LDS, which takes registers here.
template <typename V>
__device__ void stream_async(V* to, const void* from) {
  store_aligned(to, load_aligned<V>(from));
}

// Copies have no groups here: a wait is for all of them.
__device__ inline void commit_copies() {}

// Without this a compiler may wait only after the barrier, too late for the other waves.
template <int Pending>
__device__ void wait_copies() {
  asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
}

// Adds the products of the A's in `a` and the B's in `b`. It wraps around. The file may be built
// for a card that lacks the instruction for these widths and signs.
template <typename A, typename B, typename Sum>
__device__ Sum dot_words(uint32_t a, uint32_t b, Sum sum) {
#ifdef __HIP_DEVICE_COMPILE__
  [[maybe_unused]] constexpr int kind = 4 * (sizeof(A) == 2) + 2 * (A(-1) > 0) + (B(-1) > 0);
  using Pair [[maybe_unused]] = A __attribute__((ext_vector_type(4 / sizeof(A))));
#if __has_builtin(__builtin_amdgcn_sudot4)
  if constexpr (kind < 4) return __builtin_amdgcn_sudot4(A(-1) < 0, a, B(-1) < 0, b, sum, false);
#endif
#if __has_builtin(__builtin_amdgcn_sdot4)
  if constexpr (kind == 0) return __builtin_amdgcn_sdot4(a, b, sum, false);
#endif
#if __has_builtin(__builtin_amdgcn_udot4)
  if constexpr (kind == 3) return __builtin_amdgcn_udot4(a, b, sum, false);
#endif
#if __has_builtin(__builtin_amdgcn_sdot2)
  if constexpr (kind == 4)
    return __builtin_amdgcn_sdot2(__builtin_bit_cast(Pair, a), __builtin_bit_cast(Pair, b), sum, 0);
  if constexpr (kind == 7)
    return __builtin_amdgcn_udot2(__builtin_bit_cast(Pair, a), __builtin_bit_cast(Pair, b), sum, 0);
#endif
#endif
  auto total = static_cast<uint32_t>(sum);
  for (unsigned shift = 0; shift < 32; shift += 8 * sizeof(A))
    total += uint32_t(static_cast<A>(a >> shift)) * uint32_t(static_cast<B>(b >> shift));
  return static_cast<Sum>(total);
}

// Gives the word of lane number `source` modulo `width`, in this thread's group of `width` lanes.
__device__ inline uint32_t shuffle_word(uint32_t word, int source, int width) {
  return __shfl(word, source & (width - 1), width);
}

// The lanes of a wave run in step, so only the compiler must be kept from moving accesses.
__device__ inline void sync_lanes(int /*width*/) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// Hides how a value was made, so that no flag can fuse or regroup it with the next operation.
// HIP's own __fmul_rn is a plain product, which may be fused.
template <typename T>
__device__ T settled(T value) {
#ifdef __HIP_DEVICE_COMPILE__
  asm("" : "+v"(value));
#endif
  return value;
}

template <typename T>
__device__ T add_rn(T a, T b) {
  return settled(a + b);
}

template <typename T>
__device__ T sub_rn(T a, T b) {
  return settled(a - b);
}

template <typename T>
__device__ T mul_rn(T a, T b) {
  return settled(a * b);
}

// Flags may coarsen a float quotient or root. The double one, rounded again, is the exact one.
template <typename T>
__device__ T div_rn(T a, T b) {
  return static_cast<T>(settled(settled<double>(a) / settled<double>(b)));
}

template <typename T>
__device__ T sqrt_rn(T a) {
  return static_cast<T>(settled(sqrt(settled<double>(a))));
}

// Half-precision cells travel as their bits.
__host__ __device__ inline float from_half(uint16_t bits) {
  _Float16 value;
  heddle::memcpy(&value, &bits, sizeof bits);
  return value;
}

template <typename T>
__host__ __device__ uint16_t to_half(T value) {
  const auto half = static_cast<_Float16>(value);
  uint16_t bits;
  heddle::memcpy(&bits, &half, sizeof bits);
  return bits;
}

inline bool find_mapping(const void* cell, uintptr_t* begin, size_t* bytes) {
  hipDeviceptr_t base = nullptr;
  const bool found = hipMemGetAddressRange(&base, bytes, const_cast<void*>(cell)) == hipSuccess;
  if (!found) (void)hipGetLastError();
  *begin = reinterpret_cast<uintptr_t>(base);
  return found;
}

// For memory that is mapped in pieces HIP may give only one, which an array can reach beyond.
inline bool find_allocation(const void* /*cell*/, uintptr_t* /*begin*/, uintptr_t* /*end*/) {
  return false;
}

template <typename V>
__device__ V load_for_once(const void* from) {
  return load_aligned<V>(from);
}

__device__ inline void atomic_add_four(float* cells, const float* amounts) {
  for (int e = 0; e < 4; ++e) atomicAdd(&cells[e], amounts[e]);
}

__device__ inline float inverse_root(float x) { return 1.0f / sqrtf(x); }
