#include <stdint.h>

/* Updates one colour of a periodic checkerboard. Each colour is an array of rows x cols spins.
   accept[] holds the probability of a flip for spin * field = -4, -2, 0, 2, 4. */
void ising_metropolis(int rows, int cols, int is_black, const float *accept, const float *uniform,
                      const int8_t *other, int8_t *spin) {
  for (int i = 0; i < rows; i++) {
    int up = (i + rows - 1) % rows, down = (i + 1) % rows;
    for (int j = 0; j < cols; j++) {
      int side = (i % 2 == is_black) ? (j + 1) % cols : (j + cols - 1) % cols;
      int field = other[up * cols + j] + other[down * cols + j] + other[i * cols + j] +
                  other[i * cols + side];
      int s = spin[i * cols + j];
      if (uniform[i * cols + j] < accept[(s * field + 4) / 2]) spin[i * cols + j] = -s;
    }
  }
}
