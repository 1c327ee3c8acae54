#include <math.h>

static double sqr(double x) { return x * x; }

/* The periodogram of an unevenly sampled light curve whose mean has been removed. */
void lomb_scargle(int nobs, const double *t, const double *mag, int nfreq, double f0, double df,
                  double *power)
{
    for (int k = 0; k < nfreq; k++) {
        double omega = 2.0 * M_PI * (f0 + k * df);
        double yc = 0.0, ys = 0.0, cc = 0.0, ss = 0.0, cs = 0.0;
        for (int i = 0; i < nobs; i++) {
            double c = cos(omega * t[i]);
            double s = sin(omega * t[i]);
            yc += mag[i] * c;
            ys += mag[i] * s;
            cc += c * c;
            ss += s * s;
            cs += c * s;
        }
        double shift = 0.5 * atan2(2.0 * cs, cc - ss);
        double ct = cos(shift), st = sin(shift);
        double cnorm = ct * ct * cc + 2 * ct * st * cs + st * st * ss;
        double snorm = ct * ct * ss - 2 * ct * st * cs + st * st * cc;
        power[k] = 0.5 * (sqr(ct * yc + st * ys) / cnorm + sqr(ct * ys - st * yc) / snorm);
    }
}
