// Checks a launch against the hardware's limits, and runs its blocks in a scrambled order.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <numeric>

#include "block.h"
#include "device_memory.h"
#include "faults.h"

uint3 blockIdx;
dim3 blockDim;
dim3 gridDim;

namespace heddle_emulator {
namespace {

constexpr dim3 largest_grid(2147483647, 65535, 65535);
constexpr dim3 largest_block(1024, 1024, 64);
constexpr unsigned most_threads_a_block = 1024;

struct Configuration {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
};

thread_local Configuration pushed;

// The dynamic shared memory that a kernel may have. Needs the device's mutex.
size_t& allowed_shared_bytes(Entry entry) {
  static auto* const allowed = new std::map<Entry, size_t>;
  return allowed->try_emplace(entry, usual_shared_bytes).first->second;
}

uint64_t volume(dim3 shape) { return uint64_t{shape.x} * shape.y * shape.z; }

uint3 position_in(dim3 shape, uint64_t index) {
  return {static_cast<unsigned>(index % shape.x), static_cast<unsigned>(index / shape.x % shape.y),
          static_cast<unsigned>(index / shape.x / shape.y)};
}

void check_shape(const Kernel& kernel, const char* what, dim3 shape, dim3 largest) {
  if (shape.x != 0 && shape.x <= largest.x && shape.y != 0 && shape.y <= largest.y &&
      shape.z != 0 && shape.z <= largest.z) {
    return;
  }
  fail("%s is launched with a %s of (%u, %u, %u), outside (1, 1, 1) to (%u, %u, %u)", kernel.name,
       what, shape.x, shape.y, shape.z, largest.x, largest.y, largest.z);
}

void check_limits(const Kernel& kernel, const Configuration& launch) {
  check_shape(kernel, "grid", launch.grid, largest_grid);
  check_shape(kernel, "block", launch.block, largest_block);
  if (machine.grid_threads != 0 &&
      uint64_t{launch.grid.x} * launch.block.x > machine.grid_threads) {
    fail("%s is launched with %u blocks of %u threads along x, more threads than a grid may have",
         kernel.name, launch.grid.x, launch.block.x);
  }
  const auto threads = static_cast<unsigned>(volume(launch.block));
  const unsigned limit = std::min(kernel.most_threads, most_threads_a_block);
  if (threads > limit) {
    fail("%s is launched with %u threads a block, but allows %u", kernel.name, threads, limit);
  }
  if (kernel.is_cooperative && volume(launch.grid) > resident_blocks) {
    fail("%s is launched with %u blocks together, and only %d fit", kernel.name, launch.grid.x,
         resident_blocks);
  }
  if (launch.shared_bytes != 0 && launch.shared_bytes > allowed_shared_bytes(kernel.entry)) {
    fail("%s is launched with %zu bytes of dynamic shared memory, but allows %zu", kernel.name,
         launch.shared_bytes, allowed_shared_bytes(kernel.entry));
  }
}

void trace_launch(const Kernel& kernel) {
  static const char* const wish = std::getenv("HEDDLE_TRACE");
  if (wish != nullptr && std::strcmp(wish, "2") == 0)
    std::fprintf(stderr, "heddle: trace: launches %s\n", kernel.name);
}

Random& order_generator() {
  static Random random = [] {
    const char* seed = std::getenv("HEDDLE_EMULATOR_SEED");
    return Random(seed != nullptr ? std::strtoull(seed, nullptr, 10) : 0);
  }();
  return random;
}

std::vector<uint3> shuffled_threads(dim3 block, Random& random) {
  std::vector<uint3> threads(volume(block));
  for (size_t index = 0; index < threads.size(); ++index)
    threads[index] = position_in(block, index);
  std::shuffle(threads.begin(), threads.end(), random);
  return threads;
}

// Steps of this length visit each of `count` places once, with no table of them.
uint64_t coprime_step(uint64_t count, Random& random) {
  uint64_t step = 1 + random() % count;
  while (std::gcd(step, count) != 1) --step;
  return step;
}

void run_blocks(const Kernel& kernel, ThreadBody body) {
  Random& random = order_generator();
  std::vector<uint3> threads = shuffled_threads(blockDim, random);
  if (kernel.is_cooperative) return run_blocks_together(body, threads, random);
  const uint64_t blocks = volume(gridDim);
  const uint64_t step = coprime_step(blocks, random);
  uint64_t index = random() % blocks;
  for (uint64_t done = 0; done < blocks; ++done, index = (index + step) % blocks) {
    blockIdx = position_in(gridDim, index);
    run_block(body, threads, random);
    // Cheaper than a shuffle, and every two threads start in both orders.
    std::reverse(threads.begin(), threads.end());
  }
}

}  // namespace

cudaError_t allow_shared_bytes(Entry entry, size_t bytes) {
  if (bytes > most_shared_bytes) return last_error = cudaErrorInvalidValue;
  const std::lock_guard<std::mutex> lock(device_mutex());
  allowed_shared_bytes(entry) = bytes;
  return cudaSuccess;
}

void run_grid(const Kernel& kernel, ThreadBody body) {
  trace_launch(kernel);
  const std::lock_guard<std::mutex> lock(device_mutex());
  check_limits(kernel, pushed);
  if (status_of_call(cudaErrorLaunchFailure) != cudaSuccess) return;
  if (!kernels_are_registered) {
    last_error = cudaErrorInvalidDeviceFunction;
    return;
  }
  gridDim = pushed.grid;
  blockDim = pushed.block;
  size_dynamic_shared_memory(pushed.shared_bytes);
  {
    const RunningKernel running(kernel.name);
    run_blocks(kernel, body);
  }
  check_bytes_before_arrays(kernel.name);
}

}  // namespace heddle_emulator

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t) {
  heddle_emulator::pushed = {grid, block, shared_bytes};
  return 0;
}
