// Glue in the form that heddle generates, for regions.c.
#include "heddle_drop_in.h"

namespace {

const heddle_runtime::Registration add_registration("add");
const heddle_runtime::Registration gather_registration("gather");
const heddle_runtime::Registration idle_registration("idle");

// In order on one thread where the arrays differ by less than n.
__global__ void add_kernel(int first, int n, const int* x, int* y) {
  const int step = gridDim.x * blockDim.x;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step)
    y[first + i] += x[first + i];
}

cudaError_t add_gpu(int first, int n, const int* x, int* y, cudaStream_t stream) {
  const bool apart = uintptr_t(x + n) <= uintptr_t(y) || uintptr_t(y + n) <= uintptr_t(x);
  if (n > 0) add_kernel<<<apart ? 3 : 1, apart ? 32 : 1, 0, stream>>>(first, n, x, y);
  return cudaGetLastError();
}

void add_footprint(heddle_runtime::Region& region, int first, int n, const int* x, int* y) {
  if (n <= 0) return;
  heddle_runtime::read(region, x, first);
  heddle_runtime::read(region, x, first + n - 1);
  heddle_runtime::write(region, y, first + n - 1);
  heddle_runtime::write(region, y, first);
}

__global__ void gather_kernel(const int* index, const int* x, int* y) {
  y[threadIdx.x] = x[index[threadIdx.x]];
}

void gather_footprint(heddle_runtime::Region& region, int n, const int* index, const int* x,
                      int* y) {
  for (int i = 0; i < n; ++i) {
    heddle_runtime::read(region, x, heddle_runtime::peek(region, index, i));
    heddle_runtime::write(region, y, i);
  }
}

// Reports one cell too few.
void short_footprint(heddle_runtime::Region& region, int n, const int* x, int* y) {
  add_footprint(region, 0, n - 1, x, y);
}

__global__ void clamp_kernel(int* x, int* marks) {
  if (x[threadIdx.x] >= 0) return;
  x[threadIdx.x] = 0;
  ++marks[threadIdx.x];
}

__global__ void nothing_kernel() {}

}  // namespace

extern "C" int heddle_region_add(int first, int n, const void* x_host, const void* y_host) {
  auto* x = (const int*)x_host;
  auto* y = (int*)y_host;
  heddle_runtime::Region region("add");
  return region.run(
      [&] { add_footprint(region, first, n, x, y); },
      [&] { return add_gpu(first, n, region.on_device(x), region.on_device(y), nullptr); });
}

extern "C" int heddle_region_short(int n, const int* x, int* y) {
  heddle_runtime::Region region("short");
  return region.run(
      [&] { short_footprint(region, n, x, y); },
      [&] { return add_gpu(0, n, region.on_device(x), region.on_device(y), nullptr); });
}

extern "C" int heddle_region_gather(int n, const int* index, const int* x, int* y) {
  heddle_runtime::Region region("gather");
  return region.run([&] { gather_footprint(region, n, index, x, y); },
                    [&] {
                      gather_kernel<<<1, n>>>(region.on_device(index), region.on_device(x),
                                              region.on_device(y));
                      return cudaGetLastError();
                    });
}

// Where `x` lies on the device, if the region reads its first `cells` (0 or 1).
extern "C" uintptr_t heddle_region_address(const char* x, int cells) {
  uintptr_t address = 0;
  heddle_runtime::Region region("address");
  region.run(
      [&] {
        if (cells > 0) heddle_runtime::read(region, x, 0);
      },
      [&] {
        address = uintptr_t(region.on_device(x));
        return cudaSuccess;
      });
  return address;
}

// Makes the negative cells of x zero, and counts them in `marks`, which may be too short for more.
extern "C" int heddle_region_clamp(int n, int* x, int* marks) {
  heddle_runtime::Region region("clamp");
  return region.run(
      [&] {
        if (heddle_runtime::all_on_device(region, x, marks)) return;
        for (int i = 0; i < n; i += n - 1) {
          heddle_runtime::write(region, x, i);
          heddle_runtime::may_write(region, marks, i);
        }
      },
      [&] {
        if (!heddle_runtime::Guard{"marks == nullptr"}(marks != nullptr))
          heddle_runtime::SlowPath{"clamp.c:3", nullptr}.take();
        clamp_kernel<<<1, n>>>(region.on_device(x), region.on_device(marks));
        return cudaGetLastError();
      });
}

extern "C" int* copy_on_device(const int* cells, int n, int is_managed) {
  void* copy = nullptr;
  is_managed ? cudaMallocManaged(&copy, n * sizeof(int)) : cudaMalloc(&copy, n * sizeof(int));
  cudaMemcpy(copy, cells, n * sizeof(int), cudaMemcpyDefault);
  return static_cast<int*>(copy);
}

extern "C" int heddle_region_failing(void) {
  heddle_runtime::Region region("failing");
  return region.run([] {},
                    [] {
                      nothing_kernel<<<dim3(2, 3), dim3(5, 7)>>>();
                      return cudaErrorInvalidValue;
                    });
}
