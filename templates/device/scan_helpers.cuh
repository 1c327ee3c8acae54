// Inclusive, over each group of `width` lanes.
template <typename T, typename Combine>
__device__ T along_lanes(T value, int width, Combine combine) {
  const int lane = threadIdx.x & (width - 1);
#pragma unroll
  for (int gap = 1; gap < warp_lanes; gap *= 2) {
    if (gap >= width) continue;
    const T earlier = shuffle(value, (lane - gap) & (width - 1), width);
    if (lane >= gap) value = combine(earlier, value);
  }
  return value;
}

// The values of the threads before this one, and of the whole team.
template <typename T>
struct Running {
  T before, total;
};

template <typename T, typename Combine>
__device__ Running<T> along_warp(T value, T nothing, int width, Combine combine) {
  const int lane = threadIdx.x & (width - 1);
  value = along_lanes(value, width, combine);
  const T before = shuffle(value, (lane - 1) & (width - 1), width);
  return {lane > 0 ? before : nothing, shuffle(value, width - 1, width)};
}

// Combines in a fixed order, with the earlier value on the left.
template <typename T, typename Combine, typename Identity>
__device__ Running<T> along_team(T value, Combine combine, Identity identity) {
  const auto nothing = static_cast<T>(identity);
  if (blockDim.x < warp_lanes) return along_warp(value, nothing, blockDim.x, combine);
  const Running<T> lanes = along_warp(value, nothing, warp_lanes, combine);
  if (blockDim.x == warp_lanes) return lanes;
  __shared__ T of_warp[warp_lanes];
  const unsigned own = threadIdx.x / warp_lanes, lane = threadIdx.x % warp_lanes;
  if (lane == 0) of_warp[own] = lanes.total;
  __syncthreads();
  value = lane < blockDim.x / warp_lanes ? of_warp[lane] : nothing;
  __syncthreads();
  value = along_lanes(value, warp_lanes, combine);
  const T before = shuffle(value, own - 1, warp_lanes);
  return {own > 0 ? combine(before, lanes.before) : lanes.before,
          shuffle(value, warp_lanes - 1, warp_lanes)};
}

// The total is NaN if the values are so large that a sum of some might overflow.
template <typename T, typename Identity>
__device__ Running<T> running_finite_sum(T value, Identity identity) {
  return along_team<T>(is_within(value, sizeof(T) == 4 ? 0x1p117 : 0x1p1013) ? value : NAN, Sum(),
                       identity);
}

// The total is not normal if any thread's product of some values is not.
template <typename T, typename Identity>
__device__ Running<T> running_normal_product(T value, Identity identity) {
  const auto team = along_team(value, NormalProduct(), identity);
  const int are_normal = across_team<int>(is_normal(team.before), BitAnd(), 1);
  return {team.before, are_normal ? team.total : 0};
}

// Numbers the blocks as they start, so that a block only ever waits for some that are running.
__device__ inline int64_t take_ticket(uint64_t* taken) {
  __shared__ int64_t ticket;
  if (threadIdx.x == 0) ticket = atomicAdd(reinterpret_cast<unsigned long long*>(taken), 1);
  __syncthreads();
  return ticket;
}

// What a part of a scan has told the later ones: its own total, or the running value at its end.
struct Note {
  enum Kind : unsigned { blank, total, running };
};

// Each word of a note holds its kind above 32 bits of the value, so that no fence is needed.
template <typename T>
__device__ void post(uint64_t* notes, int64_t part, T value, uint64_t kind) {
  constexpr int words = (sizeof(T) + 3) / 4;
  uint32_t bits[words] = {};
  memcpy(bits, &value, sizeof value);
  for (int w = 0; w < words; ++w) store_relaxed(&notes[part * words + w], kind << 32 | bits[w]);
}

template <typename T>
__device__ unsigned read_note(const uint64_t* notes, int64_t part, T* value) {
  constexpr int words = (sizeof(T) + 3) / 4;
  const uint64_t low = load_relaxed(&notes[part * words]);
  const uint64_t high = words > 1 ? load_relaxed(&notes[part * words + 1]) : low;
  const uint64_t bits = high << 32 | static_cast<uint32_t>(low);
  memcpy(value, &bits, sizeof(T));
  return low >> 32 == high >> 32 ? static_cast<unsigned>(low >> 32) : unsigned{Note::blank};
}

