#include <stddef.h>
#include <stdint.h>

void integral_image(const uint8_t *frames, uint32_t *tables, size_t count, size_t h, size_t w) {
  for (size_t f = 0; f < count; f++) {
    const uint8_t *img = frames + f * h * w;
    uint32_t *sat = tables + f * h * w;
    for (size_t y = 0; y < h; y++) {
      uint32_t run = 0;
      for (size_t x = 0; x < w; x++) {
        run += img[y * w + x];
        sat[y * w + x] = run;
      }
    }
    for (size_t y = 1; y < h; y++)
      for (size_t x = 0; x < w; x++) sat[y * w + x] += sat[(y - 1) * w + x];
  }
}
