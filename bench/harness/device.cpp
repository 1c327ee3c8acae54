#include "device.h"

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <vector>

#include "kernels.h"

namespace bench {
namespace {

using Event = std::shared_ptr<CUevent_st>;

Event new_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  return {event, cudaEventDestroy};
}

}  // namespace

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

DeviceMemory allocate(size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

void* allocate_pinned(size_t bytes) {
  void* memory = nullptr;
  check(cudaMallocHost(&memory, bytes));
  return memory;
}

double median_ms(const Enqueue& work, int repeats) {
  std::vector<Event> marks(repeats + 1);
  std::generate(marks.begin(), marks.end(), new_event);
  // The host runs ahead of the device, so its launch time does not count even for short kernels.
  for (const Event& mark : marks) {
    work(nullptr);
    if (mark == marks.front()) hold_device();
    check(cudaEventRecord(mark.get()));
  }
  check(cudaDeviceSynchronize());
  std::vector<float> times(repeats);
  for (int at = 0; at < repeats; ++at) {
    check(cudaEventElapsedTime(&times[at], marks[at].get(), marks[at + 1].get()));
  }
  return median({times.begin(), times.end()});
}

double back_to_back_ms(const Enqueue& work) {
  constexpr int calls = 4000;
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < calls; ++call) work(nullptr);
  check(cudaDeviceSynchronize());
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  return taken.count() / calls;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

}  // namespace bench
