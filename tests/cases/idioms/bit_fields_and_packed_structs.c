// expect: parallel
// Bit-fields of each sign and width, in arrays, locals and unions, and members at odd places.
#include <stdbool.h>
#include "check.h"

typedef struct {
  uint8_t plain;
  int small : 5;
  bool flag : 1;
  unsigned : 2, wide : 13;
  int64_t huge : 41;
  uint16_t after;
} Mixed;
typedef struct { float x; int16_t y; } Point;
typedef struct __attribute__((packed)) {
  char kind;
  double value;
  Point point;
  uint16_t counts[3];
  unsigned low : 3;
  uint64_t all : 64;
} Packed;
typedef union { float value; struct { unsigned fraction : 23, exponent : 8, sign : 1; } part; } Ieee;

#pragma heddle
void update(int n, Mixed* item, int64_t* y) {
  for (int i = 0; i < n; i++) {
    Mixed copy = item[i], fresh = {.small = i, .wide = 3};
    y[4 * i] = item[i].small++ + (item[i].wide += 8000);
    y[4 * i + 1] = --copy.wide - 9000 + (copy.small = 17) + fresh.small + fresh.huge;
    item[i].flag = i & 2;
    item[i].huge = (int64_t)item[i].huge * 3 - i;
    y[4 * i + 2] = item[i].huge;
    y[4 * i + 3] = item[i].flag + item[i].plain + item[i].after;
    if (i % 3 == 0) item[i] = copy;
  }
}

#pragma heddle
void repack(int n, Packed* item, const float* x, double* y) {
  for (int i = 0; i < n; i++) {
    Ieee real = {x[i]};
    real.part.exponent += 2;
    real.part.sign ^= 1;
    item[i].value = real.value;
    item[i].point = (Point){x[i], (int16_t)-i};
    item[i].counts[i % 3] += item[i].low;
    item[i].all = ~item[i].all + real.part.fraction;
    y[i] = item[i].value + item[i].point.x + item[i].point.y + item[i].counts[1];
  }
}

int main(void) {
  enum { n = 523 };
  Mixed* mixed = NEW(Mixed, n);
  Packed* packed = NEW(Packed, n);
  int64_t* whole = NEW(int64_t, 4 * n);
  float* x = NEW(float, n);
  double* y = NEW(double, n);
  FILL(uint8_t, (uint8_t*)mixed, n * sizeof *mixed, 0, 255, 1); FILL(float, x, n, -9, 9, 2);
  FILL(uint8_t, (uint8_t*)packed, n * sizeof *packed, 0, 255, 3);
  update(n, mixed, whole);
  SHOW_INT(int64_t, "y", whole, 4 * n);
  for (int i = 0; i < n; i++) {
    whole[4 * i] = mixed[i].small, whole[4 * i + 1] = mixed[i].wide, whole[4 * i + 2] = mixed[i].huge;
    whole[4 * i + 3] = mixed[i].flag + 2 * mixed[i].plain + 512 * mixed[i].after;
  }
  SHOW_INT(int64_t, "mixed", whole, 4 * n);
  repack(n, packed, x, y);
  for (int i = 0; i < n; i++) ((uint8_t*)&packed[i])[15] = ((uint8_t*)&packed[i])[16] = 0;  // Padding.
  SHOW_F64("sums", y, n); SHOW_INT(uint8_t, "packed", (uint8_t*)packed, n * sizeof *packed);
  free(mixed), free(packed), free(whole), free(x), free(y);
  return 0;
}
