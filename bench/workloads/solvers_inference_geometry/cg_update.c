#include <math.h>
#include <stddef.h>

/* The step of conjugate gradients along p. Returns the norm of the new residual. */
double cg_update(size_t n, double alpha, const double *restrict p, const double *restrict Ap,
                 double *restrict x, double *restrict r)
{
    double rr = 0.0;
    for (size_t i = 0; i < n; ++i) {
        x[i] += alpha * p[i];
        r[i] -= alpha * Ap[i];
        rr += r[i] * r[i];
    }
    return sqrt(rr);
}
