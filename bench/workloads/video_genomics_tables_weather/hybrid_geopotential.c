#include <math.h>

#define RD 287.06f

/* Integrates the hydrostatic equation up from the surface. Half level k, above full level k, has
 * the pressure a[k] + b[k] * ps, which is zero at the top. */
void hybrid_geopotential(int ngp, int nlev, const float *a, const float *b, const float *ps,
                         const float *zs, const float *t, const float *q, float *z)
{
    int jl, jk;
    float zh, pu, pd, dlogp, alpha, rtv;

    for (jl = 0; jl < ngp; jl++) {
        zh = zs[jl];
        for (jk = nlev - 1; jk >= 0; jk--) {
            pu = a[jk] + b[jk] * ps[jl];
            pd = a[jk + 1] + b[jk + 1] * ps[jl];
            if (jk == 0) {
                dlogp = logf(pd / 0.1f);
                alpha = logf(2.0f);
            } else {
                dlogp = logf(pd / pu);
                alpha = 1.0f - pu / (pd - pu) * dlogp;
            }
            rtv = RD * t[jk * ngp + jl] * (1.0f + 0.609133f * q[jk * ngp + jl]);
            z[jk * ngp + jl] = zh + rtv * alpha;
            zh += rtv * dlogp;
        }
    }
}
