// expect: correct
// With a step that is known only at run time, the distance from start to bound may not fit its type.
#include <limits.h>

#include "check.h"

#pragma heddle
int trips(long first, long bound, long step) {
  int count = 0;
  for (long at = first; at < bound; at += step) count++;
  return count;
}

#pragma heddle
int trips_down(long first, long bound, long step) {
  int count = 0;
  for (long at = first; at >= bound; at -= step) count++;
  return count;
}

int main(void) {
  const long far = 1L << 62;
  const int counts[] = {trips(3, LONG_MIN, 2),       trips(LONG_MAX - 1, -5, 2),
                        trips(-far - 5, far + 77, far / 32), trips(0, 10, LONG_MAX),
                        trips_down(LONG_MIN, 7, 1),  trips_down(far, -far, far / 8),
                        trips_down(9, 0, 3)};
  SHOW_INT(int, "counts", counts, 7);
}
