#include <math.h>
#include <stddef.h>

/* Interpolates from model levels, top first, linearly in log p. Outside the column the nearest
 * level's value is kept. */
void to_pressure_levels(const float *restrict field, const float *restrict p, size_t npoints,
                        int nlev, const float *restrict plevs, int nplev, float *restrict out)
{
  for (int l = 0; l < nplev; l++) {
    const float target = plevs[l];
    for (size_t i = 0; i < npoints; i++) {
      float value;
      if (target <= p[i]) {
        value = field[i];
      } else if (target >= p[(nlev - 1) * npoints + i]) {
        value = field[(nlev - 1) * npoints + i];
      } else {
        int k = 1;
        while (p[k * npoints + i] < target) k++;
        size_t up = (k - 1) * npoints + i, down = k * npoints + i;
        float w = logf(target / p[up]) / logf(p[down] / p[up]);
        value = field[up] + w * (field[down] - field[up]);
      }
      out[l * npoints + i] = value;
    }
  }
}
