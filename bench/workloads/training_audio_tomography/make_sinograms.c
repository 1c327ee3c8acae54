#include <math.h>
#include <stddef.h>

/* Corrects radiographs by the flat and dark fields, and reorders their attenuations into one
   sinogram for each detector row. */
void make_sinograms(const unsigned short *raw, const float *flat, const float *dark,
                    size_t nproj, size_t nrows, size_t ncols, float *sino)
{
    for (size_t p = 0; p < nproj; p++)
        for (size_t r = 0; r < nrows; r++)
            for (size_t c = 0; c < ncols; c++) {
                size_t pixel = r * ncols + c;
                float t = (raw[p * nrows * ncols + pixel] - dark[pixel])
                          / (flat[pixel] - dark[pixel]);
                if (t < 1e-4f)
                    t = 1e-4f;
                sino[(r * nproj + p) * ncols + c] = -logf(t);
            }
}
