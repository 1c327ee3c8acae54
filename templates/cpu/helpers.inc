// As in C, a NaN loses to any number. Unlike a call, this can be vectorized.
template <typename T>
T lesser(T a, T b) {
  return ((a <= b) | (b != b)) ? a : b;
}

template <typename T>
T greater(T a, T b) {
  return ((a >= b) | (b != b)) ? a : b;
}

// Half-precision cells travel as their bits.
inline float from_half(uint16_t bits) {
  _Float16 half;
  memcpy(&half, &bits, sizeof half);
  return static_cast<float>(half);
}

template <typename T>
uint16_t to_half(T number) {
  const auto half = static_cast<_Float16>(number);
  uint16_t bits;
  memcpy(&bits, &half, sizeof half);
  return bits;
}

template <typename T>
T plus(T a, T b) {
  return a + b;
}

// Combines the lanes half with half, so that few operations wait for one another.
template <auto Combine, typename T, int N>
T fold(const T (&lanes)[N]) {
  if constexpr (N == 1) {
    return lanes[0];
  } else {
    T halves[N / 2];
#pragma GCC unroll 1
    for (int at = 0; at < N / 2; ++at) halves[at] = Combine(lanes[at], lanes[at + N / 2]);
    return fold<Combine>(halves);
  }
}

// Asks for the cache lines of a run of cells.
template <typename T>
void prefetch([[maybe_unused]] const T* cells, [[maybe_unused]] int64_t count) {
#ifdef __GNUC__
  for (int64_t at = 0; at < count; at += 64 / sizeof(T)) __builtin_prefetch(cells + at);
#endif
}

template <typename T>
T* cells_at(uint8_t* bytes) {
  return reinterpret_cast<T*>(bytes);
}

// Iterations of one loop. A workgroup's share of them is a multiple of `workload`.
struct Axis {
  int64_t begin = 0, end = 1, workload = 1;
};

inline Axis axis(int64_t begin, int64_t end, int64_t workload) { return {begin, end, workload}; }

// One share of a nest, and the thread that runs it.
struct Workgroup {
  Axis x, y, z;
  int64_t number = 0;
  int thread = 0;
};

// The shares of a nest, whose innermost shared loop is x.
struct Grid {
  Axis x, y, z;
  int64_t workgroups = 1;
  int threads = 1;
};

inline int threads_at_hand() {
#ifdef _OPENMP
  return omp_get_max_threads();
#else
  return 1;
#endif
}

// Cuts a nest, outer loops first, into at most `most` workgroups that are each worth a thread.
// `work` is about the loads and stores of one iteration.
inline Grid share_out(int64_t most, double work, Axis x, Axis y = {}, Axis z = {}) {
#ifndef HEDDLE_WORKGROUP_WORK
#  define HEDDLE_WORKGROUP_WORK 131072
#endif
  Grid grid{x, y, z};
  Axis* const axes[] = {&grid.z, &grid.y, &grid.x};
  for (const Axis* axis : axes) work *= static_cast<double>(axis->end - axis->begin);
  const double worthwhile = work / (HEDDLE_WORKGROUP_WORK);
  if (!(worthwhile >= 2)) return grid;
  int64_t wanted = worthwhile < static_cast<double>(most) ? static_cast<int64_t>(worthwhile) : most;
  for (Axis* axis : axes) {
    const int64_t trips = max(axis->end - axis->begin, int64_t{1});
    axis->workload *= tiles_in(tiles_in(trips, axis->workload), wanted);
    grid.workgroups *= tiles_in(trips, axis->workload);
    wanted /= tiles_in(trips, axis->workload);
  }
  grid.threads = static_cast<int>(min(grid.workgroups, int64_t{threads_at_hand()}));
  return grid;
}

// So many workgroups for each thread. One thread needs just one.
inline int64_t for_each_thread(int64_t workgroups) {
  const int threads = threads_at_hand();
  return threads == 1 ? 1 : threads * workgroups;
}

// Runs the kernel on each workgroup, and returns when all have ended.
template <typename Kernel, typename... Arguments>
void launch(const Grid& grid, Kernel kernel, Arguments... arguments) {
  if (grid.workgroups == 1) return kernel({grid.x, grid.y, grid.z}, arguments...);
#ifdef _OPENMP
  fenv_t callers_mode;  // A thread rounds as it did when it started, unless it is told.
  fegetenv(&callers_mode);
#  pragma omp parallel for schedule(dynamic) num_threads(grid.threads)
#endif
  for (int64_t number = 0; number < grid.workgroups; ++number) {
    Workgroup own{grid.x, grid.y, grid.z, number};
    Axis* const axes[] = {&own.x, &own.y, &own.z};
    int64_t rest = number;
    for (Axis* axis : axes) {
      const int64_t shares = max(tiles_in(axis->end - axis->begin, axis->workload), int64_t{1});
      axis->begin += rest % shares * axis->workload;
      axis->end = min(axis->begin + axis->workload, axis->end);
      rest /= shares;
    }
#ifdef _OPENMP
    own.thread = omp_get_thread_num();
    fenv_t own_mode;
    fegetenv(&own_mode);
    fesetenv(&callers_mode);
#endif
    kernel(own, arguments...);
#ifdef _OPENMP
    fesetenv(&own_mode);
#endif
  }
}

// A term that is left to one thread adds nothing here.
template <typename T>
T unless_huge(T term, int* has_huge) {
  if (!is_huge(term)) return term;
#ifdef _OPENMP
#  pragma omp atomic write
#endif
  *has_huge = 1;
  return -T{};
}

// Copies the memory around a cell to `to`, and says what that is. The system reads it, since that
// cannot fault. Where it will not, a cell that `exists` is read where it lies: that gives {1, 0}.
inline Span read_around(uintptr_t cell, bool exists, char* to, size_t /*most*/, void* /*stream*/) {
#ifdef __linux__
  constexpr size_t page_bytes = 4096;
  const uintptr_t page = cell - cell % page_bytes;
  const iovec here = {to, page_bytes}, there = {reinterpret_cast<void*>(page), page_bytes};
  const int before = errno;
  const bool is_read = process_vm_readv(getpid(), &here, 1, &there, 1, 0) == page_bytes;
  exists = exists && errno != EFAULT;
  errno = before;
  if (is_read) return {page, page + page_bytes};
#endif
  return {exists, 0};
}
