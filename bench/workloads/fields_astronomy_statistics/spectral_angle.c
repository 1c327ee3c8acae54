#include <math.h>
#include <stddef.h>

static float dot(const float *a, const float *b, int n)
{
    float sum = 0.0f;
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Labels each pixel of a band-interleaved cube with the nearest of some unit-length spectra. */
void spectral_angle(size_t npixels, int nbands, int nclasses, const float *cube,
                    const float *library, unsigned char *label, float *angle)
{
    for (size_t p = 0; p < npixels; p++) {
        const float *spectrum = cube + p * nbands;
        float norm = sqrtf(dot(spectrum, spectrum, nbands));
        float best = -1.0f;
        int which = 0;
        for (int c = 0; c < nclasses; c++) {
            float cosine = dot(spectrum, library + c * nbands, nbands) / norm;
            if (cosine > best) {
                best = cosine;
                which = c;
            }
        }
        label[p] = which;
        angle[p] = acosf(fminf(best, 1.0f));
    }
}
