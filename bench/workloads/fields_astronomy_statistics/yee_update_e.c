#define IDX(i, j, k) (((i) * ny + (j)) * nz + (k))

/* The electric half of an FDTD step. Each cell's material selects its two coefficients. */
void yee_update_e(int nx, int ny, int nz, const unsigned char *material, const float *ca,
                  const float *cb, const float *hx, const float *hy, const float *hz,
                  float *ex, float *ey, float *ez)
{
    int i, j, k;

    for (i = 1; i < nx; i++) {
        for (j = 1; j < ny; j++) {
            for (k = 1; k < nz; k++) {
                int p = IDX(i, j, k);
                int m = material[p];
                ex[p] = ca[m] * ex[p]
                      + cb[m] * ((hz[p] - hz[IDX(i, j - 1, k)]) - (hy[p] - hy[IDX(i, j, k - 1)]));
                ey[p] = ca[m] * ey[p]
                      + cb[m] * ((hx[p] - hx[IDX(i, j, k - 1)]) - (hz[p] - hz[IDX(i - 1, j, k)]));
                ez[p] = ca[m] * ez[p]
                      + cb[m] * ((hy[p] - hy[IDX(i - 1, j, k)]) - (hx[p] - hx[IDX(i, j - 1, k)]));
            }
        }
    }
}
