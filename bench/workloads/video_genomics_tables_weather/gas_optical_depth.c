#include <math.h>
#include <stddef.h>

typedef struct {
    float pressure, temperature, amount;
} layer_state;

static int bracket(float x, int n, float *fraction)
{
    int i = (int)floorf(x);
    if (i < 0) i = 0;
    if (i > n - 2) i = n - 2;
    *fraction = x - i;
    return i;
}

/* Correlated-k absorption: the table kabs[npres][ntemp][ngpt] is evenly spaced in log pressure and
 * in temperature. */
void gas_optical_depth(int ncol, int nlay, int ngpt, const layer_state *state, int npres, int ntemp,
                       float logp0, float dlogp, float t0, float dtemp, const float *kabs,
                       float *tau)
{
    for (int icol = 0; icol < ncol; icol++) {
        for (int ilay = 0; ilay < nlay; ilay++) {
            size_t cell = (size_t)icol * nlay + ilay;
            float fp, ft;
            int jp = bracket((logf(state[cell].pressure) - logp0) / dlogp, npres, &fp);
            int jt = bracket((state[cell].temperature - t0) / dtemp, ntemp, &ft);
            const float *k0 = kabs + (jp * ntemp + jt) * ngpt;
            const float *k1 = k0 + ntemp * ngpt;

            for (int g = 0; g < ngpt; g++)
                tau[cell * ngpt + g] = state[cell].amount *
                    ((1 - fp) * ((1 - ft) * k0[g] + ft * k0[ngpt + g]) +
                     fp * ((1 - ft) * k1[g] + ft * k1[ngpt + g]));
        }
    }
}
