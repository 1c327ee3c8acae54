// A team is the threads along x, which share a row. Teams within a warp share their block.
inline dim3 team_for(int64_t length, int cells_a_thread, int most_threads) {
  const int64_t threads = min(tiles_in(length, cells_a_thread), most_threads);
  if (threads > warp_lanes)
    return static_cast<unsigned>(tiles_in(threads, warp_lanes) * warp_lanes);
  unsigned x = 1;
  while (x < threads) x *= 2;
  return {x, 128 / x, 1};
}

// The iterations in one part of a loop, a multiple of `grain`. With the `others` of the loops
// around it, that makes about the parts wanted, but no more than one team soon combines.
inline int64_t run_for(int64_t length, int64_t others, int64_t wanted, int64_t grain) {
  const int64_t parts = min(max(wanted / max(others, 1), 1), 32768);
  return max(tiles_in(tiles_in(length, parts), grain), 1) * grain;
}

// Rows in a tile of shared memory, at an odd pitch.
struct RowTile {
  int length, padding, rows;
  unsigned reciprocal;
};

inline RowTile row_tile(int64_t length, int cells) {
  const int used = static_cast<int>(max(length, 0));
  return {used, ~used & 1, cells / (used | 1), (1u << 20) / max(used, 1) + 1};
}

// The row that holds a tile's nth cell, padding aside.
__device__ inline int row_of(int cell, RowTile tile) { return cell * tile.reciprocal >> 20; }

__device__ inline void sync_team() {
  if (blockDim.x <= warp_lanes) return sync_lanes(blockDim.x);
  __syncthreads();
}

template <typename T>
__device__ T shuffle(T value, int source, int width) {
  uint32_t words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof value);
  for (uint32_t& word : words) word = shuffle_word(word, source, width);
  memcpy(&value, words, sizeof value);
  return value;
}

template <typename T, typename Combine>
__device__ T across_lanes(T value, int width, Combine combine) {
  for (int gap = width / 2; gap > 0; gap /= 2) {
    value = combine(value, shuffle(value, threadIdx.x ^ gap, width));
  }
  return value;
}

// Waits for the team, and gives each thread the values of all, combined in a fixed order. Taking
// `spare` in, any number of times, changes nothing.
template <typename T, typename Combine>
__device__ T across_team(T value, T spare, Combine combine) {
  if (blockDim.x < warp_lanes) {
    value = across_lanes(value, blockDim.x, combine);
  } else {
    value = across_lanes(value, warp_lanes, combine);
  }
  if (blockDim.x > warp_lanes) {
    __shared__ T of_warp[warp_lanes];
    const unsigned lane = threadIdx.x % warp_lanes;
    if (lane == 0) of_warp[threadIdx.x / warp_lanes] = value;
    __syncthreads();
    value = lane < blockDim.x / warp_lanes ? of_warp[lane] : spare;
    value = across_lanes(value, warp_lanes, combine);
  }
  sync_team();
  return value;
}

template <typename T>
__device__ T team_sum(T value) {
  return across_team(value, -T{}, [](T a, T b) { return a + b; });
}

template <typename T>
__device__ T team_product(T value) {
  return across_team(value, T{1}, [](T a, T b) { return a * b; });
}

template <typename T>
__device__ T team_normal_product(T value) {
  return across_team(value, T{1}, [](T a, T b) { return normal_product(a, b); });
}

template <typename T>
__device__ T team_and(T value) {
  return across_team(value, value, [](T a, T b) { return a & b; });
}

template <typename T>
__device__ T team_or(T value) {
  return across_team(value, value, [](T a, T b) { return a | b; });
}

template <typename T>
__device__ T team_xor(T value) {
  return across_team(value, T{}, [](T a, T b) { return a ^ b; });
}

template <typename T>
__device__ T team_min(T value) {
  return across_team(value, value, [](T a, T b) { return b < a ? b : a; });
}

template <typename T>
__device__ T team_max(T value) {
  return across_team(value, value, [](T a, T b) { return b > a ? b : a; });
}

template <typename T>
__device__ T team_fmin(T value) {
  return across_team(value, value, [](T a, T b) { return fmin(a, b); });
}

template <typename T>
__device__ T team_fmax(T value) {
  return across_team(value, value, [](T a, T b) { return fmax(a, b); });
}

// A contest's best value, and the iteration that had it. That settles ties, and so a zero's sign.
template <typename Key, typename Rank>
struct Leader {
  Key key;
  Rank rank;
};

template <typename Key, typename Rank>
__device__ Leader<Key, Rank> first_greatest(Key key, Rank rank) {
  const Leader<Key, Rank> own = {key, rank};
  return across_team(own, own, [](auto a, auto b) {
    return b.key > a.key || (b.key == a.key && b.rank < a.rank) ? b : a;
  });
}

template <typename Key, typename Rank>
__device__ Leader<Key, Rank> last_greatest(Key key, Rank rank) {
  const Leader<Key, Rank> own = {key, rank};
  return across_team(own, own, [](auto a, auto b) {
    return b.key > a.key || (b.key == a.key && b.rank > a.rank) ? b : a;
  });
}

template <typename Key, typename Rank>
__device__ Leader<Key, Rank> first_least(Key key, Rank rank) {
  const Leader<Key, Rank> own = {key, rank};
  return across_team(own, own, [](auto a, auto b) {
    return b.key < a.key || (b.key == a.key && b.rank < a.rank) ? b : a;
  });
}

template <typename Key, typename Rank>
__device__ Leader<Key, Rank> last_least(Key key, Rank rank) {
  const Leader<Key, Rank> own = {key, rank};
  return across_team(own, own, [](auto a, auto b) {
    return b.key < a.key || (b.key == a.key && b.rank > a.rank) ? b : a;
  });
}

// Gives each thread the value of the one that leads. If several do, their values are equal.
template <typename T>
__device__ T from_leader(bool leads, T value) {
  uint64_t bits = 0;
  if (leads) memcpy(&bits, &value, sizeof value);
  bits = team_or(bits);
  memcpy(&value, &bits, sizeof value);
  return value;
}

// Waits for the block, and widens the span in `cells`, which is empty where they are zero.
template <typename T>
__device__ void note_span(uint64_t* cells, const T* array, int64_t first, int64_t last) {
  const Span own = span_between(array, team_min(first), team_max(last));
  if (threadIdx.x != 0 || own.begin == own.end) return;
  atomicMax(reinterpret_cast<unsigned long long*>(cells), ~own.begin);
  atomicMax(reinterpret_cast<unsigned long long*>(cells + 1), own.end);
}

__device__ inline Span noted_span(const uint64_t* cells) { return {~cells[0], cells[1]}; }

// A term that is left to one thread adds nothing here.
template <typename T>
__device__ T unless_huge(T term, int* has_huge) {
  if (!is_huge(term)) return term;
  *has_huge = 1;
  return -T{};
}
