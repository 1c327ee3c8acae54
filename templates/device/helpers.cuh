// An array lies within the allocation that its pointer is in. Where that is unknown, anywhere.
inline Span allocation_of(const void* array) {
  Span found = {0, 0};
  return array == nullptr || find_allocation(array, &found.begin, &found.end)
             ? found
             : Span{0, UINTPTR_MAX};
}

// Memory that can be read, whether or not the array has all of it. Where that is unknown, none.
inline Span existing_around(const void* array) {
  uintptr_t begin = 0;
  size_t bytes = 0;
  return array && find_mapping(array, &begin, &bytes) ? Span{begin, begin + bytes} : Span{0, 0};
}

// Copies the memory around a cell to `to`, which has room for `most` bytes, and says what that is.
inline Span read_around(uintptr_t cell, bool /*exists*/, char* to, size_t most, void* stream) {
  const Span all = existing_around(reinterpret_cast<const void*>(cell));
  const Span part = common(all, {cell - cell % most, cell - cell % most + most});
  const bool is_read = part.begin < part.end &&
                       fetch_bytes(to, reinterpret_cast<const void*>(part.begin),
                                   part.end - part.begin, static_cast<cudaStream_t>(stream));
  return is_read ? part : Span{0, 0};
}

template <typename T>
__device__ bool holds(Span memory, const T* array, int64_t subscript) {
  const uintptr_t cell = reinterpret_cast<uintptr_t>(array) + subscript * sizeof(T);
  return cell >= memory.begin && cell < memory.end && memory.end - cell >= sizeof(T);
}

// Too many blocks along x fail the launch. Along y and z, threads stride over the rest.
inline dim3 grid_of(int64_t x, int64_t y = 1, int64_t z = 1) {
  return {static_cast<unsigned>(min(x, UINT32_MAX)), static_cast<unsigned>(min(y, 65535)),
          static_cast<unsigned>(min(z, 65535))};
}

inline dim3 grid_for(dim3 block, int64_t x, int64_t y = 1, int64_t z = 1) {
  return grid_of(tiles_in(x, block.x), tiles_in(y, block.y), z);
}

// The blocks along x that one launch may have. A grid that is too large even so stays whole, and
// fails.
inline int64_t slice_blocks(dim3 grid, dim3 block, int64_t most_threads) {
  return grid.x > INT32_MAX ? grid.x : most_threads / block.x;
}

inline dim3 slice_of(dim3 grid, int64_t first_block, int64_t blocks) {
  return {static_cast<unsigned>(min(grid.x - first_block, blocks)), grid.y, grid.z};
}

// Rows that need few threads share a block.
inline dim3 block_for(unsigned threads, int64_t row) {
  unsigned x = threads;
  while (x > 1 && x / 2 >= row) x /= 2;
  return {x, threads / x, 1};
}

template <typename T, int N>
struct alignas((N & -N) * sizeof(T)) Vector {
  T lanes[N];
  __device__ T& operator[](int lane) { return lanes[lane]; }
  __device__ const T& operator[](int lane) const { return lanes[lane]; }
};

// How many cells past the boundary of a vector of N this one lies.
template <int N, typename T>
__host__ __device__ int shift_of(const T* cell) {
  return reinterpret_cast<uintptr_t>(cell) / sizeof(T) % N;
}

// A loop as a head of single cells, whole vectors, and a remainder. `edges` counts both ends.
struct Sections {
  int64_t head, vectors, edges;
};

// Aligns the vectors to `output`. If an input is then shifted, a vector's worth is left at each
// end, so that the aligned vectors which cover the input stay inside it.
template <int N, typename T, typename... Inputs>
__device__ Sections split(int64_t count, const T* output, const Inputs*... inputs) {
  const int shift = shift_of<N>(output);
  const int margin = (... || (shift_of<N>(inputs) != shift)) ? N : 0;
  const int head = (-shift & (N - 1)) + margin;
  const int64_t vectors = static_cast<uint64_t>(max(count - head - margin, 0)) / N;
  return {head, vectors, count - vectors * N};
}

