typedef unsigned char u8;

static u8 luma(const u8 *p)
{
  return ((66 * p[2] + 129 * p[1] + 25 * p[0] + 128) >> 8) + 16;
}

/* Captured frames to the encoder's planar 4:2:0, in BT.601 studio range. Both sides are even. */
void bgra_to_i420(const u8 *bgra, int pitch, u8 *dst_y, u8 *dst_u, u8 *dst_v, int w, int h)
{
  for (int y = 0; y < h; y += 2) {
    const u8 *top = bgra + (long)y * pitch;
    const u8 *bot = top + pitch;

    for (int x = 0; x < w; x += 2) {
      int b = (top[0] + top[4] + bot[0] + bot[4] + 2) >> 2;
      int g = (top[1] + top[5] + bot[1] + bot[5] + 2) >> 2;
      int r = (top[2] + top[6] + bot[2] + bot[6] + 2) >> 2;

      dst_y[y * w + x] = luma(top);
      dst_y[y * w + x + 1] = luma(top + 4);
      dst_y[(y + 1) * w + x] = luma(bot);
      dst_y[(y + 1) * w + x + 1] = luma(bot + 4);
      dst_u[y / 2 * (w / 2) + x / 2] = ((112 * b - 74 * g - 38 * r + 128) >> 8) + 128;
      dst_v[y / 2 * (w / 2) + x / 2] = ((112 * r - 94 * g - 18 * b + 128) >> 8) + 128;
      top += 8;
      bot += 8;
    }
  }
}
