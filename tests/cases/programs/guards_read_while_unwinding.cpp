// expect: correct
// Code that no statement names touches the array: destructors, conversions, default arguments and member initializers.
#include <functional>
#include <memory>
#include <stdexcept>

#include "check.h"

constexpr int kCells = 3000;
static unsigned field[kCells];

static void stir(unsigned* a, unsigned k) {
  for (int i = 0; i < kCells; i++) a[i] = a[i] * 7u + k + i;
}

struct Guard {
  unsigned* cell;
  unsigned saved = *cell;
  ~Guard() {
    printf("%u\n", *cell);
    *cell = saved;
  }
};

struct Gauge {
  const unsigned& cell;
  operator unsigned() const { return cell; }
};

struct Stirrer {
  ~Stirrer() { stir(field, 8); }
};

static void show(unsigned value = field[42]) { printf("%u\n", value); }

static void risky(int step) {
  Guard guard{field + step};
  unsigned scratch[kCells] = {1, 2, 3};
  stir(scratch, step);
  stir(field, scratch[step]);
  if (step % 3 == 0) throw std::out_of_range("step");
  stir(field, 2);
}

static unsigned before_the_stirrer() {
  Stirrer stirrer;
  return field[9];
}

int main() {
  static Guard at_exit{field + 2999};
  const Gauge gauge{field[500]};
  const std::function<unsigned()> later = [&cell = field[600]] { return cell++; };
  for (int step = 0; step < 9; step++) {
    try {
      risky(step);
    } catch (const std::exception&) {
      show(field[700]);
    }
    stir(field, 3), show();
    stir(field, 4), show(gauge);
    stir(field, 5), show(later());
    show(before_the_stirrer());
    show(field[9]);
    std::shared_ptr<unsigned> last(field + 800, [](unsigned* cell) { show(*cell); });
    stir(field, 6);
  }
  SHOW_INT(unsigned, "field", field, kCells);
  stir(field, 7);
  exit(0);
}
