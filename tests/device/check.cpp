// Compares the launchers of loops.c with the C: `check threads`, `graph`, `memory` or `large`.
// Each part is a process of its own, so that its first launch also sets up the scratch pool.
#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <thread>
#include <vector>

#include "kernels.cu.h"

extern "C" {
void brighten(size_t, const uint8_t*, uint8_t*);
void shade(int, int, long, const uint8_t*, uint8_t*);
void smooth(long, long, const uint8_t*, uint8_t*);
void turn(long, long, const uint8_t*, uint8_t*);
void row_totals(long, long, const uint8_t*, uint32_t*);
void products(int, int, const int8_t*, const int8_t*, int*);
void total(size_t, const uint8_t*, double*);
void running(size_t, const uint8_t*, uint8_t*);
void keep(size_t, const uint8_t*, uint8_t*);
void pick(size_t, const uint8_t*, uint8_t*);
void tally(size_t, const uint8_t*, uint64_t*);
}

namespace {

constexpr int skipped = 77;
constexpr size_t slack = 4096;  // After each array, where nothing may be written.

void require(bool holds, const std::string& what) {
  if (holds) return;
  std::printf("FAILED: %s\n", what.c_str());
  std::fflush(stdout);
  std::_Exit(1);
}

void succeeds(cudaError_t status, const std::string& what = "a call of CUDA") {
  require(status == cudaSuccess, what + ": " + cudaGetErrorString(status));
}

// Converts to any pointer.
struct Cells {
  void* address;

