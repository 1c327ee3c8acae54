// Takes the place of the runtime's own, so that scenarios decide what may stay on the device.
#pragma once

#include "hull.h"

namespace heddle_host {

inline heddle_common::Hull unannounced;
inline int small_host_calls = 0;

struct [[maybe_unused]] Busy {};

inline bool may_stay(heddle_common::Hull hull) { return !hull.overlaps(unannounced); }
inline bool is_caller_seen() { return true; }
inline bool has_ranks() { return false; }
inline void note_device_call() {}
inline void note_host_call() {}
inline void note_small_host_call() { ++small_host_calls; }

}  // namespace heddle_host
