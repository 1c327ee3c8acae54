#define NVAR 5

/* r = b - A x, where A is in block CSR with one dense block for each pair of coupled cells. */
void bsr_residual(int nrows, const int *row_ptr, const int *col_ind, const double *blocks,
                  const double *x, const double *b, double *r) {
  for (int row = 0; row < nrows; row++) {
    double sum[NVAR];
    for (int i = 0; i < NVAR; i++) sum[i] = b[row * NVAR + i];

    for (int k = row_ptr[row]; k < row_ptr[row + 1]; k++) {
      const double *blk = blocks + (long)k * NVAR * NVAR;
      const double *xj = x + col_ind[k] * NVAR;
      for (int i = 0; i < NVAR; i++)
        for (int j = 0; j < NVAR; j++)
          sum[i] -= blk[i * NVAR + j] * xj[j];
    }

    for (int i = 0; i < NVAR; i++) r[row * NVAR + i] = sum[i];
  }
}
