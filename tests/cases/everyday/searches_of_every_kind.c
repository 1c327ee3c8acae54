// expect: throughout
// Loops that leave early: by their condition, a return or a break, backwards, and from inner loops.
#include <string.h>
#include "check.h"

#pragma heddle
int index_of(int n, const int* x, int key) {
  int i = 0;
  while (i < n && x[i] != key) i++;
  return i;
}

#pragma heddle
long last_negative(long n, const double* x) {
  for (long i = n - 1; i >= 0; i -= 2)
    if (x[i] < 0) return i;
  return -1;
}

// The capacity may be far more than the string has.
#pragma heddle
size_t copy_string(size_t capacity, const char* from, char* to) {
  size_t length = 0;
  for (; length < capacity; length++) {
    if (from[length] == 0) break;
    to[length] = from[length] ^ 32;
  }
  return length;
}

#pragma heddle
int find_cell(int rows, int cols, const int* x, int key, int* where) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < cols; c++)
      if (x[r * cols + c] == key) {
        where[0] = r, where[1] = c;
        return 1;
      }
  return 0;
}

#pragma heddle
int find_word(int n, const char* text, int m, const char* word) {
  for (int i = 0; i + m <= n; i++) {
    int k = 0;
    while (k < m && text[i + k] == word[k]) k++;
    if (k == m) return i;
  }
  return -1;
}

// Beyond the end mark the indices are wild, and the divisors zero.
#pragma heddle
int first_large(int n, const int* id, const int* table) {
  for (const int* p = id; p < id + n; p++)
    if (*p < 0 || table[*p] / (*p % 8) > 900) return (int)(p - id);
  return n;
}

#pragma heddle
int scale_until_empty(int n, const double* ratio, double* volume, double* total) {
  int status = 0;
  for (int i = 0; i < n; i++) {
    if (ratio[i] == 1) continue;
    volume[i] *= ratio[i];
    if (volume[i] <= 0) {
      status = i + 1;
      break;
    }
    *total += volume[i];
  }
  return status;
}

static void trial(int n) {
  int *x = NEW(int, n), *id = NEW(int, n), table[16], where[2] = {-1, -1};
  double *y = NEW(double, n), *volume = NEW(double, n), total = 0;
  char *text = NEW(char, n), *copy = calloc(n, 1);
  FILL(int, x, n, 0, 50, 1); FILL(int, table, 16, 0, 900, 2); FILL(int, id, n, 1, 8, 3);
  FILL(double, y, n, 0.5, 2, 4); FILL(double, volume, n, 1, 2, 5); FILL(char, text, n, 'a', 'd', 6);
  x[n / 2] = x[n - 1] = 77, y[3] = 1, text[n - 1] = 0;
  id[n / 3] = -1, id[n / 3 + 1] = 1 << 28, id[n / 3 + 2] = 8;
  long found[12] = {index_of(n, x, 77), index_of(n, x, 99), last_negative(n, y)};
  found[3] = scale_until_empty(n, y, volume, &total);
  y[n - 5] = y[n - 4] = y[n - 9] = -1;
  found[4] = last_negative(n, y);
  found[5] = copy_string(n + 5000, text, copy);
  found[6] = find_cell(n / 7, 7, x, 77, where);
  found[7] = find_word(n - 1, text, 4, text + n / 2);
  found[8] = find_word(n - 1, text, 3, "xyz");
  found[9] = first_large(n, id, table);
  found[10] = scale_until_empty(n, y, volume, &total);
  found[11] = index_of(0, x, 1);
  SHOW_INT(long, "found", found, 12); SHOW_INT(int, "where", where, 2); SHOW_INT(char, "copy", copy, n);
  SHOW_F64("volume", volume, n); SHOW_F64("total", &total, 1);
  free(x), free(id), free(y), free(volume), free(text), free(copy);
}

int main(void) {
  trial(23);
  trial(1207);
  return 0;
}
