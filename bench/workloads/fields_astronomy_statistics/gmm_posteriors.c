#include <float.h>
#include <math.h>
#include <stddef.h>

/* The E step for a mixture of diagonal Gaussians. log_const has each weight and normaliser. */
void gmm_posteriors(int n, int dim, int ncomp, const float *restrict x, const float *restrict mean,
                    const float *restrict precision, const float *restrict log_const,
                    float *restrict resp)
{
    for (int i = 0; i < n; i++) {
        const float *xi = x + (size_t)i * dim;
        float *r = resp + (size_t)i * ncomp;
        float top = -FLT_MAX;
        for (int k = 0; k < ncomp; k++) {
            float dist = 0.f;
            for (int d = 0; d < dim; d++) {
                float diff = xi[d] - mean[k * dim + d];
                dist += diff * diff * precision[k * dim + d];
            }
            r[k] = log_const[k] - 0.5f * dist;
            if (r[k] > top) top = r[k];
        }
        float total = 0.f;
        for (int k = 0; k < ncomp; k++) {
            r[k] = expf(r[k] - top);
            total += r[k];
        }
        for (int k = 0; k < ncomp; k++) r[k] /= total;
    }
}
