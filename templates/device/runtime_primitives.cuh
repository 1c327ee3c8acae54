inline bool is_healthy() { return cudaPeekAtLastError() == cudaSuccess; }

// At least 1. Each thread remembers the answer for the device that it used last.
template <int Attribute>
int64_t size_of_card() {
  thread_local int known_device = -1;
  thread_local int size = 1;
  const auto attribute = static_cast<decltype(cudaDevAttrMultiProcessorCount)>(Attribute);
  int device = 0;
  if (is_healthy() && cudaGetDevice(&device) == cudaSuccess && device != known_device)
    known_device = cudaDeviceGetAttribute(&size, attribute, device) == cudaSuccess ? device : -1;
  return size > 1 ? size : 1;
}

inline int64_t multiprocessors() { return size_of_card<cudaDevAttrMultiProcessorCount>(); }

inline int64_t card_threads() {
  return multiprocessors() * size_of_card<cudaDevAttrMaxThreadsPerMultiProcessor>();
}

// The pool keeps its memory between calls. Null on failure.
inline cudaMemPool_t create_pool(int device) {
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;  // The caller may be capturing.
  uint64_t keep_all = UINT64_MAX;
  cudaMemPool_t pool = nullptr;
  (void)cudaThreadExchangeStreamCaptureMode(&mode);
  const bool exists = cudaMemPoolCreate(&pool, &properties) == cudaSuccess;
  if (exists) (void)cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all);
  (void)cudaThreadExchangeStreamCaptureMode(&mode);
  (void)cudaGetLastError();
  return exists ? pool : nullptr;
}

// ROCm creates no pool while any stream is capturing. Until then the device's own serves.
inline cudaMemPool_t pool_of(int device) {
  static std::mutex mutex;
  static auto* const pools = new std::map<int, cudaMemPool_t>;  // Outlives global destructors.
  const std::lock_guard<std::mutex> lock(mutex);
  cudaMemPool_t& own = (*pools)[device];
  if (own == nullptr) own = create_pool(device);
  cudaMemPool_t pool = own;
  return pool || cudaDeviceGetDefaultMemPool(&pool, device) == cudaSuccess ? pool : nullptr;
}

// Also gives the current device.
inline bool has_pools(int* device) {
  int has = 0;
  if (cudaGetDevice(device) != cudaSuccess) return false;
  (void)cudaDeviceGetAttribute(&has, cudaDevAttrMemoryPoolsSupported, *device);
  return has != 0;
}

// Memory in stream order, where the device has that. Null on failure.
inline void* allocate_scratch(size_t bytes, cudaStream_t stream) {
  void* cells = nullptr;
  int device = 0;
  if (!has_pools(&device))
    return is_healthy() && cudaMalloc(&cells, bytes) == cudaSuccess ? cells : nullptr;
  const cudaMemPool_t pool = pool_of(device);
  return pool && cudaMallocFromPoolAsync(&cells, bytes, pool, stream) == cudaSuccess ? cells
                                                                                     : nullptr;
}

inline void free_scratch(void* cells, cudaStream_t stream) {
  if (int device = 0; has_pools(&device)) return (void)cudaFreeAsync(cells, stream);
  (void)cudaStreamSynchronize(stream);
  (void)cudaFree(cells);
}

template <typename T>
void clear(T* cells, size_t count, cudaStream_t stream) {
  (void)cudaMemsetAsync(cells, 0, count * sizeof(T), stream);
}

// Where kernels find one of this file's tables.
template <typename T, size_t Cells>
const T* device_address(const T (&table)[Cells]) {
  void* address = nullptr;
  (void)cudaGetSymbolAddress(&address, table);
  return static_cast<const T*>(address);
}

// Waits for the stream, and says whether the bytes could be read.
inline bool fetch_bytes(void* to, const void* from, size_t bytes, cudaStream_t stream) {
  if (is_healthy()) (void)cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
  if (is_healthy()) (void)cudaStreamSynchronize(stream);
  return is_healthy();
}

// Waits for the stream, and reads one cell. No call follows one that failed, to erase its error.
template <typename T>
T fetch(const T* cell, cudaStream_t stream) {
  T value = {};
  if (is_healthy())
    (void)cudaMemcpyAsync(&value, cell, sizeof value, cudaMemcpyDeviceToHost, stream);
  if (is_healthy()) (void)cudaStreamSynchronize(stream);
  return value;
}
