#include <math.h>
#include <stddef.h>

/* Linear interpolation along a line of n pixels, with zeros outside it. */
static float sample_line(const float *line, int stride, int n, float pos)
{
  int i = (int)floorf(pos);
  float f = pos - i;
  float lo = (i >= 0 && i < n) ? line[i * stride] : 0.0f;
  float hi = (i + 1 >= 0 && i + 1 < n) ? line[(i + 1) * stride] : 0.0f;
  return lo + f * (hi - lo);
}

/* Parallel-beam forward projection of square slices, by Joseph's method. */
void joseph_project(int nslices, int n, const float *volume, int nangles, const float *theta,
                    int ndet, float *sino)
{
  const float mid = 0.5f * (n - 1);
  for (int z = 0; z < nslices; z++) {
    const float *img = volume + (size_t)z * n * n;
    for (int a = 0; a < nangles; a++) {
      const float c = cosf(theta[a]), s = sinf(theta[a]);
      const float sec = 1.0f / c, csc = 1.0f / s;
      for (int d = 0; d < ndet; d++) {
        const float t = d - 0.5f * (ndet - 1);
        float sum = 0.0f;
        if (fabsf(c) >= fabsf(s)) {
          for (int y = 0; y < n; y++)
            sum += sample_line(img + y * n, 1, n, (t - (y - mid) * s) * sec + mid);
          sum *= fabsf(sec);
        } else {
          for (int x = 0; x < n; x++)
            sum += sample_line(img + x, n, n, (t - (x - mid) * c) * csc + mid);
          sum *= fabsf(csc);
        }
        sino[((size_t)z * nangles + a) * ndet + d] = sum;
      }
    }
  }
}
