#include <math.h>

static inline float nearest_image(float d, float box) { return d - box * rintf(d / box); }

void pair_distribution(int n, const float *x, const float *y, const float *z, float box, int nbins,
                       unsigned long long *hist) {
  const float per_length = nbins / (0.5f * box);
  for (int i = 0; i < n - 1; i++)
    for (int j = i + 1; j < n; j++) {
      float dx = nearest_image(x[i] - x[j], box);
      float dy = nearest_image(y[i] - y[j], box);
      float dz = nearest_image(z[i] - z[j], box);
      int bin = (int)(sqrtf(dx * dx + dy * dy + dz * dz) * per_length);
      if (bin < nbins) hist[bin] += 2;
    }
}
