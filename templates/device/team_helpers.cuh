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

// Where each part also reads a result of every other, it has eight iterations for each of those.
inline int64_t long_run_for(int64_t length, int64_t others, int64_t wanted, int64_t grain) {
  int64_t run = run_for(length, others, wanted, grain);
  while (run < 8 * (length / run)) run += grain;
  return run;
}

// Here and below, a `width` makes a team of so many lanes of a warp.
[[maybe_unused]] __device__ inline void sync_team(unsigned width = blockDim.x) {
  if (width <= warp_lanes) return sync_lanes(width);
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
template <typename T, typename Combine, typename Spare>
__device__ T across_team(T value, Combine combine, Spare spare, unsigned width = blockDim.x) {
  if (width < warp_lanes) {
    // A literal width unrolls the shuffles. For wider values that costs too many registers.
    constexpr bool is_word = sizeof value <= 4;
    value = is_word && width == 8    ? across_lanes(value, 8, combine)
            : is_word && width == 16 ? across_lanes(value, 16, combine)
                                     : across_lanes(value, width, combine);
  } else {
    value = across_lanes(value, warp_lanes, combine);
  }
  if (width > warp_lanes) {
    __shared__ T of_warp[warp_lanes];
    const unsigned lane = threadIdx.x % warp_lanes;
    if (lane == 0) of_warp[threadIdx.x / warp_lanes] = value;
    __syncthreads();
    value = lane < width / warp_lanes ? of_warp[lane] : static_cast<T>(spare);
    value = across_lanes(value, warp_lanes, combine);
  }
  sync_team(width);
  return value;
}

// These combine an earlier value with a later one.
struct Sum {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return a + b;
  }
};

struct Product {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return a * b;
  }
};

struct NormalProduct {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return normal_product(a, b);
  }
};

struct BitAnd {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return a & b;
  }
};

struct BitOr {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return a | b;
  }
};

struct BitXor {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return a ^ b;
  }
};

struct FloatLeast {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return fmin(a, b);
  }
};

struct FloatGreatest {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return fmax(a, b);
  }
};

struct Greatest {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return b > a ? b : a;
  }
};

struct LastGreatest {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return b >= a ? b : a;
  }
};

struct Least {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return b < a ? b : a;
  }
};

struct LastLeast {
  template <typename T>
  __device__ T operator()(T a, T b) const {
    return b <= a ? b : a;
  }
};

// A selection's best value, and the iteration that had it. That settles ties, and so a zero's sign.
template <typename Key, typename Rank>
struct Leader {
  Key key;
  Rank rank;
};

template <typename Key, typename Rank>
__device__ Leader<Key, Rank> first_greatest(Key key, Rank rank, unsigned width = blockDim.x) {
  const Leader<Key, Rank> own = {key, rank};
  const auto better = [](auto a, auto b) {
    return b.key > a.key || (b.key == a.key && b.rank < a.rank) ? b : a;
  };
  return across_team(own, better, own, width);
}

template <typename Key, typename Rank>
__device__ Leader<Key, Rank> last_greatest(Key key, Rank rank, unsigned width = blockDim.x) {
  const Leader<Key, Rank> own = {key, rank};
  const auto better = [](auto a, auto b) {
    return b.key > a.key || (b.key == a.key && b.rank > a.rank) ? b : a;
  };
  return across_team(own, better, own, width);
}

template <typename Key, typename Rank>
__device__ Leader<Key, Rank> first_least(Key key, Rank rank, unsigned width = blockDim.x) {
  const Leader<Key, Rank> own = {key, rank};
  const auto better = [](auto a, auto b) {
    return b.key < a.key || (b.key == a.key && b.rank < a.rank) ? b : a;
  };
  return across_team(own, better, own, width);
}

template <typename Key, typename Rank>
__device__ Leader<Key, Rank> last_least(Key key, Rank rank, unsigned width = blockDim.x) {
  const Leader<Key, Rank> own = {key, rank};
  const auto better = [](auto a, auto b) {
    return b.key < a.key || (b.key == a.key && b.rank > a.rank) ? b : a;
  };
  return across_team(own, better, own, width);
}

// Gives each thread the value of the one that leads. If several do, their values are equal.
template <typename T>
__device__ T from_leader(bool leads, T value, unsigned width = blockDim.x) {
  uint64_t bits = 0;
  if (leads) memcpy(&bits, &value, sizeof value);
  bits = across_team(bits, BitOr(), 0, width);
  memcpy(&value, &bits, sizeof value);
  return value;
}

// Waits for the block, and widens the span in `cells`, which is empty where they are zero.
template <typename T>
__device__ void note_span(uint64_t* cells, const T* array, int64_t first, int64_t last) {
  const Span own =
      span_between(array, across_team(first, Least(), first), across_team(last, Greatest(), last));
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
