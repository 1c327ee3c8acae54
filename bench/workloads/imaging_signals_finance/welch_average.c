#include <math.h>
#include <string.h>

void welch_average(int segments, int bins, const float (*spectra)[2], float *psd_db) {
  memset(psd_db, 0, bins * sizeof(float));
  for (int s = 0; s < segments; s++)
    for (int k = 0; k < bins; k++) {
      const float *z = spectra[(size_t)s * bins + k];
      psd_db[k] += z[0] * z[0] + z[1] * z[1];
    }
  for (int k = 0; k < bins; k++) psd_db[k] = 10.0f * log10f(psd_db[k] / segments + 1e-20f);
}
