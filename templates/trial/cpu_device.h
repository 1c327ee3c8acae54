// The host's memory, for code that heddle emits for the CPU.
#pragma once

#include <stdlib.h>
#include <string.h>

#include "subject.h"

namespace heddle_trial {

inline const Device* the_device() {
  static Device device = {Machine::Cpu};
  device.allocate = [](size_t bytes) -> void* {
    void* cells = nullptr;
    return posix_memalign(&cells, 256, bytes) == 0 ? cells : nullptr;
  };
  device.release = free;
  device.copy = [](void* to, const void* from, size_t bytes) { memcpy(to, from, bytes); };
  device.finish = [](int status) -> const char* {
    return status == 0 ? nullptr : "the launcher returned an error";
  };
  device.refusal = 3;
  return &device;
}

}  // namespace heddle_trial
