#define PAD 3

/* Lennard-Jones forces from a full neighbour list, in a periodic cube. */
void lj_forces(int nlocal, int maxneighs, const int *numneigh, const int *neighbors,
               const double *x, double box, double cutsq, double *f)
{
  const double half = 0.5 * box;
  for (int i = 0; i < nlocal; i++) {
    const int *neighs = &neighbors[i * maxneighs];
    double fi[3] = {0.0, 0.0, 0.0};
    for (int k = 0; k < numneigh[i]; k++) {
      const int j = neighs[k];
      double del[3], rsq = 0.0;
      for (int d = 0; d < 3; d++) {
        del[d] = x[i * PAD + d] - x[j * PAD + d];
        if (del[d] > half) del[d] -= box;
        else if (del[d] < -half) del[d] += box;
        rsq += del[d] * del[d];
      }
      if (rsq < cutsq) {
        const double sr2 = 1.0 / rsq, sr6 = sr2 * sr2 * sr2;
        const double force = 48.0 * sr6 * (sr6 - 0.5) * sr2;
        for (int d = 0; d < 3; d++) fi[d] += del[d] * force;
      }
    }
    for (int d = 0; d < 3; d++) f[i * PAD + d] = fi[d];
  }
}
