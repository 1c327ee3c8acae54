#include <math.h>

/* The fair continuous ranked probability score of an ensemble at each grid point. */
void ensemble_crps(long npts, int nmem, const float *forecast, const float *analysis, float *crps)
{
    for (long p = 0; p < npts; p++) {
        float skill = 0.f, spread = 0.f;

        for (int m = 0; m < nmem; m++) {
            float x = forecast[m * npts + p];
            skill += fabsf(x - analysis[p]);
            for (int n = m + 1; n < nmem; n++)
                spread += fabsf(x - forecast[n * npts + p]);
        }
        crps[p] = skill / nmem - spread / (nmem * (nmem - 1));
    }
}
