#include <stddef.h>

void max_drawdown(size_t n_curves, size_t n_days, const float *equity, float *worst) {
  for (size_t c = 0; c < n_curves; c++) {
    const float *e = equity + c * n_days, *end = e + n_days;
    float peak = *e, dd = 0;
    for (; e < end; e++) {
      if (*e > peak) peak = *e;
      float loss = 1 - *e / peak;
      if (loss > dd) dd = loss;
    }
    worst[c] = dd;
  }
}
