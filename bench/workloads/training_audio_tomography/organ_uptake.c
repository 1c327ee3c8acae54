#include <stddef.h>
#include <stdint.h>

typedef struct {
    double volume, sum, sum_sq;
} RegionStats;

/* Volume and moments of a PET image's uptake in each segmented organ. Label 0 is background. */
void organ_uptake(int nx, int ny, int nz, const uint8_t *labels, const float *suv,
                  double voxel_ml, int nlabels, RegionStats *stats)
{
    for (int l = 0; l < nlabels; l++)
        stats[l].volume = stats[l].sum = stats[l].sum_sq = 0.0;

    for (int z = 0; z < nz; z++) {
        for (int y = 0; y < ny; y++) {
            for (int x = 0; x < nx; x++) {
                size_t idx = ((size_t)z * ny + y) * nx + x;
                if (labels[idx] == 0) continue;
                RegionStats *r = &stats[labels[idx]];
                double value = suv[idx];
                r->volume += voxel_ml;
                r->sum += value;
                r->sum_sq += value * value;
            }
        }
    }
}
