// What host code tells the runtime about the memory that it is going to use.
//
// A range may be anything up to the whole address space. `place` is as "file.c:12". All of these
// keep errno and the program's last CUDA error.
#pragma once

#include "hull.h"

namespace heddle_residence {

using heddle_common::Hull;

// Fetches what is newer on the device.
inline void host_reads(Hull, const char* /*place*/) {}

// The host may write: fetches, and then drops the device's copy.
inline void host_writes(Hull, const char* /*place*/) {}

// The bytes are freed, dead or wholly overwritten: drops the device's copy unread.
inline void host_releases(Hull) {}

// Afterwards nothing is held.
inline void settle_all(const char* /*place*/) {}

// The host is about to fill fresh memory at an unknown address. Settles the bytes that are held
// only as possible cells, since they may lie in free memory.
inline void host_allocates(const char* /*place*/) {}

// Input, output or a volatile access may tell another thread to go on.
inline void host_may_signal(const char* /*place*/) {}

// The threads that exist now are a library's, and do not touch the program's arrays unasked.
inline void note_library_threads() {}

// Waits for the kernels.
inline void host_reads_clock() {}

inline size_t held_bytes() { return 0; }

}  // namespace heddle_residence
