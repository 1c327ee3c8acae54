#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef _OPENMP
#  include <fenv.h>
#  include <omp.h>
#  include <pthread.h>

// GCC's OpenMP library keeps idle threads, and a forked child would wait for them for ever.
__attribute__((constructor(101))) static void heddle_end_idle_threads_at_forks() {
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
}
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
