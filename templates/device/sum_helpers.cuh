// N cells, which start on a multiple of Width. Where that is half a word, the two half words at
// the ends are loaded singly, since the words around them may not exist.
template <int N, int Width, typename T>
__device__ Vector<T, N> load_run(const T* from) {
  constexpr int step = Width * sizeof(T) / 4;
  constexpr int count = N * sizeof(T) / 4;
  uint32_t words[count];
  if constexpr (step > 0) {
#pragma unroll
    for (int v = 0; v < N / Width; ++v) {
      const auto part = load_aligned<Vector<uint32_t, step>>(from + v * Width);
      for (int w = 0; w < step; ++w) words[v * step + w] = part[w];
    }
  } else {
    const auto* halves = reinterpret_cast<const uint16_t*>(from);
    const int odd = shift_of<2>(halves);
    const uint32_t ends = halves[odd ? 0 : 2 * count - 2] | uint32_t{halves[2 * count - 1]} << 16;
    uint32_t before = ends << 16;
#pragma unroll
    for (int w = 0; w < count; ++w) {
      const uint32_t word =
          w + 1 < count ? load_aligned<uint32_t>(halves + odd + 2 * w) : ends >> 16 * odd;
      words[w] = __byte_perm(before, word, odd ? 0x5432 : 0x7654);
      before = word;
    }
  }
  Vector<T, N> run;
  memcpy(&run, words, sizeof run);
  return run;
}

// The byte becomes the last bits of 2^23, which is then taken away. That is faster than converting.
template <typename T, int N>
__device__ float byte_as_float(const Vector<T, N>& bytes, int e) {
  constexpr uint32_t bias = T(-1) < 0 ? 128 : 0;
  uint32_t words[N / 4];
  memcpy(words, &bytes, sizeof words);
  const uint32_t bits = __byte_perm(words[e / 4] ^ bias * 0x01010101, 0x4b000000, 0x7440 + e % 4);
  return __uint_as_float(bits) - (0x1p23f + bias);
}

template <int N, typename T>
__device__ Vector<T, N> load_streamed(const T* from) {
  if constexpr (N * sizeof(T) != 16) {
    return load<N>(from);
  } else {
    return load_for_once<Vector<T, N>>(from);
  }
}

// At any address. One instruction serves where they are aligned, and no amount is very small.
__device__ inline void atomic_add_vector(float* cells, const Vector<float, 4>& amounts) {
  bool is_plain = shift_of<4>(cells) == 0;
  for (const float amount : amounts.lanes) is_plain &= !(fabsf(amount) < 0x1p-100f);
  if (is_plain) return atomic_add_four(cells, amounts.lanes);
#pragma unroll
  for (int e = 0; e < 4; ++e) atomic_add_float(&cells[e], amounts[e]);
}

// Adds to a list whose first cell counts the rest.
__device__ inline void enlist(uint64_t* list, int64_t number) {
  list[1 + atomicAdd(reinterpret_cast<unsigned long long*>(list), 1)] = number;
}

// A warp's rows take turns, and in each the warp is cut into teams of one width.
struct Turn {
  unsigned width;  // None once all rows are done.
  int row;         // Of this lane's team: the lane that measured it, or else negative.
  int done;        // The rows of this turn and those before.
  int queue;       // Lane i holds the i-th row: its rank, and below that its lane, complemented.
};

__device__ inline Turn next_turn(Turn last) {
  const int rank = shuffle(last.queue, last.done, warp_lanes) / warp_lanes;
  if (last.done >= warp_lanes || rank <= 0) return {};
  const int place = last.done + (threadIdx.x >> (rank - 1));
  const int own = shuffle(last.queue, place, warp_lanes);
  const int row = place < warp_lanes && own >= warp_lanes ? ~own & (warp_lanes - 1) : -1;
  const unsigned width = 1u << (rank - 1);
  return {width, row, last.done + (warp_lanes >> (rank - 1)), last.queue};
}

// Queues the lanes' rows, the longest first, by a bitonic sort. A row of rank k gets 2^(k-1) lanes,
// about one for each LaneCells of its length. A lane with no row gives a negative length.
template <int LaneCells>
__device__ Turn first_turn(int length) {
  const int lane = threadIdx.x;
  int rank = length >= 0;
  for (int width = 1; width < warp_lanes; width *= 2) rank += length > width * LaneCells;
  int key = rank * warp_lanes + (warp_lanes - 1 - lane);
#pragma unroll
  for (int run = 2; run <= warp_lanes; run *= 2) {
#pragma unroll
    for (int gap = run / 2; gap > 0; gap /= 2) {
      const int other = shuffle(key, lane ^ gap, warp_lanes);
      key = !(lane & gap) == !(lane & run) ? max(key, other) : min(key, other);
    }
  }
  return next_turn({0, 0, 0, key});
}
