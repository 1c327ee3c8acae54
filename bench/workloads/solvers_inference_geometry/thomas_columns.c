#define MAX_LEVELS 128

/* Solves one tridiagonal system for each column of the atmosphere. nlev <= MAX_LEVELS. */
void thomas_columns(int ncol, int nlev, const double *lower, const double *diag,
                    const double *upper, const double *rhs, double *x)
{
    for (int col = 0; col < ncol; col++) {
        const int o = col * nlev;
        double gam[MAX_LEVELS];
        double bet = diag[o];

        x[o] = rhs[o] / bet;
        for (int k = 1; k < nlev; k++) {
            gam[k] = upper[o + k - 1] / bet;
            bet = diag[o + k] - lower[o + k] * gam[k];
            x[o + k] = (rhs[o + k] - lower[o + k] * x[o + k - 1]) / bet;
        }
        for (int k = nlev - 2; k >= 0; k--)
            x[o + k] -= gam[k + 1] * x[o + k + 1];
    }
}
