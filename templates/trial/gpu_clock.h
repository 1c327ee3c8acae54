// Times work on a GPU, between events.
#pragma once

#include <stdio.h>

#include <vector>

#include "gpu_device.h"

namespace heddle_trial {

constexpr int ceiling_threads = 256;
constexpr int ceiling_blocks = 1 << 14;
constexpr int ceiling_chains = 16;
constexpr int ceiling_trips = 1 << 10;

static __global__ void keep_busy(long long cycles) {
  const long long start = clock64();
  while (clock64() - start < cycles) continue;
}

static __global__ void copy_vectors(float4* to, const float4* from) {
  const size_t at = size_t{blockIdx.x} * ceiling_threads + threadIdx.x;
  to[at] = from[at];
}

template <typename T>
static __global__ void multiply_add(T factor, T* sink) {
  T chains[ceiling_chains];
  for (int c = 0; c < ceiling_chains; ++c) chains[c] = threadIdx.x + c;
#pragma unroll 16
  for (int trip = 0; trip < ceiling_trips; ++trip) {
#pragma unroll
    for (int c = 0; c < ceiling_chains; ++c) chains[c] = chains[c] * factor + T{1};
  }
  T sum = 0;
  for (int c = 0; c < ceiling_chains; ++c) sum += chains[c];
  if (sum < 0) *sink = sum;
}

#ifdef __HIP__
using Card = hipDeviceProp_t;
#else
using Card = cudaDeviceProp;
#endif

inline const Card& the_card() {
  static Card card = {};
  if (card.name[0] == '\0') note_status(cudaGetDeviceProperties(&card, 0));
  return card;
}

inline const char* arch_of_card() {
  static char arch[32];
#ifdef __HIP__
  sscanf(the_card().gcnArchName, "%31[^:]", arch);
#else
  snprintf(arch, sizeof arch, "sm_%d%d", the_card().major, the_card().minor);
#endif
  return arch;
}

// The host runs ahead of the device, so its launch time does not count even for short kernels.
inline void time_between_events(Work work, double* milliseconds, int count) {
  std::vector<cudaEvent_t> marks(count + 1);
  for (cudaEvent_t& mark : marks) note_status(cudaEventCreate(&mark));
  for (cudaEvent_t mark : marks) {
    work.enqueue(work.closure);
    if (mark == marks.front()) keep_busy<<<1, 1>>>(600000);
    note_status(cudaEventRecord(mark));
  }
  note_status(cudaDeviceSynchronize());
  for (int at = 0; at < count; ++at) {
    float elapsed = 0;
    note_status(cudaEventElapsedTime(&elapsed, marks[at], marks[at + 1]));
    milliseconds[at] = elapsed;
  }
  for (cudaEvent_t mark : marks) note_status(cudaEventDestroy(mark));
}

inline void enqueue_copy(void* to, const void* from, size_t bytes) {
  const auto blocks = static_cast<unsigned>(bytes / sizeof(float4) / ceiling_threads);
  copy_vectors<<<blocks, ceiling_threads>>>(static_cast<float4*>(to),
                                            static_cast<const float4*>(from));
  note_status(cudaGetLastError());
}

inline double enqueue_multiply_add(bool in_double, void* sink) {
  if (in_double) {
    multiply_add<<<ceiling_blocks, ceiling_threads>>>(0.999, static_cast<double*>(sink));
  } else {
    multiply_add<<<ceiling_blocks, ceiling_threads>>>(0.999F, static_cast<float*>(sink));
  }
  note_status(cudaGetLastError());
  return 2.0 * ceiling_blocks * ceiling_threads * ceiling_chains * ceiling_trips;
}

inline const Clock* the_clock() {
  static const Clock clock = {[]() -> const char* { return the_card().name; }, arch_of_card,
                              time_between_events, enqueue_copy, enqueue_multiply_add};
  return &clock;
}

}  // namespace heddle_trial
