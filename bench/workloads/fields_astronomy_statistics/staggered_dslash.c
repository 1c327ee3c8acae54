#include <stddef.h>

#define NDIM 4
#define NC 3

typedef struct { float re, im; } cplx;

/* The hopping term for staggered fermions. The links already carry the staggered phases. */
void staggered_dslash(size_t volume, const int *restrict fwd, const int *restrict bwd,
                      const cplx *restrict gauge, const cplx *restrict in, cplx *restrict out)
{
    for (size_t x = 0; x < volume; ++x) {
        cplx acc[NC] = {{0}};
        for (int mu = 0; mu < NDIM; ++mu) {
            size_t xp = fwd[x * NDIM + mu], xm = bwd[x * NDIM + mu];
            const cplx *u = gauge + (x * NDIM + mu) * NC * NC;
            const cplx *ub = gauge + (xm * NDIM + mu) * NC * NC;
            for (int a = 0; a < NC; ++a) {
                for (int b = 0; b < NC; ++b) {
                    cplx m = u[a * NC + b], v = in[xp * NC + b];
                    acc[a].re += m.re * v.re - m.im * v.im;
                    acc[a].im += m.re * v.im + m.im * v.re;
                    /* The backward hop uses the adjoint. */
                    m = ub[b * NC + a];
                    v = in[xm * NC + b];
                    acc[a].re -= m.re * v.re + m.im * v.im;
                    acc[a].im -= m.re * v.im - m.im * v.re;
                }
            }
        }
        for (int a = 0; a < NC; ++a)
            out[x * NC + a] = acc[a];
    }
}
