#include <stddef.h>

/* Cloud-in-cell assignment to a periodic mesh. Positions are in units of the mesh's spacing. */
void spread_charges(size_t natoms, const float *xyzq, int nx, int ny, int nz, float *rho)
{
    for (size_t a = 0; a < natoms; a++) {
        const float *p = xyzq + 4 * a;
        int ix = (int)p[0], iy = (int)p[1], iz = (int)p[2];
        float wx[2], wy[2], wz[2];
        wx[1] = p[0] - ix; wx[0] = 1 - wx[1];
        wy[1] = p[1] - iy; wy[0] = 1 - wy[1];
        wz[1] = p[2] - iz; wz[0] = 1 - wz[1];
        for (int i = 0; i < 2; i++)
            for (int j = 0; j < 2; j++)
                for (int k = 0; k < 2; k++) {
                    int cell = (((ix + i) % nx) * ny + (iy + j) % ny) * nz + (iz + k) % nz;
                    rho[cell] += p[3] * wx[i] * wy[j] * wz[k];
                }
    }
}
