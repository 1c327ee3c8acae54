// The launches that a loop would make. Work is counted in accesses to memory.
struct Launches {
  int64_t count, work, most_work;
};

inline Launches with_launch(Launches all, int64_t work) {
  return {all.count + 1, all.work + work, max(all.most_work, work)};
}

inline bool averages_at_most(Launches all, int64_t work) {
  return all.count > 0 && all.most_work <= INT32_MAX && all.work / all.count <= work;
}

// For one block that runs all steps: a power of two.
inline int threads_for(Launches all, int most) {
  int threads = warp_lanes;
  while (threads < most && threads * 8 < all.most_work) threads *= 2;
  return threads;
}

// Waits for the block, and gives each thread the values of all, combined in a fixed order.
template <typename T, typename Combine>
__device__ T across_block(T value, Combine combine) {
  __shared__ T of_warp[warp_lanes + 1];
  const int warps = blockDim.x / warp_lanes;
  value = across_lanes(value, warp_lanes, combine);
  if (threadIdx.x % warp_lanes == 0) of_warp[threadIdx.x / warp_lanes] = value;
  __syncthreads();
  if (threadIdx.x < warp_lanes) {
    value = of_warp[threadIdx.x % warps];
    for (int gap = warps / 2; gap > 0; gap /= 2)
      value = combine(value, shuffle(value, threadIdx.x ^ gap, warp_lanes));
    if (threadIdx.x == 0) of_warp[warp_lanes] = value;
  }
  __syncthreads();
  return of_warp[warp_lanes];
}

// The same for a cooperative grid, which must wait once more before it uses `parts` again.
template <typename T, typename Combine, typename Identity>
__device__ T across_grid(T value, Combine combine, Identity identity, T* parts) {
  __shared__ T of_all;
  value = across_block(value, combine);
  if (threadIdx.x == 0) parts[blockIdx.x] = value;
  sync_grid();
  if (threadIdx.x < warp_lanes) {
    value = static_cast<T>(identity);
    for (unsigned block = threadIdx.x; block < gridDim.x; block += warp_lanes)
      value = combine(value, parts[block]);
    value = across_lanes(value, warp_lanes, combine);
    if (threadIdx.x == 0) of_all = value;
  }
  __syncthreads();
  return of_all;
}

// The iterations that a block takes at once: a power of two, and enough for one round if it can.
__device__ inline unsigned strip_width(int64_t iterations) {
  unsigned width = 1;
  while (width < blockDim.x && width * gridDim.x < iterations) width *= 2;
  return width;
}

// One array for each type, whatever combines its cells.
template <typename T>
__device__ T* thread_cells() {
  __shared__ T cells[1024];
  return cells;
}

// Waits for the block. Its first `width` threads each get the values of every width-th thread.
template <typename T, typename Combine>
__device__ T across_strip(T value, Combine combine, unsigned width) {
  for (unsigned gap = warp_lanes / 2; gap >= width; gap /= 2)
    value = combine(value, shuffle(value, threadIdx.x ^ gap, warp_lanes));
  T* cells = thread_cells<T>();
  cells[threadIdx.x] = value;
  __syncthreads();
  const unsigned gap = max(width, unsigned{warp_lanes});
  for (unsigned at = threadIdx.x + gap; threadIdx.x < width && at < blockDim.x; at += gap)
    value = combine(value, cells[at]);
  __syncthreads();
  return value;
}
