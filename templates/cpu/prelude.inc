#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef _OPENMP
#  include <omp.h>
#endif

// HEDDLE_VECTORIZE heads a loop whose iterations share no cell that they write.
#if defined(__clang__)
#  pragma clang diagnostic ignored "-Wpass-failed"
#  define HEDDLE_VECTORIZE _Pragma("clang loop vectorize(assume_safety)")
#elif defined(__GNUC__)
#  pragma GCC optimize("tree-vectorize", "vect-cost-model=dynamic", "no-trapping-math")
#  define HEDDLE_VECTORIZE _Pragma("GCC ivdep")
#else
#  define HEDDLE_VECTORIZE
#endif