// For iterations that take several neighbouring cells each. Those of `output` are Stride apart, and
// get the best alignment that they can have. A vector's worth is always left at each end.
template <int N, int Stride, typename T>
__device__ Sections split_fields(int64_t count, const T* output) {
  constexpr int unit = Stride & -Stride;
  constexpr int odd = Stride / unit;
  constexpr int inverse = odd * odd * odd;  // Modulo 16.
  const int head = (-(shift_of<N * unit>(output) / unit) * inverse & (N - 1)) + N;
  const int64_t vectors = static_cast<uint64_t>(max(count - head - N, 0)) / N;
  return {head, vectors, count - vectors * N};
}

// The iterations before a slot, where each single cell and each vector of N takes one, in order.
template <int N>
__device__ int64_t cells_before(Sections part, int64_t slot) {
  return slot + max(min(slot - part.head, part.vectors), 0) * (N - 1);
}

template <int N, typename T>
__device__ Vector<T, N> load(const T* from) {
  return load_aligned<Vector<T, N>>(from);
}

// Count cells, in runs of N that lie Gap apart.
template <int N, int Count, int Gap, typename T>
__device__ void load_runs(T* registers, const T* from) {
#pragma unroll
  for (int run = 0; run < Count / N; ++run) {
    const Vector<T, N> vector = load<N>(from + run * Gap);
    memcpy(&registers[run * N], &vector, sizeof vector);
  }
}

// Reads the aligned vectors that cover N cells at any address, and shifts the cells out of them.
// Selects stand in for branches, so that the loads of several arrays can be in flight together.
template <int N, int Width = N, typename T>
__device__ Vector<T, N> load_shifted(const T* from) {
  constexpr int step = Width * sizeof(T) / 4;
  constexpr int count = (N + Width - 1) / Width * step;
  Vector<T, N> vector;
  if constexpr (step == 0) {
    for (int e = 0; e < N; ++e) vector[e] = from[e];
  } else {
    using Words = Vector<uint32_t, step>;
    const int shift = shift_of<Width>(from);
    const int bytes = shift * sizeof(T);
    uint32_t words[count + step];
#pragma unroll
    for (int v = 0; v <= count / step; ++v) {
      const int first = v * Width - shift;
      const Words part = first < N ? load_aligned<Words>(from + first) : Words{};
      for (int w = 0; w < step; ++w) words[v * step + w] = part[w];
    }
#pragma unroll
    for (int by = step / 2; by > 0; by /= 2) {
#pragma unroll
      for (int w = 0; w < count + step / 2; ++w) {
        const uint32_t kept = words[w];
        const uint32_t moved = words[w + by];
        words[w] = bytes & (4 * by) ? moved : kept;
      }
    }
    if constexpr (sizeof(T) < 4) {
#pragma unroll
      for (int w = 0; w < count; ++w) words[w] = __funnelshift_r(words[w], words[w + 1], 8 * bytes);
    }
    memcpy(&vector, words, sizeof vector);
  }
  return vector;
}

template <typename T, int N>
__device__ void store(T* to, const Vector<T, N>& vector) {
  store_aligned(to, vector);
}

// Stores N cells at any address: as one vector where that is aligned, else one by one.
template <typename T, int N>
__device__ void store_shifted(T* to, const Vector<T, N>& vector) {
  if (shift_of<N>(to) == 0) return store(to, vector);
#pragma unroll
  for (int e = 0; e < N; ++e) to[e] = vector[e];
}

// Stores the cells whose bits are set: as vectors where those are whole and aligned, else singly.
template <int Width, typename T, int N>
__device__ void store_cells(T* to, const Vector<T, N>& cells, uint64_t mask = UINT64_MAX) {
  constexpr uint64_t whole = (1 << Width) - 1;
#pragma unroll
  for (int first = 0; first < N; first += Width) {
    const uint64_t bits = (N > 64 ? mask : mask >> first) & whole;
    if (first + Width <= N && bits == whole && shift_of<Width>(to) == 0) {
      Vector<T, Width> part;
      for (int e = 0; e < Width; ++e) part[e] = cells[first + e];
      store(to + first, part);
    } else {
#pragma unroll
      for (int e = 0; e < Width; ++e) {
        if (first + e < N && (bits >> e & 1)) to[first + e] = cells[first + e];
      }
    }
  }
}

