// The cells between a tile's lines, for lines of `run` cells that lie `stride` apart in memory.
// Each keeps its place within pieces of N. Lines that nearly touch stay as they are, unless a
// multiple of Clash would put them on the same banks.
template <int N, int Clash>
int pitch_for(int64_t run, int64_t stride) {
  if (stride > 0 && stride <= run + 2 * N && stride % Clash != 0) return static_cast<int>(stride);
  const int pitch = static_cast<int>(run + N - 1 + ((stride - run + 1) & (N - 1)));
  return pitch % (2 * N) == 0 ? pitch + N : pitch;
}

// Of a loop's `count` iterations, all if they fit in a tile, and else whole vectors of any cell.
inline int tile_side(int64_t count, int most) {
  return count <= most ? static_cast<int>(count) : most > 16 ? most / 16 * 16 : most;
}

// Two to this power of a block's threads lie along a tile's columns. Few meet on few banks, and
// each takes several columns, unless the rows are too few for the rest.
inline int bits_across(int columns, int rows, int threads) {
  int bits = 0;
  while ((bits < 3 && 16 << bits <= columns) || threads >> bits > rows) ++bits;
  return bits;
}

// Shares out the aligned pieces of N cells that cover the lines. `move` is given where each starts:
// in memory, in the tile, and in its line.
template <int Threads, int N, typename T, typename Move>
__device__ void for_pieces(const T* first, int64_t stride, int pitch, int lines, int run,
                           Move move) {
  const int shift = shift_of<N>(first);
  const int turn = stride & (N - 1);
  const int pieces = static_cast<unsigned>(run + (turn == 0 ? shift : N - 1) + N - 1) / N;
  const unsigned inverse = reciprocal(pieces);
  for (int piece = threadIdx.x; piece < lines * pieces; piece += Threads) {
    const int line = quotient(piece, inverse);
    const int cell = piece * N - ((shift + line * turn) & (N - 1));
    move(cell + line * (stride - pieces * N), cell + line * (pitch - pieces * N),
         cell - line * pieces * N);
  }
}

// The same for one line.
template <int Threads, int N, typename T, typename Move>
__device__ void for_vectors(const T* first, int run, Move move) {
  for (int cell = threadIdx.x * N - shift_of<N>(first); cell < run; cell += Threads * N) move(cell);
}

// Starts to copy a piece: whole, or else its cells that lie in the line.
template <int N, typename T>
__device__ void fill_piece(T* to, const T* from, bool is_whole, int column, int run) {
  using Piece = Vector<T, N>;
  if (is_whole) return stream_async(reinterpret_cast<Piece*>(to), from);
#pragma unroll
  for (int e = 0; e < N; ++e) {
    if (column + e >= 0 && column + e < run) stream_async(to + e, from + e);
  }
}

// Starts to copy lines into a tile, which lies as they do within 16 bytes. It reads nothing outside
// their hull.
template <int Threads, int N, typename T>
__device__ void fill_lines(T* tile, int pitch, const T* from, int64_t stride, int lines, int run) {
  constexpr int wide = 16 / sizeof(T);
  const int64_t reach = (lines - 1) * stride;
  if (pitch == stride) {
    const int all = static_cast<int>(reach) + run;
    return for_vectors<Threads, wide>(from, all, [&](int at) {
      fill_piece<wide>(tile + at, from + at, at >= 0 && at + wide <= all, at, all);
    });
  }
  const bool is_even = (shift_of<N>(from) | stride | run) % N == 0;
  for_pieces<Threads, N>(from, stride, pitch, lines, run, [&](int64_t cell, int at, int column) {
    const bool is_inside = cell >= min(reach, 0) && cell + N <= max(reach, 0) + run;
    if (is_even || column < run)
      fill_piece<N>(tile + at, from + cell, is_even || is_inside, column, run);
  });
}

