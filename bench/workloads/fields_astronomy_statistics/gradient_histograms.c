#include <stddef.h>
#include <stdint.h>

#define MAX_BINS 256

typedef struct { float grad, hess; } GradPair;
typedef struct { double sum_grad, sum_hess; } Bin;

/* The histograms from which gradient boosting chooses a node's split. */
void gradient_histograms(int count, const int *rows, int nfeatures, const uint8_t *binned,
                         const GradPair *gpair, Bin *hist) {
  for (int b = 0; b < nfeatures * MAX_BINS; b++) {
    hist[b].sum_grad = 0.0;
    hist[b].sum_hess = 0.0;
  }
  for (int i = 0; i < count; i++) {
    const size_t r = rows[i];
    for (int f = 0; f < nfeatures; f++) {
      Bin *bin = &hist[f * MAX_BINS + binned[r * nfeatures + f]];
      bin->sum_grad += gpair[r].grad;
      bin->sum_hess += gpair[r].hess;
    }
  }
}
