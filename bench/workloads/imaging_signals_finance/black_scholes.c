#include <math.h>

static double norm_cdf(double x) { return 0.5 * erfc(-x * M_SQRT1_2); }

void black_scholes(long n, const double *spot, const double *strike, const double *expiry,
                   const double *vol, double rate, double *call, double *put) {
  for (long i = 0; i < n; i++) {
    double S = spot[i], K = strike[i], T = expiry[i], sd = vol[i] * sqrt(T);
    double d1 = (log(S / K) + rate * T) / sd + 0.5 * sd;
    double d2 = d1 - sd;
    double pv = K * exp(-rate * T);
    call[i] = S * norm_cdf(d1) - pv * norm_cdf(d2);
    put[i] = call[i] - S + pv;
  }
}
