template <typename A, typename B>
__host__ __device__ auto min(A a, B b) {
  return b < a ? b : a;
}

template <typename A, typename B>
__host__ __device__ auto max(A a, B b) {
  return a < b ? b : a;
}

inline int64_t abs(int64_t value) { return value < 0 ? -value : value; }

// The addresses from an array's first cell in use to just past its last.
struct Span {
  uintptr_t begin, end;
};

template <typename T>
Span span(const T* array, int64_t begin, int64_t end) {
  const auto base = reinterpret_cast<uintptr_t>(array);
  return {base + begin * sizeof(T), base + end * sizeof(T)};
}

inline bool apart(Span a, Span b) { return a.end <= b.begin || b.end <= a.begin; }

__host__ __device__ inline int64_t tiles_in(int64_t extent, int64_t tile) {
  return (extent + tile - 1) / tile;
}

// Too many blocks along x fail the launch. Along y and z, threads stride over the rest.
inline dim3 grid_of(int64_t x, int64_t y = 1, int64_t z = 1) {
  return {static_cast<unsigned>(min(x, UINT32_MAX)), static_cast<unsigned>(min(y, 65535)),
          static_cast<unsigned>(min(z, 65535))};
}

inline dim3 grid_for(dim3 block, int64_t x, int64_t y = 1, int64_t z = 1) {
  return grid_of(tiles_in(x, block.x), tiles_in(y, block.y), z);
}

// Rows that need few threads share a block.
inline dim3 block_for(unsigned threads, int64_t row) {
  unsigned x = threads;
  while (x > 1 && x / 2 >= row) x /= 2;
  return {x, threads / x, 1};
}

template <typename T, int N>
struct alignas(N * sizeof(T)) Vector {
  T lanes[N];
  __device__ T& operator[](int lane) { return lanes[lane]; }
  __device__ const T& operator[](int lane) const { return lanes[lane]; }
};

// How many cells past the boundary of a vector of N this one lies.
template <int N, typename T>
__device__ int shift_of(const T* cell) {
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

template <int N, typename T>
__device__ Vector<T, N> load(const T* from) {
  return load_aligned<Vector<T, N>>(from);
}

template <int N, typename T>
__device__ void load_into(T* registers, const T* from) {
  const Vector<T, N> vector = load<N>(from);
#pragma unroll
  for (int e = 0; e < N; ++e) registers[e] = vector[e];
}

// Reads the aligned vectors that cover N cells at any address, and shifts the cells out of them.
// Selects stand in for branches, so that the loads of several arrays can be in flight together.
template <int N, typename T>
__device__ Vector<T, N> load_shifted(const T* from) {
  constexpr int count = N * sizeof(T) / 4;
  Vector<T, N> vector;
  if constexpr (count == 0) {
    for (int e = 0; e < N; ++e) vector[e] = from[e];
  } else {
    using Words = Vector<uint32_t, count>;
    const int shift = shift_of<N>(from);
    const int bytes = shift * sizeof(T);
    const Words low = load_aligned<Words>(from - shift);
    const Words high = shift == 0 ? Words{} : load_aligned<Words>(from - shift + N);
    uint32_t words[2 * count];
#pragma unroll
    for (int w = 0; w < 2 * count; ++w) words[w] = w < count ? low[w] : high[w - count];
#pragma unroll
    for (int by = count / 2; by > 0; by /= 2) {
#pragma unroll
      for (int w = 0; w < count + by; ++w) words[w] = bytes & (4 * by) ? words[w + by] : words[w];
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

template <typename T, typename Amount>
__device__ void atomic_add(T* cell, Amount amount) {
  if constexpr (sizeof(T) == 8 && T(0.5) == 0) {
    atomicAdd(reinterpret_cast<unsigned long long*>(cell), static_cast<T>(amount));
  } else {
    atomicAdd(cell, static_cast<T>(amount));
  }
}

// Device memory for the work that is enqueued while this lives.
template <typename T>
struct Scratch {
  Scratch(size_t count, cudaStream_t stream)
      : cells(static_cast<T*>(allocate_scratch(count * sizeof(T), stream))), stream(stream) {}
  Scratch(const Scratch&) = delete;
  ~Scratch() {
    if (cells != nullptr) free_scratch(cells, stream);
  }
  T* cells;
  cudaStream_t stream;
};

// Keeps the host's compiler from fusing a product into a sum.
template <typename T>
T rounded(T product) {
  const volatile T kept = product;
  return kept;
}
