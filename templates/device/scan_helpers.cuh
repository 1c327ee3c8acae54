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
  const unsigned own = threadIdx.x / warp_lanes;
  if (threadIdx.x % warp_lanes == 0) of_warp[own] = lanes.total;
  __syncthreads();
  Running<T> team = {lanes.before, nothing};
#pragma unroll 1
  for (unsigned warp = 0; warp < blockDim.x / warp_lanes; ++warp) {
    if (warp == own) team.before = combine(team.total, lanes.before);
    team.total = combine(team.total, of_warp[warp]);
  }
  __syncthreads();
  return team;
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
