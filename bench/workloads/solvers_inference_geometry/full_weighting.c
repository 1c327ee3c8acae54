#include <stddef.h>

static inline size_t at(int n, int i, int j, int k) { return ((size_t)i * n + j) * n + k; }

/* Multigrid restriction from a cube of 2 nc - 1 nodes a side to the interior of one of nc. */
void full_weighting(int nc, const double *restrict fine, double *restrict coarse) {
  static const double w[3] = {0.25, 0.5, 0.25};
  const int nf = 2 * nc - 1;

  for (int i = 1; i < nc - 1; i++)
    for (int j = 1; j < nc - 1; j++)
      for (int k = 1; k < nc - 1; k++) {
        double sum = 0;
        for (int di = -1; di <= 1; di++)
          for (int dj = -1; dj <= 1; dj++)
            for (int dk = -1; dk <= 1; dk++)
              sum += w[di + 1] * w[dj + 1] * w[dk + 1] *
                     fine[at(nf, 2 * i + di, 2 * j + dj, 2 * k + dk)];
        coarse[at(nc, i, j, k)] = sum;
      }
}
