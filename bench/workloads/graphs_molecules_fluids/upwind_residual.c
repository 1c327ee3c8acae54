#define NVAR 5

/* First-order upwind transport on an unstructured mesh: each face feeds its two cells. */
void upwind_residual(int nfaces, const int *owner, const int *neighbour, const double *phi,
                     const double *q, double *res)
{
    for (int f = 0; f < nfaces; f++) {
        int l = owner[f], r = neighbour[f];
        const double *up = &q[NVAR * (phi[f] >= 0 ? l : r)];
        for (int v = 0; v < NVAR; v++) {
            double flux = phi[f] * up[v];
            res[NVAR * l + v] -= flux;
            res[NVAR * r + v] += flux;
        }
    }
}
