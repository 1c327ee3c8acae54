// Takes the place of the emitted file's vendor primitives, inside whatever namespace holds them.
#pragma once

template <typename V>
V load_aligned(const void* from) {
  ::heddle_emulator::check_vector_access(from, sizeof(V), "vector load");
  return *static_cast<const V*>(from);
}

template <typename V>
void store_aligned(void* to, const V& value) {
  ::heddle_emulator::check_vector_access(to, sizeof(V), "vector store");
  *static_cast<V*>(to) = value;
}

template <typename T>
void copy_async(T* to, const T* from) {
  ::heddle_emulator::start_copy(to, from, sizeof(T));
}

inline void commit_copies() { ::heddle_emulator::commit_copy_group(); }

template <int Pending>
void wait_copies() {
  ::heddle_emulator::wait_for_copy_groups(Pending);
}
