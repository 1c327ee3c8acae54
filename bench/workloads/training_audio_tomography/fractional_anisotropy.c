#include <math.h>
#include <stddef.h>

#define SQR(x) ((x) * (x))

/* Fits a diffusion tensor to each brain voxel by log-linear least squares. The first six rows of
   pinv, the design matrix's pseudo-inverse, give Dxx, Dyy, Dzz, Dxy, Dxz and Dyz. */
void fractional_anisotropy(size_t nvox, int nvols, const float *dwi, const unsigned char *mask,
                           const float *pinv, float *fa)
{
  for (size_t v = 0; v < nvox; v++) {
    if (!mask[v]) {
      fa[v] = 0;
      continue;
    }
    float D[6] = {0};
    for (int g = 0; g < nvols; g++) {
      float s = logf(fmaxf(dwi[g * nvox + v], 1.0f));
      for (int k = 0; k < 6; k++)
        D[k] += pinv[k * nvols + g] * s;
    }
    float md = (D[0] + D[1] + D[2]) / 3;
    float off = 2 * (SQR(D[3]) + SQR(D[4]) + SQR(D[5]));
    float dev = SQR(D[0] - md) + SQR(D[1] - md) + SQR(D[2] - md) + off;
    float all = SQR(D[0]) + SQR(D[1]) + SQR(D[2]) + off;
    fa[v] = all > 0 ? sqrtf(1.5f * dev / all) : 0;
  }
}
