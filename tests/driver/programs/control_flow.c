// Jumps, side effects and calls that the front end must take apart without changing their order.
#include <math.h>
#include <stdio.h>

#define LARGER(a, b) ({ int x = (a), y = (b); x > y ? x : y; })

enum { COUNT = 40, RESULTS = 8 };

static int first_divisor(int v) {
  for (int a = 2; a < 9; a++) {
    for (int b = 2; b < 9; b++) {
      if (b == 5) continue;
      if (a * b == v) return a;
    }
    if (a > v) break;
  }
  if (v % 2) {
    if (v > 20) return -2;
    v++;
  }
  return -v;
}

static int classify(int v) {
  int sum = 0;
  for (int round = 0; round < 3; round++) {
    switch ((v + round) % 7) {
      case 0: continue;
      case 1:
        if (v > 10) break;
        sum += 100;
        // Falls through.
      default: sum += 1;
        // Falls through.
      case 2 ... 3:
        while (sum < 5) {
          if (++sum == v) break;
        }
        break;
      case 4:
        if (v > 30) return 77;
    }
    sum *= 2;
  }
  return sum;
}

static void swap(int* a, int* b) {
  const int held = *a;
  *a = *b;
  *b = held;
}

static int bump(int* counter) { return (*counter)++; }

#pragma heddle
void exercise(int n, const int* in, int out[][RESULTS]) {
  static const short primes[20] = {2, 3, [10] = 31};
  for (int i = 0; i < n; i++) {
    const int v = in[i];
    out[i][0] = first_divisor(v);
    out[i][1] = classify(v);

    int k = v, total = 0;
    do {
      if (k % 3 == 0) continue;
      total += k;
    } while (k-- > 0 && total < 200);
    out[i][2] = total * 100 + k;

    int seen[2] = {0};
    for (k = 0; k < v; seen[k++ & 1] += 3) {
      if (k % 4 == 1) continue;
      seen[0]++;
    }
    swap(&seen[0], seen + 1);
    swap(&k, &total);
    out[i][3] = seen[0] * 1000 + seen[1] + k - total;

    for (k = total = 0; bump(&k) < v % 5 || total++ < 2;) total += LARGER(k, 2);
    out[i][4] = total * 10 + k;

    unsigned char byte = v * 9;
    signed char small = v;
    _Bool flag = v & 2;
    byte >>= 1, small *= 7.5f / 4, flag++;
    out[i][5] = byte-- + --small + flag;
    out[i][6] = primes[v % 20] + byte;

    const float real = v % 4 == 0 ? -INFINITY : v % 4 == 1 ? NAN : v - 19.5f;
    out[i][7] = !!isnan(real) + 2 * !!isinf(real) + 4 * !!isfinite(real) + 8 * !!signbit(real);
  }
}

int main(void) {
  int in[COUNT], out[COUNT][RESULTS];
  for (int i = 0; i < COUNT; i++) in[i] = i;
  exercise(COUNT, in, out);
  for (int i = 0; i < COUNT; i++) {
    for (int r = 0; r < RESULTS; r++) printf("%d ", out[i][r]);
    puts("");
  }
  return 0;
}
