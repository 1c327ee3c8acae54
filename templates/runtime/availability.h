// Whether the device can be used at this point of the program's life.
#pragma once

#include <cuda_runtime.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

namespace heddle_process {

// The process that started the device, or 0. A program's self-contained files share it.
inline std::atomic<pid_t> device_owner{0};

}  // namespace heddle_process

namespace heddle_runtime {

enum class Stage : unsigned char { Starting, Running, Ending };

inline std::atomic<Stage> stage{Stage::Starting};

// Exit handlers run in reverse, so this one runs before all that the vendor has registered so far.
inline int watch_for_exit() {
  return std::atexit([] { stage = Stage::Ending; });
}

// For a global constructor in the kernels' own file: the vendor's compiler registers them in
// another, and none of the user's runs between the two.
inline void note_kernels_registered() {
  if (stage.exchange(Stage::Running) == Stage::Starting) watch_for_exit();
}

// Null if there is none.
inline const char* reason_against_device() {
  constexpr const char* ending = "the program is ending, and has released the device";
  constexpr const char* forked = "a forked child cannot use its parent's device";
  if (stage == Stage::Starting) return "the program is starting, and has not loaded its kernels";
  if (stage == Stage::Ending) return ending;
  const pid_t self = getpid();
  pid_t owner = 0;
  if (!heddle_process::device_owner.compare_exchange_strong(owner, self) && owner != self) {
    return forked;
  }
  // This starts the vendor's runtime, or finds what became of one that the program started.
  const cudaError_t status = cudaFree(nullptr);
  [[maybe_unused]] static const int is_watching = watch_for_exit();
  if (status == cudaErrorInitializationError) return "the device does not start in this process";
  return status == cudaErrorCudartUnloading ? ending : nullptr;
}

}  // namespace heddle_runtime
