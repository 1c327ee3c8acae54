#include <math.h>

void rolling_zscore(const double *price, double *z, long n_assets, long n_bars, int window) {
  for (long a = 0; a < n_assets; a++) {
    const double *p = price + a * n_bars;
    for (long t = window - 1; t < n_bars; t++) {
      double mean = 0, var = 0;
      for (long k = t - window + 1; k <= t; k++) mean += p[k];
      mean /= window;
      for (long k = t - window + 1; k <= t; k++) var += (p[k] - mean) * (p[k] - mean);
      z[a * n_bars + t] = (p[t] - mean) / sqrt(var / (window - 1));
    }
  }
}
