#include <stdint.h>

enum { AIR, FLUID, SOLID };

/* Velocities lie on the faces of cells, so each array is one longer along its own axis. */
void mac_divergence(int nx, int ny, int nz, float dx, const uint8_t *marker, const float *u,
                    const float *v, const float *w, float *rhs) {
  for (int k = 0; k < nz; ++k)
    for (int j = 0; j < ny; ++j)
      for (int i = 0; i < nx; ++i) {
        int c = i + nx * (j + ny * k);
        if (marker[c] != FLUID) {
          rhs[c] = 0;
          continue;
        }
        rhs[c] = -(u[i + 1 + (nx + 1) * (j + ny * k)] - u[i + (nx + 1) * (j + ny * k)] +
                   v[i + nx * (j + 1 + (ny + 1) * k)] - v[i + nx * (j + (ny + 1) * k)] +
                   w[c + nx * ny] - w[c]) / dx;
      }
}
