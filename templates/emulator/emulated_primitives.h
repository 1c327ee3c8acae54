// Takes the place of the emitted file's vendor primitives, inside whatever namespace holds them.
#pragma once

template <typename V>
V load_aligned(const void* from) {
  ::heddle_emulator::check_vector_access(from, sizeof(V), "vector load");
  return *static_cast<const V*>(from);
}

template <typename V>
void store_aligned(void* to, const V& value) {
  ::heddle_emulator::check_vector_access(to, sizeof(V), "vector store");
  *static_cast<V*>(to) = value;
}

template <typename V>
V load_for_once(const void* from) {
  return load_aligned<V>(from);
}

inline void atomic_add_four(float* cells, const float* amounts) {
  ::heddle_emulator::check_vector_access(cells, 4 * sizeof(float), "vector atomic");
  for (int e = 0; e < 4; ++e) atomicAdd(&cells[e], amounts[e]);
}

// Reads the cell, so that one outside its array faults.
template <typename T>
void prefetch(const T* cell) {
  [[maybe_unused]] const T value = *static_cast<const volatile T*>(cell);
}

// Blocks run one at a time here. So that one may find another unfinished, half the loads of a word
// still see what its last store replaced.
struct ReplacedWord {
  const uint64_t* word;
  uint64_t value;
};

inline ReplacedWord& replaced_at(const uint64_t* word) {
  static ReplacedWord words[256];
  return words[reinterpret_cast<uintptr_t>(word) / sizeof *word % 256];
}

inline uint64_t load_relaxed(const uint64_t* word) {
  static uint64_t dice = 0;
  dice = dice * 6364136223846793005U + 1;
  return dice >> 63 != 0 && replaced_at(word).word == word ? replaced_at(word).value : *word;
}

inline void store_relaxed(uint64_t* word, uint64_t value) {
  replaced_at(word) = {word, *word};
  *word = value;
}

template <typename T>
void copy_async(T* to, const T* from) {
  ::heddle_emulator::start_copy(to, from, sizeof(T));
}

template <typename T, typename Fill>
void copy_async_or_fill(T* to, bool exists, const T* from, Fill fill) {
  copy_async(to, exists ? from : nullptr);
  if (!exists) *to = fill;
}

template <typename V>
void stream_async(V* to, const void* from) {
  const auto& machine = ::heddle_emulator::machine;
  if (machine.copies_land_in_a_row || (machine.copy_widths & sizeof(V)) == 0)
    return store_aligned(to, load_aligned<V>(from));
  copy_async(to, static_cast<const V*>(from));
}

inline void commit_copies() { ::heddle_emulator::commit_copy_group(); }

template <int Pending>
void wait_copies() {
  ::heddle_emulator::wait_for_copy_groups(Pending);
}

template <typename A, typename B, typename Sum>
Sum dot_words(uint32_t a, uint32_t b, Sum sum) {
  auto total = static_cast<uint32_t>(sum);
  for (size_t e = 0; e < sizeof a / sizeof(A); ++e)
    total +=
        int64_t{static_cast<A>(a >> 8 * sizeof(A) * e)} * static_cast<B>(b >> 8 * sizeof(B) * e);
  return static_cast<Sum>(total);
}

inline uint32_t shuffle_word(uint32_t word, int source, int width) {
  return ::heddle_emulator::shuffle_among_lanes(word, source, width);
}

inline void sync_lanes(int width) { shuffle_word(0, 0, width); }

inline int64_t size_of_card(cudaDeviceAttr attribute) {
  int size = 0;
  cudaDeviceGetAttribute(&size, attribute, 0);
  return size;
}

inline int64_t multiprocessors() { return size_of_card(cudaDevAttrMultiProcessorCount); }

inline int64_t card_threads() {
  return multiprocessors() * size_of_card(cudaDevAttrMaxThreadsPerMultiProcessor);
}

inline int blocks_together() { return ::heddle_emulator::resident_blocks; }

// `launch_together(name, ..` becomes `launch_together(name, {"name"}, ..`.
template <typename... Parameters, typename... Arguments>
void launch_together(void (*function)(Parameters...), ::heddle_emulator::Kernel kernel, int blocks,
                     int threads, cudaStream_t stream, Arguments... arguments) {
  kernel.is_cooperative = true;
  ::heddle_emulator::Launch(function, kernel, blocks, threads, 0, stream)(arguments...);
}

inline void sync_grid(int line = __builtin_LINE()) { ::heddle_emulator::wait_for_grid(line); }

inline void* allocate_scratch(size_t bytes, cudaStream_t /*stream*/) {
  void* cells = nullptr;
  return cudaMalloc(&cells, bytes) == cudaSuccess ? cells : nullptr;
}

inline void free_scratch(void* cells, cudaStream_t /*stream*/) { cudaFree(cells); }

inline bool find_mapping(const void* cell, uintptr_t* begin, size_t* bytes) {
  return ::heddle_emulator::find_allocation(reinterpret_cast<uintptr_t>(cell), begin, bytes);
}

inline bool find_allocation(const void* cell, uintptr_t* begin, uintptr_t* end) {
  size_t bytes = 0;
  const bool found = find_mapping(cell, begin, &bytes);
  *end = *begin + bytes;
  return found;
}

template <typename T>
void clear(T* cells, size_t count, cudaStream_t /*stream*/) {
  memset(cells, 0, count * sizeof(T));
}

template <typename T>
const T* device_address(const T* table) {
  return table;
}

template <typename T>
T fetch(const T* cell, cudaStream_t stream) {
  T value = {};
  cudaMemcpyAsync(&value, cell, sizeof value, cudaMemcpyDeviceToHost, stream);
  return value;
}

inline bool fetch_bytes(void* to, const void* from, size_t bytes, cudaStream_t stream) {
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream) == cudaSuccess;
}

inline bool is_healthy() { return cudaPeekAtLastError() == cudaSuccess; }

// Emulated code is compiled without contraction, so each operator rounds once.
template <typename T>
T add_rn(T a, T b) {
  return a + b;
}

template <typename T>
T sub_rn(T a, T b) {
  return a - b;
}

template <typename T>
T mul_rn(T a, T b) {
  return a * b;
}

template <typename T>
T div_rn(T a, T b) {
  return a / b;
}

inline float sqrt_rn(float a) { return __builtin_sqrtf(a); }
inline double sqrt_rn(double a) { return __builtin_sqrt(a); }

inline float inverse_root(float x) { return 1.0f / __builtin_sqrtf(x); }

#ifdef __FLT16_MAX__
inline float from_half(uint16_t bits) {
  _Float16 value;
  memcpy(&value, &bits, sizeof bits);
  return value;
}

template <typename T>
uint16_t to_half(T value) {
  const auto half = static_cast<_Float16>(value);
  uint16_t bits;
  memcpy(&bits, &half, sizeof bits);
  return bits;
}
#endif
