// ASan's heap takes the place of the C library's, and is stricter. The user's host code must get
// what it would get without it.
#include <cerrno>
#include <cstdlib>
#include <new>

extern "C" {

void* __real_aligned_alloc(size_t alignment, size_t bytes);
void* __real_memalign(size_t alignment, size_t bytes);

// glibc rounds an alignment up to a power of two.
void* __wrap_memalign(size_t alignment, size_t bytes) {
  size_t power = 1;
  while (power != 0 && power < alignment) power *= 2;
  return __real_memalign(power, bytes);
}

// It takes any size, and before 2.38 any alignment.
void* __wrap_aligned_alloc(size_t alignment, size_t bytes) {
  const bool is_power_of_two = alignment != 0 && (alignment & (alignment - 1)) == 0;
  const bool is_refused = !is_power_of_two && __GLIBC_PREREQ(2, 38);
  return is_refused || (is_power_of_two && bytes % alignment == 0)
             ? __real_aligned_alloc(alignment, bytes)
             : __wrap_memalign(alignment, bytes);
}

}  // extern "C"

// ASan's would end the program where these throw. The user's own come first.
__attribute__((weak)) void* operator new(size_t bytes, std::align_val_t alignment) {
  for (;;) {
    if (void* cells = __real_memalign(static_cast<size_t>(alignment), bytes)) return cells;
    if (std::get_new_handler() == nullptr) throw std::bad_alloc();
    std::get_new_handler()();
  }
}

__attribute__((weak)) void* operator new[](size_t bytes, std::align_val_t alignment) {
  return operator new(bytes, alignment);
}

__attribute__((weak)) void* operator new(size_t bytes) {
  for (;;) {
    if (void* cells = std::malloc(bytes)) return cells;
    if (std::get_new_handler() == nullptr) throw std::bad_alloc();
    std::get_new_handler()();
  }
}

__attribute__((weak)) void* operator new[](size_t bytes) { return operator new(bytes); }
