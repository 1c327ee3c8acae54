#include "baseline.h"

#include <cublas_v2.h>

#include <memory>
#include <stdexcept>

#include "device.h"
#include "kernels.h"

namespace bench {
namespace {

void check_blas(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error(cublasGetStatusString(status));
}

std::shared_ptr<cublasContext> open_blas() {
  cublasHandle_t handle = nullptr;
  check_blas(cublasCreate(&handle));
  std::shared_ptr<cublasContext> owner(handle, cublasDestroy);
  check_blas(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));  // FP32 throughout: no TF32.
  return owner;
}

std::shared_ptr<float> noisy_floats(size_t count) {
  auto cells = std::static_pointer_cast<float>(allocate(count * sizeof(float)));
  fill_with_noise(cells.get(), count);
  return cells;
}

// cuBLAS is column-major, so it is asked for the transposed product: b first, then a.
void multiply(cublasHandle_t blas, const Product& it, const float* a, const float* b, float* c) {
  const float one = 1;
  const float zero = 0;
  const cublasOperation_t a_order = it.a_order == Order::Plain ? CUBLAS_OP_N : CUBLAS_OP_T;
  const cublasOperation_t b_order = it.b_order == Order::Plain ? CUBLAS_OP_N : CUBLAS_OP_T;
  const int a_pitch = it.a_order == Order::Plain ? it.k : it.m;
  const int b_pitch = it.b_order == Order::Plain ? it.n : it.k;
  if (it.batch == 1) {
    check_blas(cublasSgemm(blas, b_order, a_order, it.n, it.m, it.k, &one, b, b_pitch, a, a_pitch,
                           &zero, c, it.n));
  } else {
    check_blas(cublasSgemmStridedBatched(blas, b_order, a_order, it.n, it.m, it.k, &one, b, b_pitch,
                                         1LL * it.k * it.n, a, a_pitch, 1LL * it.m * it.k, &zero, c,
                                         it.n, 1LL * it.m * it.n, it.batch));
  }
}

int attribute(cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

// Of one multiprocessor. No attribute gives the FP32 lanes, which doubled after sm_80.
int double_lanes() {
  const int capability = 10 * attribute(cudaDevAttrComputeCapabilityMajor) +
                         attribute(cudaDevAttrComputeCapabilityMinor);
  return (capability <= 80 ? 64 : 128) / attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio);
}

}  // namespace

double baseline_ms(const Copy& copy, int repeats) {
  const size_t vectors = (copy.bytes + 31) / 32;
  const DeviceMemory from = noisy_floats(vectors * 4);
  const DeviceMemory to = allocate(vectors * sizeof(float4));
  const auto work = [&](cudaStream_t stream) {
    copy_vectors(static_cast<float4*>(from.get()), static_cast<float4*>(to.get()), vectors, stream);
  };
  return median_ms(work, repeats);
}

double baseline_ms(const Product& product, int repeats) {
  const size_t batch = product.batch;
  const auto a = noisy_floats(batch * product.m * product.k);
  const auto b = noisy_floats(batch * product.k * product.n);
  const auto c = noisy_floats(batch * product.m * product.n);
  const auto bias = noisy_floats(product.n);
  const auto blas = open_blas();
  const auto work = [&](cudaStream_t stream) {
    check_blas(cublasSetStream(blas.get(), stream));
    multiply(blas.get(), product, a.get(), b.get(), c.get());
    if (product.is_linear_relu)
      add_bias_and_relu(product.m, product.n, bias.get(), c.get(), stream);
  };
  return product.share * median_ms(work, repeats);
}

double baseline_ms(const DoublePeak& peak, int /*repeats*/) {
  const double cycles_a_ms = attribute(cudaDevAttrClockRate);
  return peak.multiply_adds /
         (cycles_a_ms * attribute(cudaDevAttrMultiProcessorCount) * double_lanes());
}

}  // namespace bench
