#include <stddef.h>

void project_velocity(size_t ni, size_t nj, size_t nk, double dt, const double *rdz, double rdx,
                      const double *restrict p, double *restrict u, double *restrict v,
                      double *restrict w)
{
    const size_t jj = ni, kk = ni * nj;
    for (size_t k = 1; k < nk - 1; k++)
        for (size_t j = 1; j < nj - 1; j++)
            for (size_t i = 1; i < ni - 1; i++) {
                const size_t ijk = i + j * jj + k * kk;
                u[ijk] -= dt * (p[ijk] - p[ijk - 1]) * rdx;
                v[ijk] -= dt * (p[ijk] - p[ijk - jj]) * rdx;
                w[ijk] -= dt * (p[ijk] - p[ijk - kk]) * rdz[k];
            }
}
