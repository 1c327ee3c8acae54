// On the emulator, makes a missed update an error. Elsewhere these do nothing.
#pragma once

#include <cuda_runtime.h>

#include "mirror.h"

namespace heddle_residence::audit {

#ifdef HEDDLE_EMULATOR
constexpr bool is_on = true;

// Certain cells must lie in the program's own arrays.
inline void check_arrays(const Ranges& bytes) {
  for (const Hull& it : bytes) heddle_emulator::check_host_array(as_pointer(it.begin), it.bytes());
}

// The host may change these only after saying so.
inline void watch(const Ranges& bytes) {
  for (const Hull& it : bytes) heddle_emulator::watch_host(it.begin, it.end);
}

inline void check(const Hull& hull, const char* array) {
  heddle_emulator::check_host(hull.begin, hull.end, running_function, array);
}

// Spoils the host's copy of what the device has changed.
inline void spoil(const Mirror& mirror, const Ranges& bytes) {
  for (const Hull& part : bytes) {
    mirror.twinned.split(part, [&](const Hull& it, bool has_twin) {
      heddle_emulator::spoil_host(it.begin, it.end, as_pointer(it.begin + mirror.to_device),
                                  has_twin ? mirror.in_twin(it.begin) : as_pointer(it.begin));
    });
  }
}

// Before a download.
inline void mend(const Mirror& mirror, const Ranges& bytes) {
  for (const Hull& it : bytes) {
    const Label writer = mirror.last_writer(it);
    heddle_emulator::check_host(it.begin, it.end, writer.function, writer.array);
    heddle_emulator::mend_host(it.begin, it.end);
  }
}

inline void forget(const Ranges& bytes) {
  for (const Hull& it : bytes) heddle_emulator::forget_host(it.begin, it.end);
}

// Lets kernels reach only these bytes of the buffer. With none, it is open again.
inline void confine(const Mirror& mirror, const Ranges& bytes) {
  const auto on_device = [&](const Hull& it) { return as_pointer(it.begin + mirror.to_device); };
  if (bytes.empty()) return heddle_emulator::restore_allocation(on_device(mirror.room));
  heddle_emulator::narrow_allocation(on_device(bytes.hull()), bytes.hull().bytes());
  for (const Hull& gap : Ranges(bytes.hull()) - bytes)
    heddle_emulator::fence_off(on_device(gap), gap.bytes());
}
#else
constexpr bool is_on = false;

inline void check_arrays(const Ranges&) {}
inline void watch(const Ranges&) {}
inline void check(const Hull&, const char*) {}
inline void spoil(const Mirror&, const Ranges&) {}
inline void mend(const Mirror&, const Ranges&) {}
inline void forget(const Ranges&) {}
inline void confine(const Mirror&, const Ranges&) {}
#endif

}  // namespace heddle_residence::audit
