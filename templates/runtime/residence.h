// What host code tells the runtime about the memory that it is going to use.
//
// A range may be anything up to the whole address space. `place` is as "file.c:12". All of these
// keep errno and the program's last CUDA error.
#pragma once

#include <pthread.h>

#include <cerrno>

#include "availability.h"
#include "mirror_table.h"
#include "watch.h"

namespace heddle_residence {

// Null until this thread first needs one. Without a destructor, it outlives the user's.
inline thread_local MirrorTable* own_table = nullptr;

inline bool holds_any() { return own_table != nullptr && !own_table->empty(); }

// Those of the ranges that have a device buffer. It is 0 only if there is none.
inline size_t held_bytes() { return own_table == nullptr ? 0 : own_table->held_bytes(); }

// After the device has failed, exit handlers get what the host has.
template <typename Work>
__attribute__((noinline)) void with_table(const Work& work) {
  if (own_table == nullptr || is_stopping) return;
  const int host_errno = errno;
  work(*own_table);
  errno = host_errno;
}

// Fetches what is newer on the device.
inline void host_reads(Hull hull, const char* place) {
  if (own_table == nullptr || !own_table->is_concerned(hull, false)) return;
  with_table([&](MirrorTable& it) { it.serve_host(hull, false, place); });
}

// The host may write: fetches, and then drops the device's copy.
inline void host_writes(Hull hull, const char* place) {
  if (own_table == nullptr || !own_table->is_concerned(hull, true)) return;
  with_table([&](MirrorTable& it) { it.serve_host(hull, true, place); });
}

// The bytes are freed, dead or wholly overwritten: drops the device's copy unread.
inline void host_releases(Hull hull) {
  if (own_table == nullptr || !own_table->meets(hull)) return;
  with_table([&](MirrorTable& it) { it.release(hull); });
}

// Afterwards nothing is held, and the kernels have ended.
inline void settle_all(const char* place) {
  if (own_table == nullptr || own_table->is_at_rest()) return;
  with_table([&](MirrorTable& it) { it.settle_all(place); });
}

// The host is about to fill fresh memory at an unknown address. Settles the bytes that are held
// only as possible cells, since they may lie in free memory.
inline void host_allocates(const char* place) {
  if (!holds_any() || !own_table->has_unvouched) return;
  with_table([&](MirrorTable& it) { it.settle_unvouched(place); });
}

// Input, output or a volatile access may tell another thread to go on.
inline void host_may_signal(const char* place) {
  if (!holds_any()) return;
  with_table([&](MirrorTable& it) {
    if (!it.is_alone()) it.settle_all(place);
  });
}

// The threads that exist now are a library's, and do not touch the program's arrays unasked.
inline void note_library_threads() {
  const int host_errno = errno;
  count_as_library_threads(other_threads());
  errno = host_errno;
}

// Waits for the kernels.
inline void host_reads_clock() {
  with_table([](MirrorTable& it) { it.courier.wait(); });
}

inline void end_thread(void* table) {
  if (heddle_process::is_device_alive()) {
    settle_all("the end of a thread");
    with_table([](MirrorTable& it) { it.free_memory(); });
  }
  delete static_cast<MirrorTable*>(table);
  own_table = nullptr;
}

inline MirrorTable& table_of_thread() {
  if (own_table != nullptr) return *own_table;
  static const pthread_key_t key = [] {
    heddle_watching::before_read = [](const void* address, size_t bytes) {
      host_reads({as_address(address), as_address(address) + bytes}, "a call's argument");
    };
    heddle_process::before_ending = [] { settle_all("the end of the program"); };
    pthread_atfork([] { settle_all("fork"); }, nullptr, nullptr);
    pthread_key_t created = {};
    if (pthread_key_create(&created, end_thread) != 0) stop("no key for a thread's data is left");
    return created;
  }();
  own_table = new MirrorTable;
  pthread_setspecific(key, own_table);
  return *own_table;
}

}  // namespace heddle_residence
