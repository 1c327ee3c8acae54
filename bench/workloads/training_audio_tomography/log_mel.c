#include <math.h>
#include <stddef.h>

/* Log energies of triangular mel filters. Filter m is zero outside first[m] to last[m]. */
void log_mel(int n_frames, int n_bins, int n_mels, const float *power, const float *filters,
             const int *first, const int *last, float *mel)
{
    for (int f = 0; f < n_frames; f++) {
        const float *spectrum = power + (size_t)f * n_bins;
        for (int m = 0; m < n_mels; m++) {
            float energy = 0.0f;
            for (int k = first[m]; k <= last[m]; k++)
                energy += filters[m * n_bins + k] * spectrum[k];
            mel[(size_t)f * n_mels + m] = log10f(energy < 1e-10f ? 1e-10f : energy);
        }
    }
}
