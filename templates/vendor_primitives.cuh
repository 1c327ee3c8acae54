// Vendor primitives: begin.
template <typename V>
__device__ V load_aligned(const void* from) {
  return *static_cast<const V*>(from);
}

template <typename V>
__device__ void store_aligned(void* to, const V& value) {
  *static_cast<V*>(to) = value;
}

// Starts to copy one cell from global to shared memory.
template <typename T>
__device__ void copy_async(T* to, const T* from) {
#if __CUDA_ARCH__ >= 800
  const auto shared = static_cast<unsigned>(__cvta_generic_to_shared(to));
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared), "l"(from),
               "n"(sizeof(T)));
#else
  *to = *from;
#endif
}

// Closes a group of this thread's copies.
__device__ inline void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

// Waits until no more than Pending of this thread's groups are unfinished.
template <int Pending>
__device__ void wait_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}
// Vendor primitives: end.
