template <typename A, typename B>
__host__ __device__ auto min(A a, B b) {
  return b < a ? b : a;
}

template <typename A, typename B>
__host__ __device__ auto max(A a, B b) {
  return a < b ? b : a;
}

__host__ __device__ inline int64_t abs(int64_t value) { return value < 0 ? -value : value; }

// The addresses from an array's first cell in use to just past its last.
struct Span {
  uintptr_t begin, end;
  uintptr_t width = 0, pitch = 0;  // If set, only so many bytes from every pitch on are in use.
};

template <typename T>
__host__ __device__ Span span(const T* array, int64_t begin, int64_t end) {
  const auto base = reinterpret_cast<uintptr_t>(array);
  if (array == nullptr) return {0, 0};  // An optional array, which is not in use.
  return {base + begin * sizeof(T), base + end * sizeof(T)};
}

template <typename T>
Span span_of_rows(const T* array, int64_t begin, int64_t end, int64_t width, int64_t pitch) {
  const Span all = span(array, begin, end);
  return {all.begin, all.end, width * sizeof(T), abs(pitch) * sizeof(T)};
}

// Empty unless `first` is at most `last`.
template <typename T>
__host__ __device__ Span span_between(const T* array, int64_t first, int64_t last) {
  return first <= last ? span(array, first, last + 1) : Span{0, 0};
}

inline Span common(Span a, Span b) { return {max(a.begin, b.begin), min(a.end, b.end)}; }

__host__ __device__ inline bool apart(Span a, Span b) {
  if (a.end <= b.begin || b.end <= a.begin) return true;
  if (a.pitch == 0 || a.pitch != b.pitch) return false;
  // Their rows may take turns, as do those of a matrix's left and right halves.
  const uintptr_t gap = (b.begin % a.pitch + a.pitch - a.begin % a.pitch) % a.pitch;
  return gap >= a.width && a.pitch - gap >= b.width;
}

// How many cells lie between a view of a table's rows and the row at `address`.
template <int Words = 1, typename T>
__host__ __device__ int64_t row_start(const T* view, uint64_t address) {
  return static_cast<int64_t>(address - reinterpret_cast<uintptr_t>(view)) / int64_t{sizeof(T)};
}

__host__ __device__ inline int64_t tiles_in(int64_t extent, int64_t tile) {
  return (extent + tile - 1) / tile;
}

// One loop's trip, out of the `number` that counts several as one. The outermost needs no `base`.
__device__ inline int64_t digit(uint64_t number, uint64_t unit, uint64_t base = 0) {
  return static_cast<int64_t>(base == 0 ? number / unit : number / unit % base);
}

// Whether 0 <= value < count, in one comparison.
__device__ inline bool in_range(int64_t value, int64_t count) {
  return static_cast<uint64_t>(value) < static_cast<uint64_t>(count > 0 ? count : 0);
}

// Keeps the host's compiler from fusing a product into a sum.
template <typename T>
T rounded(T product) {
  const volatile T kept = product;
  return kept;
}

// Cells from the host's heap that start on a cache line, or null where there are not so many.
template <typename T>
struct Buffer {
  explicit Buffer(size_t count) {
    if (count > PTRDIFF_MAX / sizeof(T) - 64) return;
    block = static_cast<char*>(__builtin_malloc(count * sizeof(T) + 64));
    if (block) cells = reinterpret_cast<T*>(block + 64 - reinterpret_cast<uintptr_t>(block) % 64);
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() { __builtin_free(block); }
  char* block = nullptr;
  T* cells = nullptr;
};

// A bfloat16 is the upper half of a float, and travels as its bits.
__host__ __device__ inline float from_bfloat(uint16_t bits) {
  const uint32_t word = uint32_t{bits} << 16;
  float value;
  memcpy(&value, &word, sizeof value);
  return value;
}

// Rounds to nearest, and ties to even. A NaN stays one.
__host__ __device__ inline uint16_t to_bfloat(float value) {
  uint32_t word;
  memcpy(&word, &value, sizeof word);
  const bool is_nan = (word & 0x7fffffff) > 0x7f800000;
  return static_cast<uint16_t>((is_nan ? word | 0x400000 : word + 0x7fff + (word >> 16 & 1)) >> 16);
}
// The float in between is rounded to odd, so that the number is in effect rounded once.
__host__ __device__ inline uint16_t to_bfloat(double value) {
  auto near = static_cast<float>(value);
  uint32_t word;
  memcpy(&word, &near, sizeof word);
  if (near < value || near > value) word = (word - (fabsf(near) > fabs(value) ? 1 : 0)) | 1;
  memcpy(&near, &word, sizeof word);
  return to_bfloat(near);
}

template <typename To, typename From>
__host__ __device__ To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

template <typename T>
__host__ __device__ int count_ones(T word) {
#ifdef __CUDA_ARCH__
  return sizeof word > 4 ? __popcll(word) : __popc(static_cast<uint32_t>(word));
#else
  return __builtin_popcountll(word);
#endif
}

template <typename T>
__host__ __device__ int leading_zeros(T word) {
#ifdef __CUDA_ARCH__
  return sizeof word > 4 ? __clzll(static_cast<int64_t>(word)) : __clz(static_cast<int>(word));
#else
  return (word == 0 ? 64 : __builtin_clzll(word)) - (64 - 8 * static_cast<int>(sizeof word));
#endif
}

template <typename T>
__host__ __device__ T swap_bytes(T word) {
  T swapped = 0;
  for (size_t at = 0; at < sizeof word; ++at)
    swapped = static_cast<T>(swapped << 8 | (word >> 8 * at & 255));
  return swapped;
}

// The two results of frexp.
template <typename T>
__host__ __device__ T fraction_of(T value) {
  int exponent = 0;
  return frexp(value, &exponent);
}

template <typename T>
__host__ __device__ int exponent_of(T value) {
  int exponent = 0;
  return isfinite(frexp(value, &exponent)) ? exponent : 0;
}
