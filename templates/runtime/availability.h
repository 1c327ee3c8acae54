// Whether the device can be used at this point of the program's life, and its start.
#pragma once

#include <cuda_runtime.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <utility>

#include "other_threads.h"
#include "placement.h"

// A program's self-contained files share these.
namespace heddle_process {

// The process that started the device, or 0.
inline std::atomic<pid_t> device_owner{0};
inline std::atomic<bool> was_started_by_others{false};
inline std::atomic<bool> is_ending{false};
inline std::atomic<void (*)()> before_ending{nullptr};

inline bool is_device_alive() { return !is_ending && device_owner == getpid(); }

// This process's rank among those of its MPI job on this machine, or -1.
inline int local_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK",
                           "MPI_LOCALRANKID", "SLURM_LOCALID"}) {
    const char* value = std::getenv(name);
    if (value != nullptr && *value >= '0' && *value <= '9')
      return static_cast<int>(std::strtoul(value, nullptr, 10) % 65536);
  }
  return -1;
}

// Each local rank takes a card, unless the program has chosen one itself.
inline void choose_card() {
  static const int card = [] {
    const int rank = local_rank();
    int cards = 0;
    if (rank < 0 || heddle_common::has_chosen_card()) return -1;
    return cudaGetDeviceCount(&cards) == cudaSuccess && cards > 1 ? rank % cards : -1;
  }();
  thread_local bool is_done = false;
  if (!std::exchange(is_done, true) && card >= 0 && !heddle_common::has_chosen_card())
    static_cast<void>(cudaSetDevice(card));
}

}  // namespace heddle_process

namespace heddle_runtime {

enum class Stage : unsigned char { Starting, Running, Ending };

inline std::atomic<Stage> stage{Stage::Starting};

// Exit handlers run in reverse, so this one runs before all that the vendor has registered so far.
inline int watch_for_exit() {
  return std::atexit([] {
    using namespace heddle_process;
    if (!is_ending.exchange(true) && before_ending != nullptr) before_ending.load()();
    stage = Stage::Ending;
  });
}

// For a global constructor in the kernels' own file: the vendor's compiler registers them in
// another, and none of the user's runs between the two.
inline void note_kernels_registered() {
  if (stage.exchange(Stage::Running) == Stage::Starting) watch_for_exit();
}

constexpr const char* reason_of_ending = "the program is ending, and has released the device";

// Null if there is none.
inline const char* reason_of_stage() {
  if (stage == Stage::Starting) return "the program is starting, and has not loaded its kernels";
  return stage == Stage::Ending || heddle_process::is_ending ? reason_of_ending : nullptr;
}

// Starts the vendor's runtime, or finds what became of one that the program started. Gives the
// reason against using it, or null.
inline const char* start_device() {
  using namespace heddle_common;
  if (const char* reason = reason_of_stage()) return reason;
  const pid_t self = getpid();
  pid_t owner = 0;
  const bool is_first = heddle_process::device_owner.compare_exchange_strong(owner, self);
  if (!is_first && owner != self) return "a forked child cannot use its parent's device";
  if (is_first) heddle_process::was_started_by_others = has_foreign_memory();
  const bool was_alone = is_first && !has_other_threads();
  heddle_process::choose_card();
  const cudaError_t status = cudaFree(nullptr);
  if (was_alone) count_as_library_threads(other_threads());
  [[maybe_unused]] static const int is_watching = watch_for_exit();
  if (status == cudaErrorInitializationError) return "the device does not start in this process";
  return status == cudaErrorCudartUnloading ? reason_of_ending : nullptr;
}

}  // namespace heddle_runtime
