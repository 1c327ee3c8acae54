#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))

void dilate(int height, int width, int radius, const unsigned char src[height][width],
            unsigned char dst[height][width])
{
  for (int i = 0; i < height; i++)
    for (int j = 0; j < width; j++)
      {
        int i0 = MAX(i - radius, 0), i1 = MIN(i + radius, height - 1);
        int j0 = MAX(j - radius, 0), j1 = MIN(j + radius, width - 1);
        unsigned char m = 0;
        for (int u = i0; u <= i1; u++)
          for (int v = j0; v <= j1; v++)
            m = MAX(m, src[u][v]);
        dst[i][j] = m;
      }
}
