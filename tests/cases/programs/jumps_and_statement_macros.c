// expect: correct
// Host accesses that are reached by goto, by a case label or in a macro of several statements, some without braces.
#include "check.h"

enum { N = 3000, STEPS = 30 };

#define SWAP(x, y) { unsigned t_ = x; x = y; y = t_; }
#define STIR_AND_SHOW(at) stir(a, 3); printf("%u\n", a[at])
#define EACH(i, from, to) for (int i = from; i < to; i++)
#define CELL(i) a[(i) % N]
#define TWICE(statement) statement; statement
#define LEAVE_IF(condition) if (condition) goto done; else (void)0

static void stir(unsigned* a, unsigned k) {
  for (int i = 0; i < N; i++) a[i] = a[i] * 9u + k + (unsigned)i / 3;
}

int main(void) {
  unsigned* a = NEW(unsigned, N);
  if (!a) return 1;
  FILL(unsigned, a, N, 0, 9999, 1);
  int step = 0;
again:
  stir(a, 1);
  if (step % 4 == 1) goto inside;
  if (step % 4 == 2) SWAP(a[step], a[N - 1 - step])
  if (step % 4 == 3) {
    stir(a, 2);
  inside:
    printf("%u\n", CELL(step * 991));
  }
  switch (step % 5) {
    case 0: stir(a, 4); /* fall through */
    case 1: a[100] ^= 0xff; break;
    case 2: STIR_AND_SHOW(step); break;
    case 3: TWICE(printf("%u\n", a[7]++); stir(a, 5)); /* fall through */
    default: EACH(i, 40, 43) printf("%u\n", a[i]);
  }
  stir(a, 6);
  LEAVE_IF(step > STEPS / 2 && a[step] % 7 == 0);
  if (++step < STEPS) goto again;
  stir(a, 7);
done:
  SHOW_INT(unsigned, "a", a, N);
  free(a);
  return 0;
}
