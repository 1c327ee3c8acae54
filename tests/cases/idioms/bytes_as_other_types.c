// expect: parallel
// Casts, copies and unions that see bytes as narrower, wider or equal types.
// flags: -fno-strict-aliasing
#include <math.h>
#include <string.h>
#include "check.h"

typedef union {
  double value;
  uint64_t bits;
  struct { uint32_t low; int32_t high; } words;
  int8_t bytes[8];
} Wide;
typedef struct { uint16_t length; uint8_t kind, flags; float weight; } Header;
typedef struct { int tag; union { float real; int16_t pair[2]; uint8_t text[12]; } as; } Tagged;

static float from_bits(uint32_t bits) { return ((union { uint32_t u; float f; }){.u = bits}).f; }

#pragma heddle
void inverse_roots(int n, const float* x, float* y) {
  for (int i = 0; i < n; i++) {
    float v = x[i];
    int32_t bits = 0x5f3759df - (*(int32_t*)&v >> 1);
    *(uint32_t*)&v = (uint32_t)bits ^ 0x80000000u;
    y[i] = i & 1 ? v : from_bits(((const uint32_t*)x)[i] | 1);
  }
}

#pragma heddle
void take_apart(int n, const double* x, int64_t* y) {
  for (int i = 0; i < n; i++) {
    Wide w = {x[i]}, other;
    w.words.high -= 1 << 20;
    w.bytes[i % 6] = (int8_t)-i;
    other = w;
    other.words.low ^= 5;
    y[i] = (int64_t)(other.bits >> 3) + w.bytes[7 - i % 8];
  }
}

#pragma heddle
void read_packets(int n, const uint8_t* packet, float* weight, int64_t* stamp) {
  for (int i = 0; i < n; i++) {
    Header header;
    memcpy(&header, packet + 19 * i, sizeof header);
    memcpy(&stamp[i], packet + 19 * i + 9, 8);
    weight[i] = header.kind > header.flags ? header.weight : header.length;
  }
}

#pragma heddle
void write_packets(int n, const float* x, uint8_t* packet) {
  for (int i = 0; i < n; i++) {
    const uint16_t length = __builtin_bswap16((uint16_t)(i * 77));
    memcpy(packet + 19 * i, &length, 2);
    memcpy(&packet[19 * i + 4], x + i, sizeof(float));
  }
}

#pragma heddle
void widen_bytes(int n, const uint32_t* words, int* y) {
  const void* untyped = words;
  const int8_t* bytes = untyped;
  for (int i = 0; i < n; i++) y[i] = bytes[i] + ((const int16_t*)(bytes + 4))[i / 2];
}

#pragma heddle
void retag(int n, Tagged* item) {
  for (int i = 0; i < n; i++) {
    Tagged it = item[i];
    if (it.tag & 1) it.as.real = (float)it.as.pair[1];
    it.as.text[9] += 3;
    item[i] = it;
    item[i].as.pair[0] ^= (int16_t)item[i].as.text[i % 12];
  }
}

#pragma heddle
void count_bits(int n, const int64_t* x, int* y) {
  for (int i = 0; i < n; i++) {
    const uint64_t v = (uint64_t)x[i] << i % 64 >> i % 7;
    y[6 * i] = __builtin_popcountll(v) + 100 * __builtin_parity((unsigned)v);
    y[6 * i + 1] = v ? __builtin_clzl(v) : -1;
    y[6 * i + 2] = v ? __builtin_ctzll(v) : -1;
    y[6 * i + 3] = __builtin_ffs((int)v);
    y[6 * i + 4] = __builtin_ffsll((long long)v);
    y[6 * i + 5] = (int)(__builtin_bswap64(v) >> 9);
  }
}

#pragma heddle
void split(int n, const double* x, double* y, int* exponent) {
  for (int i = 0; i < n; i++) {
    y[3 * i] = modf(x[i], &y[3 * i + 1]);
    y[3 * i + 2] = frexp(x[i], exponent + i);
  }
}

static void trial(int n) {
  float *x = NEW(float, n), *y = NEW(float, n);
  double *wide = NEW(double, n), *parts = NEW(double, 3 * n);
  int64_t* words = NEW(int64_t, n);
  uint8_t* packet = NEW(uint8_t, 19 * n);
  int* counts = NEW(int, 6 * n);
  Tagged* item = NEW(Tagged, n);
  FILL(float, x, n, 1, 9, 1); FILL(double, wide, n, -99, 99, 2); FILL(uint8_t, packet, 19 * n, 0, 255, 3);
  FILL(uint8_t, (uint8_t*)item, n * sizeof *item, 0, 255, 4);
  inverse_roots(n, x, y);
  SHOW_BITS(float, "roots", y, n);
  take_apart(n, wide, words);
  SHOW_INT(int64_t, "apart", words, n);
  write_packets(n, x, packet);
  read_packets(n, packet, y, words);
  SHOW_INT(uint8_t, "packet", packet, 19 * n); SHOW_BITS(float, "weight", y, n); SHOW_INT(int64_t, "stamp", words, n);
  widen_bytes(n, (uint32_t*)packet, counts);
  SHOW_INT(int, "bytes", counts, n);
  retag(n, item);
  SHOW_INT(int, "items", (int*)item, 4 * n);
  count_bits(n, words, counts);
  SHOW_INT(int, "counts", counts, 6 * n);
  wide[0] = -INFINITY, wide[1] = -0.0, wide[2] = -3, wide[3] = 0x1p-1070;
  split(n, wide, parts, counts);
  SHOW_BITS(double, "parts", parts, 3 * n); SHOW_INT(int, "exponents", counts + 1, n - 1);
  free(x), free(y), free(wide), free(parts), free(words), free(packet), free(counts), free(item);
}

int main(void) {
  trial(5);
  trial(1031);
  return 0;
}
