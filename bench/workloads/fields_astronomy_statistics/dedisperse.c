#include <stddef.h>
#include <stdint.h>

/* Sums a filterbank's channels along the sweep of each trial dispersion measure. */
void dedisperse(int ndm, int nchan, int nsamp, int nout, const int *restrict delay,
                const uint8_t *restrict filterbank, float *restrict series)
{
  for (int dm = 0; dm < ndm; dm++) {
    for (int t = 0; t < nout; t++) {
      unsigned sum = 0;
      for (int c = 0; c < nchan; c++)
        sum += filterbank[(size_t)c * nsamp + t + delay[dm * nchan + c]];
      series[(size_t)dm * nout + t] = (float)sum / nchan;
    }
  }
}
