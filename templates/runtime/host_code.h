// What the runtime asks about the host code around a call.
#pragma once

#include "hull.h"

namespace heddle_host {

using heddle_common::Hull;

inline bool may_stay(Hull) { return false; }
inline bool is_caller_seen() { return false; }
inline void note_device_call() {}
inline void note_host_call() {}
inline void note_small_host_call() {}

}  // namespace heddle_host
