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

// Where some cells of a line start: in memory, in the tile, and among the lines.
struct Piece {
  int64_t cell;
  int place, line, column;
};

// Shares out the aligned pieces of N cells that cover the lines.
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
    move(Piece{cell + line * (stride - pieces * N), cell + line * (pitch - pieces * N), line,
               cell - line * pieces * N});
  }
}

// The same for one line, whose cells lie in the tile as they do in memory.
template <int Threads, int N, typename T, typename Move>
__device__ void for_vectors(const T* first, int run, Move move) {
  for (int at = threadIdx.x * N - shift_of<N>(first); at < run; at += Threads * N)
    move(Piece{at, at, 0, at});
}

// Shares out the cells of the lines that fill no such piece.
template <int Threads, int N, typename T, typename Move>
__device__ void for_ends(const T* first, int64_t stride, int pitch, int lines, int run, Move move) {
  const int shift = shift_of<N>(first);
  const int turn = stride & (N - 1);
  if ((shift | turn | run) % N == 0) return;
  const int bits = run % N == 0 ? 0 : 1;  // A line's two ends have N cells, or else under 2N.
  for (int end = threadIdx.x; end < lines * N << bits; end += Threads) {
    const int line = static_cast<unsigned>(end) / N >> bits;
    const int e = end & ((N << bits) - 1);
    const int head = -(shift + line * turn) & (N - 1);
    const int column = e < head ? e : e + (max(run - head, 0) & -N);
    if (column < run) move(Piece{line * stride + column, line * pitch + column, line, column});
  }
}

template <int N, typename T>
__device__ void fill_piece(T* tile, const T* from, Piece it) {
  stream_async(reinterpret_cast<Vector<T, N>*>(tile + it.place), from + it.cell);
}

// Starts to copy lines into a tile, which lies as they do within 16 bytes. Pieces may reach past
// their line, but not past the first or the last.
template <int Threads, int N, typename T>
__device__ void fill_lines(T* tile, int pitch, const T* from, int64_t stride, int lines, int run) {
  const auto singly = [&](Piece it) { fill_piece<1>(tile, from, it); };
  if (pitch == stride) {
    constexpr int wide = 16 / sizeof(T);
    const int all = (lines - 1) * pitch + run;
    for_vectors<Threads, wide>(from, all, [&](Piece it) {
      if (it.column >= 0 && it.column + wide <= all) fill_piece<wide>(tile, from, it);
    });
    return for_ends<Threads, wide>(from, 0, 0, 1, all, singly);
  }
  const bool is_even = (shift_of<N>(from) | stride | run) % N == 0;
  const bool may_reach = lines > 2 && (stride >= N || stride <= -N);
  for_pieces<Threads, N>(from, stride, pitch, lines, run, [&](Piece it) {
    const bool is_inner = may_reach && it.line > 0 && it.line < lines - 1;
    if (is_even || (is_inner ? it.column < run : it.column >= 0 && it.column + N <= run))
      fill_piece<N>(tile, from, it);
  });
  const int step = may_reach ? lines - 1 : 1;
  for_ends<Threads, N>(from, stride * step, pitch * step, may_reach ? 2 : lines, run, singly);
}

// Copies lines out of such a tile.
template <int Threads, int N, typename T>
__device__ void drain_lines(T* to, int64_t stride, const T* tile, int pitch, int lines, int run) {
  const auto singly = [&](Piece it) { to[it.cell] = tile[it.place]; };
  constexpr int wide = 16 / sizeof(T);
  if (pitch == stride && pitch == run) {
    for_vectors<Threads, wide>(to, lines * run, [&](Piece it) {
      if (it.column >= 0 && it.column + wide <= lines * run)
        store(to + it.cell, load<wide>(tile + it.place));
    });
    return for_ends<Threads, wide>(to, 0, 0, 1, lines * run, singly);
  }
  if ((shift_of<wide>(to) | stride | run) % wide == 0) {
    return for_pieces<Threads, wide>(to, stride, pitch, lines, run, [&](Piece it) {
      Vector<T, wide> cells;
      load_runs<N, wide, N>(cells.lanes, tile + it.place);
      store(to + it.cell, cells);
    });
  }
  for_pieces<Threads, N>(to, stride, pitch, lines, run, [&](Piece it) {
    if (it.column >= 0 && it.column + N <= run) store(to + it.cell, load<N>(tile + it.place));
  });
  for_ends<Threads, N>(to, stride, pitch, lines, run, singly);
}

// For a tile whose lines all start a vector. Lines that do not, in memory, move cell by cell.
template <int Threads, int N, typename T>
__device__ void fill_aligned(T* tile, int pitch, const T* from, int64_t stride, int lines,
                             int run) {
  if (shift_of<N>(from) == 0) return fill_lines<Threads, N>(tile, pitch, from, stride, lines, run);
  for_pieces<Threads, 1>(from, stride, pitch, lines, run,
                         [&](Piece it) { fill_piece<1>(tile, from, it); });
}

template <int Threads, int N, typename T>
__device__ void drain_aligned(T* to, int64_t stride, const T* tile, int pitch, int lines, int run) {
  if (shift_of<N>(to) == 0) return drain_lines<Threads, N>(to, stride, tile, pitch, lines, run);
  for_pieces<Threads, 1>(to, stride, pitch, lines, run,
                         [&](Piece it) { to[it.cell] = tile[it.place]; });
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
  const int all = pitch == stride ? (lines - 1) * pitch + run : run;
  const auto move = [&](Piece it) {
    if (it.column >= all) return;
    const auto marks =
        load<N * sizeof(T)>(reinterpret_cast<const uint8_t*>(tile + it.place) + Bytes);
    const Vector<T, N> cells = load<N>(tile + it.place);
    int marked = 0;
    for (int e = 0; e < N; ++e) marked += marks[e * sizeof(T)];
    if (marked == N) return store(to + it.cell, cells);
    for (int e = 0; e < N && marked > 0; ++e) {
      if (marks[e * sizeof(T)] != 0) to[it.cell + e] = cells[e];
    }
  };
  if (pitch == stride) return for_vectors<Threads, N>(to, all, move);
  for_pieces<Threads, N>(to, stride, pitch, lines, run, move);
}

// A struct's fields of another type.
template <typename Field, typename T>
__device__ Field* view(T* cell) {
  return reinterpret_cast<Field*>(cell);
}
