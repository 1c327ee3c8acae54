#include <math.h>

/* Averages aligned exposures, leaving out cosmic rays and satellite trails. */
void sigma_clip_stack(const float *frames, int nframes, long npix, float kappa, float *result)
{
  for (long p = 0; p < npix; p++) {
    float mean = 0, var = 0;
    for (int f = 0; f < nframes; f++)
      mean += frames[f * npix + p];
    mean /= nframes;

    for (int f = 0; f < nframes; f++) {
      float d = frames[f * npix + p] - mean;
      var += d * d;
    }
    float limit = kappa * sqrtf(var / (nframes - 1));

    float sum = 0;
    int kept = 0;
    for (int f = 0; f < nframes; f++) {
      float v = frames[f * npix + p];
      if (fabsf(v - mean) <= limit) {
        sum += v;
        kept++;
      }
    }
    result[p] = kept ? sum / kept : mean;
  }
}
