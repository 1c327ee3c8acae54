#include <window.h>

/* A moving average. `in` has TAPS - 1 samples more than `out`. */
void smooth(int n, const sample* in, sample* out) {
  for (int i = 0; i < n; i++) {
    sample sum = 0;
    for (int k = 0; k < TAPS; k++) sum += in[i + k];
    out[i] = sum / TAPS;
  }
}