// Whether this cell, and every one a multiple of `stride` on, starts a vector of N.
template <int N, typename T>
__host__ __device__ bool is_aligned(const T* cell, int64_t stride) {
  return shift_of<N>(cell) == 0 && stride % N == 0;
}

template <int N, typename T>
__device__ void copy_vector_async(T* to, const T* from) {
  copy_async(reinterpret_cast<Vector<T, N>*>(to), reinterpret_cast<const Vector<T, N>*>(from));
}

__device__ inline void copy_word_async(uint32_t* to, const void* from) {
  copy_async(to, static_cast<const uint32_t*>(from));
}

// N cells, `stride` apart, as one word with the first in its lowest bits. From `count` on, zeros.
template <int N, typename T>
__device__ uint32_t pack(const T* from, int64_t stride, int64_t count = N) {
  constexpr int bits = 8 * sizeof(T);
  uint32_t word = 0;
#pragma unroll
  for (int e = 0; e < N; ++e) {
    if (e < count) word |= (from[e * stride] & ((1u << bits) - 1)) << e * bits;
  }
  return word;
}

// So many blocks a multiprocessor, or as many as fit on a card that may hold fewer threads.
constexpr int resident(int threads, int blocks) {
  return threads * blocks <= resident_threads ? blocks : resident_threads / threads;
}

// With a multiplier and a shift that divide any number up to `most` by the value.
struct Divisor {
  int64_t value;
  unsigned multiplier, shift, most;
};

inline Divisor divisor_of(int64_t value) {
  if (value < 1 || value > UINT32_MAX) return {value, 0, 0, 0};
  unsigned shift = 0;
  while (int64_t{1} << shift < value) ++shift;
  const uint64_t excess = (uint64_t{1} << shift) - value;
  return {value, static_cast<unsigned>((excess << 32) / value + 1), shift, UINT32_MAX};
}

template <typename T>
__device__ T divided(T number, Divisor by) {
  constexpr bool always_fits = sizeof(T) == 4 && T(-1) > 0;
  if (!always_fits && static_cast<uint64_t>(number) > by.most) return number / T(by.value);
  const uint64_t low = static_cast<unsigned>(number);
  return static_cast<unsigned>(((low * by.multiplier >> 32) + low) >> by.shift);
}

template <typename T>
__device__ T modulo(T number, Divisor by) {
  return number - divided(number, by) * T(by.value);
}

// What quotient() takes in place of the divisor.
__host__ __device__ inline unsigned reciprocal(int divisor) {
  return (1u << 31) / max(divisor, 1) + 1;
}

// number / divisor, for a number within a shared tile.
__device__ inline int quotient(int number, unsigned inverse) {
  return static_cast<int>(uint64_t{2u * number} * inverse >> 32);
}

// The hardware's atomic add flushes subnormals, which only a very small amount can show.
__device__ inline void atomic_add_float(float* cell, float amount) {
  if (!(fabsf(amount) < 0x1p-100f)) return (void)atomicAdd(cell, amount);
  auto* const word = reinterpret_cast<unsigned*>(cell);
  for (unsigned seen = *word, held = ~seen; held != seen;) {
    held = seen;
    const unsigned sum = __float_as_uint(__uint_as_float(held) + amount);
    if (sum != held) seen = atomicCAS(word, held, sum);
  }
}

template <typename T, typename Amount>
__device__ void atomic_add(T* cell, Amount amount) {
  if constexpr (sizeof(T) == 8 && T(0.5) == 0) {
    atomicAdd(reinterpret_cast<unsigned long long*>(cell), static_cast<T>(amount));
  } else {
    atomicAdd(cell, static_cast<T>(amount));
  }
}

// Device memory for the work that is enqueued while this lives. Null if there are no cells, or if
// this call or an earlier one fails.
template <typename T>
struct Scratch {
  Scratch(size_t count, cudaStream_t stream)
      : cells(count > 0 && is_healthy()
                  ? static_cast<T*>(allocate_scratch(count * sizeof(T), stream))
                  : nullptr),
        stream(stream) {}
  Scratch(const Scratch&) = delete;
  ~Scratch() {
    if (cells != nullptr) free_scratch(cells, stream);
  }
  T* cells;
  cudaStream_t stream;
};
