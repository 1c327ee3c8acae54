// expect: parallel
// Several loops in each role of a product: a strided convolution whose window is a parameter.
#include "check.h"

#pragma heddle
void convolve(int batch, int inputs, int outputs, int size, int window, const int* x, const int* w,
              const int* bias, int* y) {
  const int side = 2 * size + window;
  for (int s = 0; s < batch; s++)
    for (int o = 0; o < outputs; o++)
      for (int r = 1; r < size; r++)
        for (int c = 0; c < size; c++) {
          int sum = bias[o] + c;
          for (int i = 0; i < inputs; i++)
            for (int dr = 1; dr < window; dr++)
              for (int dc = 0; dc < window; dc++)
                sum += x[((s * inputs + i) * side + 2 * r + dr) * side + 2 * c + dc] *
                       w[((o * inputs + i) * window + dr) * window + dc];
          y[((s * outputs + o) * size + r) * size + c] = sum;
        }
}

int main(void) {
  const int shapes[][5] = {{1, 1, 1, 2, 2}, {2, 3, 5, 7, 0},  {2, -1, 5, 4, -1},
                           {3, 5, 35, 6, 3}, {1, 190, 3, 3, 3}, {21, 3, 65, 16, 3}};
  for (int s = 0; s < 6; s++) {
    const int batch = shapes[s][0], inputs = shapes[s][1], outputs = shapes[s][2];
    const int size = shapes[s][3], window = shapes[s][4], side = 2 * size + window;
    const int x_cells = batch * inputs * side * side, w_cells = outputs * inputs * window * window;
    const int y_cells = batch * outputs * size * size;
    int *x = NEW(int, x_cells), *w = NEW(int, w_cells), *bias = NEW(int, outputs), *y = NEW(int, y_cells);
    FILL(int, x, x_cells, -9, 9, 1);
    FILL(int, w, w_cells, -9, 9, 2);
    FILL(int, bias, outputs, -9, 9, 3);
    FILL(int, y, y_cells, -9, 9, 4);
    convolve(batch, inputs, outputs, size, window, x, w, bias, y);
    uint32_t digest = 0;
    for (int i = 0; i < y_cells; i++)
      digest = digest * 31 + (uint32_t)y[i];
    SHOW_INT(uint32_t, "y", &digest, 1);
    free(x), free(w), free(bias), free(y);
  }
  return 0;
}
