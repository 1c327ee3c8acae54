#define C1 (9.0f / 8.0f)
#define C2 (-1.0f / 24.0f)

static inline float forward(const float *f, int stride)
{
    return C1 * (f[stride] - f[0]) + C2 * (f[2 * stride] - f[-stride]);
}

static inline float backward(const float *f, int stride)
{
    return C1 * (f[0] - f[-stride]) + C2 * (f[stride] - f[-2 * stride]);
}

/* The stress update for P-SV waves on a staggered grid, fourth order in space. */
void elastic_stress(int nx, int nz, float dt, float h, const float *restrict lambda,
                    const float *restrict mu, const float *restrict vx, const float *restrict vz,
                    float *restrict sxx, float *restrict szz, float *restrict sxz)
{
    const float r = dt / h;
    for (int ix = 2; ix < nx - 2; ix++)
        for (int iz = 2; iz < nz - 2; iz++) {
            const int p = ix * nz + iz;
            float exx = backward(&vx[p], nz), ezz = backward(&vz[p], 1);
            float exz = forward(&vx[p], 1) + forward(&vz[p], nz);
            float mu_xz = 0.25f * (mu[p] + mu[p + 1] + mu[p + nz] + mu[p + nz + 1]);
            sxx[p] += r * (lambda[p] * (exx + ezz) + 2.0f * mu[p] * exx);
            szz[p] += r * (lambda[p] * (exx + ezz) + 2.0f * mu[p] * ezz);
            sxz[p] += r * mu_xz * exz;
        }
}
