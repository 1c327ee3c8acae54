// Moves bytes between the host and the device, through pinned memory. Small copies wait for
// nothing until they are needed. A large one is shared among threads, since one core cannot copy
// as fast as the bus. The user's memory is never pinned, so it can be freed at any time.
#pragma once

#include <cuda_runtime.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include <atomic>
#include <functional>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "hull.h"
#include "messages.h"
#include "other_threads.h"

namespace heddle_residence {

using namespace heddle_common;

class Courier {
 public:
  // Moves a piece of host memory to or from `staged`. Threads may call it at once.
  using HostSide = std::function<void(char* staged, const Hull& piece)>;

  // `to_device` leads from a host address to the device's. The host's bytes are read at once.
  void send(const Hull& hull, uintptr_t to_device, const HostSide& fill) {
    if (is_worth_sharing(hull)) return share(hull, to_device, fill, true);
    for (size_t at = 0; at < pieces_in(hull, piece_bytes); ++at) {
      const Hull piece = piece_of(hull, piece_bytes, at);
      char* staged = stage(piece.bytes());
      fill(staged, piece);
      require(cudaMemcpyAsync(as_pointer(piece.begin + to_device), staged, piece.bytes(),
                              cudaMemcpyHostToDevice, nullptr),
              "the copy to the device");
    }
  }

  // The bytes have arrived only after wait().
  void receive(const Hull& hull, uintptr_t to_device, const HostSide& drain) {
    if (is_worth_sharing(hull)) return share(hull, to_device, drain, false);
    for (size_t at = 0; at < pieces_in(hull, piece_bytes); ++at) {
      const Hull piece = piece_of(hull, piece_bytes, at);
      char* staged = stage(piece.bytes());
      require(cudaMemcpyAsync(staged, as_pointer(piece.begin + to_device), piece.bytes(),
                              cudaMemcpyDeviceToHost, nullptr),
              "the copy from the device");
      expected_.push_back({staged, piece, drain});
    }
  }

  void copy_on_device(uintptr_t to, uintptr_t from, size_t bytes) {
    note_work();
    require(
        cudaMemcpyAsync(as_pointer(to), as_pointer(from), bytes, cudaMemcpyDeviceToDevice, nullptr),
        "a copy on the device");
  }

  bool is_busy() const { return is_busy_; }
  void note_work() { is_busy_ = true; }

  // For the kernels and copies so far.
  void wait() {
    if (!std::exchange(is_busy_, false)) return;
    require(cudaStreamSynchronize(nullptr), "a kernel");
    for (const Parcel& it : expected_) it.drain(it.staged, it.piece);
    expected_.clear();
    staged_bytes_ = 0;
  }

  // Memory of the vendor's that lives as long as this does.
  uintptr_t landmark() { return as_address(pinned(ring_, ring_bytes)); }

  void free_memory() {
    for (char* memory : {std::exchange(ring_, nullptr), std::exchange(slots_, nullptr)}) {
#ifdef __HIP__
      if (memory != nullptr) static_cast<void>(hipHostFree(memory));
#else
      if (memory != nullptr) static_cast<void>(cudaFreeHost(memory));
#endif
    }
  }

 private:
  static constexpr size_t piece_bytes = size_t{256} << 10, ring_bytes = 8 * piece_bytes;
  static constexpr size_t slot_bytes = size_t{1} << 20, least_shared_bytes = 8 * slot_bytes;
  static constexpr size_t most_copiers = 8;

  struct Parcel {
    char* staged;
    Hull piece;
    HostSide drain;
  };

  // Pieces end at multiples of their size, so no aligned cell is split.
  static size_t pieces_in(const Hull& hull, size_t size) {
    return (hull.end - 1) / size - hull.begin / size + 1;
  }

  static Hull piece_of(const Hull& hull, size_t size, size_t number) {
    const uintptr_t begin = (hull.begin / size + number) * size;
    return hull.within({begin, begin + size});
  }

  static char* pinned(char*& memory, size_t bytes) {
    if (memory != nullptr) return memory;
    void* cells = nullptr;
#ifdef __HIP__
    require(hipHostMalloc(&cells, bytes, 0), "pinning memory");
#else
    require(cudaMallocHost(&cells, bytes), "pinning memory");
#endif
    return memory = static_cast<char*>(cells);
  }

  static size_t cores() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  }

  static bool is_worth_sharing(const Hull& hull) {
    return hull.bytes() >= least_shared_bytes && cores() > 1;
  }

  char* stage(size_t bytes) {
    const size_t room = (bytes + 63) / 64 * 64;
    if (staged_bytes_ + room > ring_bytes) wait();
    note_work();
    return pinned(ring_, ring_bytes) + std::exchange(staged_bytes_, staged_bytes_ + room);
  }

  void share(const Hull& hull, uintptr_t to_device, const HostSide& host_side, bool is_upload) {
    wait();
    pinned(slots_, most_copiers * slot_bytes);
    int device = 0;
    static_cast<void>(cudaGetDevice(&device));
    const size_t pieces = pieces_in(hull, slot_bytes);
    std::atomic<size_t> next{0};
    std::atomic<cudaError_t> failure{cudaSuccess};
    const auto copy = [&](char* slot) {
      for (size_t at = next++; at < pieces && failure == cudaSuccess; at = next++) {
        const Hull piece = piece_of(hull, slot_bytes, at);
        void* there = as_pointer(piece.begin + to_device);
        if (is_upload) host_side(slot, piece);
        const cudaError_t status =
            is_upload ? cudaMemcpy(there, slot, piece.bytes(), cudaMemcpyHostToDevice)
                      : cudaMemcpy(slot, there, piece.bytes(), cudaMemcpyDeviceToHost);
        if (status != cudaSuccess) failure.store(status);
        if (status == cudaSuccess && !is_upload) host_side(slot, piece);
      }
    };
    std::vector<std::thread> copiers =
        start_copiers(std::min({cores(), most_copiers, pieces / 2}) - 1, [&](size_t number) {
          if (cudaSetDevice(device) == cudaSuccess) copy(slots_ + (number + 1) * slot_bytes);
        });
    copy(slots_);
    for (std::thread& it : copiers) it.join();
    require(failure, is_upload ? "the copy to the device" : "the copy from the device");
  }

  // As many as the system allows. They take none of the program's signals.
  static std::vector<std::thread> start_copiers(size_t count,
                                                const std::function<void(size_t)>& work) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::vector<std::thread> copiers;
    try {
      while (copiers.size() < count) {
        copiers.emplace_back([work, number = copiers.size()] {
          pthread_setname_np(pthread_self(), copier_name);
          work(number);
        });
      }
    } catch (const std::system_error&) {
      trace("has fewer threads for a copy than it asked for");
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return copiers;
  }

  char* ring_ = nullptr;   // For small copies, in the order of the stream.
  char* slots_ = nullptr;  // One for each thread of a large copy.
  size_t staged_bytes_ = 0;
  std::vector<Parcel> expected_;
  bool is_busy_ = false;
};

}  // namespace heddle_residence