  template <typename T>
  operator T*() const {
    return static_cast<T*>(address);
  }
};

struct Call {
  std::string name;
  size_t out_bytes;
  std::function<void(Cells in, Cells out)> on_host;
  std::function<cudaError_t(Cells in, Cells out, cudaStream_t)> on_device;
};

#define CALL(function, out_bytes, ...)                            \
  Call {                                                          \
    #function, static_cast<size_t>(out_bytes),                    \
        [=](Cells in, Cells out) { function(__VA_ARGS__, out); }, \
        [=](Cells in, Cells out, cudaStream_t stream) {           \
          return function##_gpu(__VA_ARGS__, out, stream);        \
        }                                                         \
  }

// The first three take scratch memory.
std::vector<Call> calls_over(long rows, long columns, int batches) {
  const long n = rows * columns;
  return {CALL(total, 8, n, in),
          CALL(running, n, n, in),
          CALL(keep, n, n, in),
          CALL(tally, 256 * 8, n, in),
          CALL(pick, n / 2, n / 2, in),
          CALL(brighten, n, n, in),
          CALL(shade, n, rows, columns - 3, columns, in),
          CALL(smooth, n, rows, columns, in),
          CALL(turn, n, n / 7, 7, in),
          CALL(row_totals, rows * 4, rows, columns, in),
          CALL(products, batches * 33L * 33 * 4, batches, 33, in, in)};
}

// An input and an output on both sides, and a stream.
class Arrays {
 public:
  explicit Arrays(size_t bytes) : in_(bytes), wanted_(bytes + slack), got_(bytes + slack) {
    succeeds(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    // In one allocation, only the device can tell that a gather's arrays lie apart.
    const size_t gap = (bytes / slack + 1) * slack;
    succeeds(cudaMalloc(&device_in_, gap + bytes + slack));
    device_out_ = static_cast<char*>(device_in_) + gap;
  }

  void draw(uint64_t seed) {
    for (size_t at = 0; at + sizeof seed <= in_.size(); at += sizeof seed) {
      seed = (seed ^ (seed >> 29)) * 0x9E3779B97F4A7C15 + 1;
      std::memcpy(in_.data() + at, &seed, sizeof seed);
    }
    succeeds(cudaMemcpyAsync(device_in_, in_.data(), in_.size(), cudaMemcpyDefault, stream));
  }

  cudaError_t launch(const Call& call) const {
    succeeds(cudaMemsetAsync(device_out_, 0, call.out_bytes + slack, stream));
    return call.on_device({device_in_}, {device_out_}, stream);
  }

  void compare(const Call& call) {
    const size_t bytes = call.out_bytes + slack;
    std::memset(wanted_.data(), 0, bytes);
    call.on_host({in_.data()}, {wanted_.data()});
    succeeds(cudaMemcpyAsync(got_.data(), device_out_, bytes, cudaMemcpyDefault, stream),
             call.name);
    succeeds(cudaStreamSynchronize(stream), call.name);
    require(std::memcmp(got_.data(), wanted_.data(), bytes) == 0,
            call.name + " differs from the C");
  }

  void check(const Call& call) {
    succeeds(launch(call), call.name);
    compare(call);
  }

  cudaStream_t stream = nullptr;

 private:
  std::vector<uint8_t> in_, wanted_, got_;
  void* device_in_ = nullptr;
  void* device_out_ = nullptr;
};

size_t free_bytes() {
  size_t free = 0;
  size_t all = 0;
  succeeds(cudaMemGetInfo(&free, &all));
  return free;
}

// Each launcher runs again and again before any wait, so that the streams' scratch is in use at
// once.
void check_threads() {
  std::vector<std::thread> threads;
  for (int number = 0; number < 8; ++number) {
    threads.emplace_back([number] {
      Arrays arrays(1 << 23);
      for (int round = 0; round < 5; ++round) {
        arrays.draw(number * 100 + round);
        for (const Call& call : calls_over(1000 + number, 4001 + round, 100)) {
          for (int again = 0; again < 20; ++again) succeeds(arrays.launch(call), call.name);
          arrays.compare(call);
        }
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

void check_graphs() {
  Arrays arrays(1 << 23);
  for (const Call& call : calls_over(1000, 4001, 100)) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    succeeds(cudaStreamBeginCapture(arrays.stream, cudaStreamCaptureModeGlobal));
    succeeds(arrays.launch(call), "capturing " + call.name);
    succeeds(cudaStreamEndCapture(arrays.stream, &graph), "capturing " + call.name);
    succeeds(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    for (int replay = 0; replay < 3; ++replay) {
      arrays.draw(replay);
      succeeds(cudaGraphLaunch(runnable, arrays.stream), "replaying " + call.name);
      arrays.compare(call);
    }
  }
}

std::vector<void*> take_all_memory() {
  std::vector<void*> taken;
  for (size_t bytes = free_bytes(); bytes >= 1 << 20; bytes /= 2) {
    for (void* piece = nullptr; cudaMalloc(&piece, bytes) == cudaSuccess;) taken.push_back(piece);
  }
  static_cast<void>(cudaGetLastError());
  return taken;
}

void check_memory() {
  Arrays arrays(1 << 23);
  arrays.draw(1);
  std::vector<Call> calls = calls_over(1000, 4001, 100);
  calls.resize(3);
  const std::vector<void*> taken = take_all_memory();
  for (const Call& call : calls) {
    const cudaError_t status = arrays.launch(call);
    require(status == cudaErrorMemoryAllocation,
            call.name + " on a full device gave: " + cudaGetErrorString(status));
  }
  for (void* piece : taken) succeeds(cudaFree(piece));
  for (const Call& call : calls) arrays.check(call);
  const size_t before = free_bytes();
  for (const Call& call : calls) {
    for (int again = 0; again < 10'000; ++again) succeeds(arrays.launch(call), call.name);
    arrays.compare(call);
  }
  require(free_bytes() >= before, "the launchers keep more and more memory");
}

// More than 2^32 cells, even of those that `keep` keeps, and outer extents past a grid's 65,535.
int check_large() {
  constexpr long rows = 70'001;
  constexpr long columns = 61'703;
  if (free_bytes() < 2 * rows * columns + (1L << 30)) {
    std::puts("skipped: the large loops need 10 GB of device memory");
    return skipped;
  }
  Arrays arrays(rows * columns);
  arrays.draw(1);
  for (const Call& call : calls_over(rows, columns, rows)) {
    arrays.check(call);
    std::printf("%s agrees\n", call.name.c_str());
    std::fflush(stdout);
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  if (int devices = 0; cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) {
    std::puts("skipped: there is no GPU");
    return skipped;
  }
  const std::string part = argc == 2 ? argv[1] : "";
  if (part == "large") return check_large();
  if (part == "threads") {
    check_threads();
  } else if (part == "graph") {
    check_graphs();
  } else {
    require(part == "memory", "the argument must be threads, graph, memory or large");
    check_memory();
  }
  std::printf("%s: ok\n", part.c_str());
}
