// expect: parallel
// Stores through a flat counter decoded by a run-time width, reads clamped by if statements or wrapped by a mask, and a search that stops early in each row.
#include "check.h"

#pragma heddle
void turn(int width, int height, int pitch, const int* in, int* out) {
  for (int i = 0; i < width * height; i++) {
    int y = i / width, x = i % width;
    out[x * pitch + y] += in[i];
  }
}

#pragma heddle
void box(int width, int height, const int* in, int* out) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      int sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) {
          int row = y + dy, col = x + dx;
          if (row < 0) row = 0;
          if (row >= height) row = height - 1;
          if (col < 0)
            col = 0;
          else if (col > width - 1)
            col = width - 1;
          sum += in[row * width + col];
        }
      out[y * width + x] = sum;
    }
}

#pragma heddle
void rotate(int n, const int* in, int* out) {
  for (int i = 0; i < n; i++)
    out[i] = in[(i + 5) & (n - 1)];
}

#pragma heddle
void clear_to_marker(int width, int height, int* cells, int* cleared) {
  for (int y = 0; y < height; y++) {
    int x;
    for (x = 0; x < width; x++) {
      if (cells[y * width + x] % 7 == 0) break;
      cells[y * width + x] = -1;
    }
    cleared[y] = x;
  }
}

int main(void) {
  const int shapes[][2] = {{0, 3}, {1, 1}, {4, 2}, {32, 16}, {2, 256}};
  for (int s = 0; s < 5; s++) {
    int width = shapes[s][0], height = shapes[s][1], n = width * height;
    int *in = NEW(int, n), *out = NEW(int, n), *cleared = NEW(int, height);
    FILL(int, in, n, 0, 1000, s);
    box(width, height, in, out);
    turn(width, height, height, in, out);
    turn(width, height, height / 2, in, out);
    SHOW_INT(int, "out", out, n);
    rotate(n, in, out);
    clear_to_marker(width, height, out, cleared);
    SHOW_INT(int, "out", out, n);
    SHOW_INT(int, "cleared", cleared, height);
    free(in), free(out), free(cleared);
  }
  return 0;
}