// Whether a total of some terms serves in their place.
template <typename Combine, typename T>
__device__ bool serves(Combine, T, T) {
  return true;
}
template <typename T>
__device__ bool serves(Sum, T sum, T terms) {
  return T(0.5) == 0 || can_add(sum, terms);
}
template <typename T>
__device__ bool serves(Product, T product, T factors) {
  return T(0.5) == 0 || can_multiply(product, factors);
}

// The first warp finds the running value before its part: the nearest one that is posted, and then
// the totals after that, one by one. So the bits do not depend on which was the nearest.
template <typename T, typename Combine>
__device__ T look_back(const uint64_t* notes, int64_t part, T start, Combine combine) {
  constexpr int window = 128;
  __shared__ T values[window];
  for (;;) {
    int running = window, blank = window;  // How far back the nearest of each lies.
#pragma unroll
    for (int first = window - warp_lanes; first >= 0; first -= warp_lanes) {
      const int back = first + threadIdx.x;
      T value = start;
      const unsigned kind = back < part ? read_note(notes, part - 1 - back, &value) : Note::running;
      values[back] = value;
      if (kind == Note::running) running = back;
      if (kind == Note::blank) blank = back;
    }
    running = across_lanes(running, warp_lanes, Least());
    if (running >= across_lanes(blank, warp_lanes, Least())) continue;
    sync_lanes(warp_lanes);
    T before = values[running];
    bool is_known = true;
#pragma unroll 8
    while (running-- > 0) {
      is_known &= serves(combine, before, values[running]);
      before = combine(before, values[running]);
    }
    sync_lanes(warp_lanes);
    if (is_known) return before;
  }
}

// Puts the running value in the term's place, and gives the one after it.
template <typename T, typename Combine>
__device__ T take_in(T running, T* term, Combine combine) {
  const T next = combine(running, *term);
  *term = running;
  return next;
}

// Replaces the first `count` terms of a shared tile, each by the running value before it, and gives
// the value after them. A thread takes Run neighbours, which `regroup` combines. Where a partial
// result leaves the range, one thread takes all in order. On AMD a call of this would spill.
template <int Run, typename T, typename Start, typename Combine, typename Regroup, typename Zero>
__device__ __forceinline__ T scan_part(T* terms, int count, uint64_t* notes, int64_t part,
                                       Start start, Combine combine, Regroup regroup,
                                       Zero identity) {
  __shared__ T before, after;
  const auto nothing = static_cast<T>(identity);
  T* const own = terms + threadIdx.x * Run;
  const int left = count - static_cast<int>(threadIdx.x) * Run;
  T value = nothing;
#pragma unroll
  for (int k = 0; k < Run; ++k) {
    if (k < left) value = regroup(value, own[k]);
  }
  const Running<T> team = along_team(value, regroup, nothing);
  if (threadIdx.x == 0) post(notes, part, team.total, Note::total);
  if (threadIdx.x < warp_lanes) value = look_back(notes, part, static_cast<T>(start), combine);
  if (threadIdx.x == 0) {
    before = value;
    after = combine(value, team.total);
    if (serves(combine, value, team.total)) post(notes, part, after, Note::running);
  }
  bool is_in_range = serves(combine, nothing, team.before) && serves(combine, nothing, team.total);
  if constexpr (T(0.5) != 0) is_in_range = across_team<int>(is_in_range, BitAnd(), 1);
  __syncthreads();
  if (is_in_range) {
    value = combine(before, team.before);
#pragma unroll
    for (int k = 0; k < Run; ++k) {
      if (k < left) value = take_in(value, &own[k], combine);
    }
  } else if (threadIdx.x == 0) {
    for (int k = 0; k < count; ++k) value = take_in(value, &terms[k], combine);
    if (!serves(combine, before, team.total)) post(notes, part, value, Note::running);
    after = value;
  }
  __syncthreads();
  return after;
}
