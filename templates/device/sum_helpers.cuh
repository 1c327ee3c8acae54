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
  const unsigned width = min(1 << (rank - 1), +warp_lanes);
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
