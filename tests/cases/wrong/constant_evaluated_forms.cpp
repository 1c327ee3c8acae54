// expect: correct
// flags: -std=c++23
// Where C++ has the compiler work a value out, and where it does not.
#include <type_traits>

#include "check.h"

constexpr int pick(int v) { return std::is_constant_evaluated() ? 1 : v; }
constexpr int by_builtin(int v) { return __builtin_is_constant_evaluated() ? 2 : v; }
constexpr int by_branch(int v) {
  if !consteval {
    return v;
  }
  return 3;
}
constexpr int by_optimizer(int v) { return __builtin_constant_p(v) ? 4 : v; }
consteval int at_once(int v) { return pick(v); }
constexpr int both(int v) {
  constexpr int early = pick(9);
  const int tried = by_builtin(9);
  return 100 * early + 10 * tried + pick(v);
}
struct Pair {
  int first, second;
  constexpr Pair(int v) : first(pick(v)), second(by_branch(v)) {}
};
const double global = pick(9);

#pragma heddle
void fill(int n, int* x) {
  const double before = pick(9);
  fflush(stdout);
  for (int i = 0; i < n; i++) {
    int* y = x + 24 * i;
    const int a = by_builtin(9), b = by_branch(9), c = by_optimizer(9), late = pick(i + 7);
    const int failed = std::is_constant_evaluated() ? i : 5;
    constexpr double d = pick(9);
    const double e = pick(9);
    constexpr Pair p(9);
    const Pair q(9);
    static const int table[2] = {pick(8), by_branch(9)};
    constexpr int row[2] = {pick(8), by_builtin(9)};
    int plain = pick(9), bound[pick(9)];
    y[0] = a, y[1] = b, y[2] = c, y[3] = late, y[4] = failed, y[5] = d, y[6] = e;
    y[7] = p.first + p.second, y[8] = q.first + q.second, y[9] = table[i % 2], y[10] = row[i % 2];
    y[11] = plain, y[12] = sizeof bound, y[13] = both(9), y[14] = at_once(9), y[15] = by_branch(i);
    y[16] = by_optimizer(9), y[17] = __builtin_constant_p(3) + 2 * __builtin_constant_p(i);
    y[18] = global, y[19] = before, y[20] = std::integral_constant<int, pick(9)>::value;
    if constexpr (pick(0)) y[21] = pick(6);
    switch (i) {
      case pick(0): y[22] = 1;
    }
    y[23] = __builtin_is_constant_evaluated();
  }
}

int main() {
  int x[48] = {};
  fill(2, x);
  SHOW_INT(int, "x", x, 48);
}
