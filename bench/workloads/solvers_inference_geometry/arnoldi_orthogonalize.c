#include <stddef.h>

static double inner(size_t n, const double *a, const double *b)
{
    double s = 0.0;
    for (size_t i = 0; i < n; i++)
        s += a[i] * b[i];
    return s;
}

/* Classical Gram-Schmidt of w against the first k Krylov vectors. h gets the Hessenberg column. */
void arnoldi_orthogonalize(size_t n, int k, const double *V, double *w, double *h)
{
    for (int j = 0; j < k; j++)
        h[j] = inner(n, V + j * n, w);

    for (int j = 0; j < k; j++)
        for (size_t i = 0; i < n; i++)
            w[i] -= h[j] * V[j * n + i];
}
