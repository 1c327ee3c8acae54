// The vendors' floats of 16 bits. Its output must not depend on where the loops run.
#include <math.h>
#include <stdio.h>
#include <string.h>

#if defined(WITH_CUDA)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
using Half = __half;
using Brain = __nv_bfloat16;
#elif defined(WITH_HIP)
#include <hip/hip_fp16.h>
using Half = __half;
using Brain = __half;
#else
using Half = _Float16;
using Brain = __bf16;

// libgcc 12 lacks these.
extern "C" Brain __truncdfbf2(double value) {
  int exponent = 0;
  const double digits = rint(256 * frexp(value, &exponent));
  const float rounded = ldexp(digits, exponent - 8);
  Brain result;
  memcpy(&result, (const char*)&rounded + 2, sizeof result);
  return result;
}
extern "C" Brain __truncsfbf2(float value) { return __truncdfbf2(value); }
#endif

struct Layer {
  Brain scale;
  Half* out;
};

#pragma heddle
void mix(int n, Half by, const Half* x, const Brain* y, Layer layer, Brain* z,
         unsigned short* bits) {
  for (int i = 0; i < n; i++) {
    Half sum = Half(float(x[i]) * float(by));
    Brain term = y[i];
#ifdef WITH_CUDA
    sum += __hmul(x[i], by) / __float2half(3.0f);
    if (sum > x[i]) sum = -sum + __half(i) + __float2half_rz(0.3f * i);
    term = term * layer.scale + __nv_bfloat16(__half2int_rz(sum));
#endif
    layer.out[i] = sum;
    z[i] = Brain(float(term) * float(layer.scale) + i / 3.0);
    memcpy(&bits[i], &sum, sizeof sum);
  }
}

int main() {
  enum { n = 600 };
  static Half x[n], out[n];
  static Brain y[n], z[n];
  static unsigned short bits[n];
  for (int i = 0; i < n; i++) x[i] = Half(i / 7.0f - 40), y[i] = Brain(3 - i / 11.0f);
  mix(n, Half(1.7f), x, y, {Brain(0.3f), out}, z, bits);
  for (int i = 0; i < n; i++) printf("%a %a %d\n", float(out[i]), float(z[i]), bits[i]);
}
