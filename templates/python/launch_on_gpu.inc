template <typename Launch>
const char* Region::launched(const Launch& launch) {
  const Array* first = nullptr;
  int device = 0;
  for (const Array* it = arrays_; it != arrays_ + count_; ++it) {
    if (it->bytes == 0) continue;
    cudaPointerAttributes place = {};
    const cudaError_t status = cudaPointerGetAttributes(&place, it->base);
    if (status != cudaSuccess && status != cudaErrorInvalidValue)
      return blame("!%s", cudaGetErrorString(status));
    if (status != cudaSuccess || place.device < 0)
      return blame("'%s' is not in a GPU's memory", it->name);
    if (first != nullptr && place.device != device)
      return blame("'%s' and '%s' are on different GPUs", first->name, it->name);
    first = it;
    device = place.device;
  }
  int current = device;
  if (first != nullptr) (void)cudaGetDevice(&current);
  cudaError_t status = current == device ? cudaSuccess : cudaSetDevice(device);
  if (status == cudaSuccess) status = launch();
  if (current != device) (void)cudaSetDevice(current);
  if (status == cudaErrorAssert) return "!one of the function's checks failed";
  return status == cudaSuccess ? nullptr : blame("!%s", cudaGetErrorString(status));
}

}  // namespace heddle_runtime

