#include <math.h>

void bilateral(const float *in, float *out, int width, int height, int radius, float sigma_s,
               float sigma_r) {
  const float ks = -0.5f / (sigma_s * sigma_s), kr = -0.5f / (sigma_r * sigma_r);
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) {
      float centre = in[y * width + x], sum = 0, norm = 0;
      for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
          int yy = y + dy, xx = x + dx;
          if (yy < 0 || yy >= height || xx < 0 || xx >= width) continue;
          float v = in[yy * width + xx];
          float wgt = expf(ks * (dx * dx + dy * dy) + kr * (v - centre) * (v - centre));
          sum += wgt * v;
          norm += wgt;
        }
      }
      out[y * width + x] = sum / norm;
    }
  }
}
