/* Each way in which a C function can take its inputs and give its results. */
#include <stdio.h>
#include <string.h>

struct Rain {
  const char* label;
  size_t count;
  float* depth;
};

struct Gauge {
  int id;
  float level[2];
  char flag;
};

static const int steps[4] = {2, 0, 3, 1};
static float table[40][24];
float gain;
long calls;
extern float curve[256];

void defined_elsewhere(void);

static double total(const struct Rain* rain, struct Gauge* gauges) {
  double sum = 0;
  for (size_t i = 0; i < rain->count; i++) {
    sum += rain->depth[i] * gain;
    gauges[i].level[1] += gauges[i].id;
  }
  calls++;
  return sum;
}

void fill_table(int rows, const float in[rows][24]) {
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < 24; c++) table[r][c] = in[r][c / 4 * 4 + steps[c % 4]];
}

inline void scale(int n, float scale, const float* bias, void* data) {
  float* x = data;
  for (int i = 0; i < n; i++) x[i] = scale * x[i] + (bias ? bias[i] : 0);
}

// The C is undefined for a class outside the table, so no such case may be tried.
void by_class(int n, int first, const int* from, int* to) {
  for (int i = 0; i < n; i++) to[i] = from[i + steps[first]] ^ steps[from[i] & 3];
}

void gather(int n, const int* ids, const short* from, short* to) {
  for (int i = 0; i < n; i++) to[i] = from[ids[i]];
}

/* Undefined for a zero divisor, a product that overflows, and n < 1. */
int last_quotient(int n, int unit, const int* x, int* y) {
  int last;
  for (int i = 0; i < n / unit; i++) last = y[i] = x[i] * x[i] * x[i] * x[i] / x[i + 1];
  return last;
}

/* Its own stores decide its addresses, so no footprint can be had. */
void hop(int n, int* at, float* y) {
  for (int i = 0; i < n; i++) {
    at[i] += 1;
    y[at[i]] = i;
  }
}

/* The promise holds only where no count passes the capacity. */
void ragged(int rows, int capacity, const int* counts, int* cells) {
#pragma heddle parallel
  for (int r = 0; r < rows; r++)
    for (int k = 0; k < counts[r]; k++) cells[r * capacity + k] = r;
}

/* The C's last cell is exactly 1 however it rounds, and a regrouped sum's is not. */
void shares(int n, const float* weight, float* below) {
  float sum = 1;
  for (int i = 0; i < n; i++) below[i] = sum += weight[i];
  for (int i = 0; i < n; i++) below[i] /= sum;
}

/* Undefined for n < 2, and where the arrays overlap. */
void inner(int n, const int* from, int* to) { memcpy(to, from + 1, (n - 2) * sizeof *to); }

void from_thread(void* argument) {
  struct Rain* rain = argument;
  for (size_t i = 0; i < rain->count; i++) rain->depth[i] += curve[i % 256];
}

int main(void) {
  defined_elsewhere();
  return printf("%f\n", total(0, 0));
}
