#include <math.h>

static const double LV = 2.501e6, CP = 1004.64, EPS = 0.622;

/* Bolton's formula, in pascals. */
static double esat(double t)
{
    return 611.2 * exp(17.67 * (t - 273.15) / (t - 29.65));
}

/* The tendencies that condense excess vapour, or evaporate cloud, within one step. */
void saturation_adjust(int ncells, int nlev, double dt, const double *pres, const double *temp,
                       const double *qv, const double *qc, double *ddt_temp, double *ddt_qv,
                       double *ddt_qc)
{
    for (int jk = 0; jk < nlev; jk++) {
        for (int jc = 0; jc < ncells; jc++) {
            int n = jk * ncells + jc;
            double cond = 0.0;

            for (int iter = 0; iter < 4; iter++) {
                double t = temp[n] + LV / CP * cond;
                double es = esat(t);
                double qs = EPS * es / (pres[n] - (1.0 - EPS) * es);
                double dqsdt = qs * 17.67 * 243.5 / ((t - 29.65) * (t - 29.65));
                cond += (qv[n] - cond - qs) / (1.0 + LV / CP * dqsdt);
            }
            cond = fmax(cond, -qc[n]);
            ddt_temp[n] = LV / CP * cond / dt;
            ddt_qv[n] = -cond / dt;
            ddt_qc[n] = cond / dt;
        }
    }
}
