#include <math.h>
#include <stddef.h>

/* The expected number of alternate alleles, from log10 genotype likelihoods and a Hardy-Weinberg
 * prior, and the Phred-scaled chance that the likeliest genotype is wrong. */
void posterior_dosage(int n_sites, int n_samples, const float *gl, const float *alt_freq,
                      float *dosage, float *gq)
{
    for (int v = 0; v < n_sites; v++) {
        float f = alt_freq[v];
        float prior[3] = { (1 - f) * (1 - f), 2 * f * (1 - f), f * f };

        for (int s = 0; s < n_samples; s++) {
            size_t i = (size_t)v * n_samples + s;
            float post[3], total = 0, top = 0;

            for (int g = 0; g < 3; g++) {
                post[g] = prior[g] * powf(10.0f, gl[3 * i + g]);
                total += post[g];
                top = fmaxf(top, post[g]);
            }
            dosage[i] = (post[1] + 2 * post[2]) / total;
            gq[i] = -10 * log10f(fmaxf(1 - top / total, 1e-4f));
        }
    }
}
