
// HEDDLE_LANES heads such a loop over an array that should stay in a few vector registers. It must
// be vectorized before it is unrolled, and not be taken for a memcpy.
#define HEDDLE_PRAGMA(text) _Pragma(#text)
#if defined(__clang__)
#  define HEDDLE_LANES(n) \
    HEDDLE_PRAGMA(clang loop vectorize(assume_safety) vectorize_width(n) unroll(disable))
#elif defined(__GNUC__)
#  pragma GCC optimize("no-tree-loop-distribute-patterns")
#  define HEDDLE_LANES(n) HEDDLE_PRAGMA(GCC ivdep) HEDDLE_PRAGMA(GCC unroll 4)
#else
#  define HEDDLE_LANES(n)
#endif
