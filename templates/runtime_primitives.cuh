// Memory in stream order, from a pool for each device that keeps it between calls. Null on failure.
inline void* allocate_scratch(size_t bytes, cudaStream_t stream) {
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;
  cudaMemPoolProps properties = {};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  if (cudaGetDevice(&properties.location.id) != cudaSuccess) return nullptr;
  const std::lock_guard<std::mutex> lock(mutex);
  cudaMemPool_t& pool = pools[properties.location.id];
  if (pool == nullptr) {
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;  // The caller may be capturing.
    uint64_t keep_all = UINT64_MAX;
    (void)cudaThreadExchangeStreamCaptureMode(&mode);
    if (cudaMemPoolCreate(&pool, &properties) == cudaSuccess) {
      (void)cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all);
    }
    (void)cudaThreadExchangeStreamCaptureMode(&mode);
  }
  void* cells = nullptr;
  return pool && cudaMallocFromPoolAsync(&cells, bytes, pool, stream) == cudaSuccess ? cells
                                                                                     : nullptr;
}

inline void free_scratch(void* cells, cudaStream_t stream) { (void)cudaFreeAsync(cells, stream); }

template <typename T>
void clear(T* cells, size_t count, cudaStream_t stream) {
  (void)cudaMemsetAsync(cells, 0, count * sizeof(T), stream);
}

// Waits for the stream, and reads one cell.
template <typename T>
T fetch(const T* cell, cudaStream_t stream) {
  T value = {};
  (void)cudaMemcpyAsync(&value, cell, sizeof value, cudaMemcpyDeviceToHost, stream);
  (void)cudaStreamSynchronize(stream);
  return value;
}

inline bool is_healthy() { return cudaPeekAtLastError() == cudaSuccess; }
