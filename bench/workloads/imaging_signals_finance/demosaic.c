#include <stdint.h>

#define RAW(r, c) raw[(r) * cols + (c)]

/* Bilinear interpolation of an RGGB mosaic. */
void demosaic(int rows, int cols, const uint16_t *restrict raw, uint16_t *restrict rgb) {
  for (int r = 1; r < rows - 1; ++r) {
    for (int c = 1; c < cols - 1; ++c) {
      uint16_t *px = &rgb[3 * (r * cols + c)];
      int across = RAW(r, c - 1) + RAW(r, c + 1);
      int down = RAW(r - 1, c) + RAW(r + 1, c);
      if ((r & 1) == (c & 1)) {
        int corners = RAW(r - 1, c - 1) + RAW(r - 1, c + 1) + RAW(r + 1, c - 1) + RAW(r + 1, c + 1);
        px[0] = r & 1 ? corners / 4 : RAW(r, c);
        px[1] = (across + down) / 4;
        px[2] = r & 1 ? RAW(r, c) : corners / 4;
      } else {
        px[0] = (r & 1 ? down : across) / 2;
        px[1] = RAW(r, c);
        px[2] = (r & 1 ? across : down) / 2;
      }
    }
  }
}
