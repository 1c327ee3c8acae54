#include <stddef.h>

#define NBINS 64

static int bin_of(float value, float lowest, float width)
{
    int bin = (int)((value - lowest) / width);
    if (bin < 0) return 0;
    if (bin >= NBINS) return NBINS - 1;
    return bin;
}

/* Joint intensity counts of a CT and a resampled MR volume, for their mutual information. */
void joint_histogram(size_t nvox, const short *ct, const float *mr, float ct_min, float ct_width,
                     float mr_width, unsigned *hist)
{
    for (int i = 0; i < NBINS * NBINS; i++)
        hist[i] = 0;

    for (size_t v = 0; v < nvox; v++) {
        if (mr[v] < 0) /* Outside the MR's field of view. */
            continue;
        hist[bin_of(ct[v], ct_min, ct_width) * NBINS + bin_of(mr[v], 0, mr_width)]++;
    }
}
