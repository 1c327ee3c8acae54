// Times work on all of the host's cores.
#pragma once

#include <omp.h>
#include <stdio.h>

#include "cpu_device.h"

namespace heddle_trial {

template <typename T, int Bytes>
inline __attribute__((always_inline)) double multiply_add(T* sink) {
  typedef T Lanes __attribute__((vector_size(Bytes)));
  constexpr int chain_count = 12;
  constexpr int trips = 1 << 22;
  Lanes chains[chain_count];
  for (int c = 0; c < chain_count; ++c) chains[c] = Lanes{} + static_cast<T>(c) + *sink;
  for (int trip = 0; trip < trips; ++trip) {
#pragma GCC unroll 12
    for (int c = 0; c < chain_count; ++c) chains[c] = chains[c] * static_cast<T>(0.999) + T{1};
  }
  for (int c = 1; c < chain_count; ++c) chains[0] += chains[c];
  for (size_t lane = 0; lane < Bytes / sizeof(T); ++lane) *sink += chains[0][lane];
  return 2.0 * chain_count * trips * Bytes / sizeof(T);
}

#ifdef __x86_64__
template <typename T>
__attribute__((target("avx512f"))) double multiply_add_by_64(T* sink) {
  return multiply_add<T, 64>(sink);
}

template <typename T>
__attribute__((target("avx2,fma"))) double multiply_add_by_32(T* sink) {
  return multiply_add<T, 32>(sink);
}
#endif

template <typename T>
double widest_multiply_add(T* sink) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return multiply_add_by_64(sink);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return multiply_add_by_32(sink);
#endif
  return multiply_add<T, 16>(sink);
}

template <typename T>
double multiply_add_on_all_cores(void* sink) {
  double operations = 0;
  T sum = 0;
#pragma omp parallel reduction(+ : operations, sum)
  operations += widest_multiply_add(&sum);
  *static_cast<T*>(sink) = sum;
  return operations;
}

inline void copy_on_all_cores(void* to, const void* from, size_t bytes) {
  constexpr size_t piece = size_t{1} << 24;
#pragma omp parallel for
  for (size_t at = 0; at < bytes; at += piece) {
    memcpy(static_cast<char*>(to) + at, static_cast<const char*>(from) + at,
           bytes - at < piece ? bytes - at : piece);
  }
}

inline const Clock* the_clock() {
  static Clock clock = {};
  clock.name = []() -> const char* {
    static char name[40];
    snprintf(name, sizeof name, "%d threads of the CPU", omp_get_max_threads());
    return name;
  };
  clock.arch = [] { return the_trial().arch; };
  clock.time = [](Work work, double* milliseconds, int count) {
    work.enqueue(work.closure);
    for (int at = 0; at < count; ++at) {
      const double start = omp_get_wtime();
      work.enqueue(work.closure);
      milliseconds[at] = 1000 * (omp_get_wtime() - start);
    }
  };
  clock.copy = copy_on_all_cores;
  clock.multiply_add = [](bool in_double, void* sink) {
    return in_double ? multiply_add_on_all_cores<double>(sink)
                     : multiply_add_on_all_cores<float>(sink);
  };
  return &clock;
}

}  // namespace heddle_trial