// Stores the cells of lines that fill no aligned piece of N.
template <int Threads, int N, typename T>
__device__ void drain_ends(T* to, int64_t stride, const T* tile, int pitch, int lines, int run) {
  const int shift = shift_of<N>(to);
  const int turn = stride & (N - 1);
  if ((shift | turn | run) % N == 0) return;
  for (int end = threadIdx.x; end < lines * 2 * N; end += Threads) {
    const int line = end / (2u * N);
    const int e = end % (2u * N);
    const int head = -(shift + line * turn) & (N - 1);
    const int column = e < head ? e : e + (max(run - head, 0) & -N);
    if (column < run) to[line * stride + column] = tile[line * pitch + column];
  }
}

// Copies lines out of such a tile.
template <int Threads, int N, typename T>
__device__ void drain_lines(T* to, int64_t stride, const T* tile, int pitch, int lines, int run) {
  constexpr int wide = 16 / sizeof(T);
  if (pitch == stride && pitch == run) {
    for_vectors<Threads, wide>(to, lines * run, [&](int at) {
      if (at >= 0 && at + wide <= lines * run) store(to + at, load<wide>(tile + at));
    });
    return drain_ends<Threads, wide>(to, 0, tile, 0, 1, lines * run);
  }
  const bool is_even = (shift_of<N>(to) | stride | run) % N == 0;
  for_pieces<Threads, N>(to, stride, pitch, lines, run, [&](int64_t cell, int at, int column) {
    if (is_even || (column >= 0 && column + N <= run)) store(to + cell, load<N>(tile + at));
  });
  drain_ends<Threads, N>(to, stride, tile, pitch, lines, run);
}

// For a tile whose lines all start a vector. Lines that do not, in memory, move cell by cell.
template <int Threads, int N, typename T>
__device__ void fill_aligned(T* tile, int pitch, const T* from, int64_t stride, int lines,
                             int run) {
  if (shift_of<N>(from) == 0) return fill_lines<Threads, N>(tile, pitch, from, stride, lines, run);
  for_pieces<Threads, 1>(
      from, stride, pitch, lines, run,
      [&](int64_t cell, int at, int /*column*/) { stream_async(tile + at, from + cell); });
}

template <int Threads, int N, typename T>
__device__ void drain_aligned(T* to, int64_t stride, const T* tile, int pitch, int lines, int run) {
  if (shift_of<N>(to) == 0) return drain_lines<Threads, N>(to, stride, tile, pitch, lines, run);
  for_pieces<Threads, 1>(to, stride, pitch, lines, run,
                         [&](int64_t cell, int at, int /*column*/) { to[cell] = tile[at]; });
}

// Where only some cells are stored, the tile's second half has a mark for each of its bytes.
template <int Threads, int Bytes, typename T>
__device__ void clear_marks(T* tile) {
  for (int at = threadIdx.x * 16; at < Bytes; at += Threads * 16)
    store(reinterpret_cast<uint8_t*>(tile) + Bytes + at, Vector<uint8_t, 16>{});
}

template <int Bytes, typename T>
__device__ void mark(T* cell) {
  Vector<uint8_t, sizeof(T)> marks;
  for (uint8_t& it : marks.lanes) it = 1;
  store(reinterpret_cast<uint8_t*>(cell) + Bytes, marks);
}

// Copies out the cells that are marked.
template <int Threads, int N, int Bytes, typename T>
__device__ void drain_marked(T* to, int64_t stride, const T* tile, int pitch, int lines, int run) {
  const auto move = [&](int64_t cell, int at, int column) {
    if (column >= run) return;
    const auto marks = load<N * sizeof(T)>(reinterpret_cast<const uint8_t*>(tile + at) + Bytes);
    const Vector<T, N> piece = load<N>(tile + at);
    int marked = 0;
    for (int e = 0; e < N; ++e) marked += marks[e * sizeof(T)];
    if (marked == N) return store(to + cell, piece);
    for (int e = 0; e < N && marked > 0; ++e) {
      if (marks[e * sizeof(T)] != 0) to[cell + e] = piece[e];
    }
  };
  if (pitch != stride) return for_pieces<Threads, N>(to, stride, pitch, lines, run, move);
  for_vectors<Threads, N>(to, (lines - 1) * pitch + run, [&](int at) { move(at, at, 0); });
}

// A struct's fields of another type.
template <typename Field, typename T>
__device__ Field* view(T* cell) {
  return reinterpret_cast<Field*>(cell);
}
