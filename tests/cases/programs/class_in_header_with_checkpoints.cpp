// expect: copies 241000
// A grid class from a header is swapped, probed through operator() and timed, and saves itself to a stream twice.
// A hand port moves 80,384 bytes: both grids up and two checkpoints down (20,000 each), and 8 bytes a step.
#include <chrono>
#include <iostream>
#include <sstream>
#include <utility>

#include "check.h"
#include "parts/lattice.h"

static void diffuse(const Lattice& from, Lattice& to) {
  for (int r = 1; r < from.rows() - 1; r++)
    for (int c = 1; c < from.cols() - 1; c++)
      to(r, c) = (4 * from(r, c) + from(r - 1, c) + from(r + 1, c) + from(r, c - 1) + from(r, c + 1)) / 8;
}

int main() {
  Lattice now(50, 100), next(50, 100);
  FILL(int, &now(0, 0), 5000, 0, 100000, 1);
  std::ostringstream checkpoints;
  const auto start = std::chrono::steady_clock::now();
  for (int step = 1; step <= 48; step++) {
    now(25, 50) = 100000;
    diffuse(now, next);
    std::swap(now, next);
    std::cout << "step " << step << ": " << now(24, step) << '\n';
    if (step % 24 == 0) now.save(checkpoints);
  }
  std::cerr << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << " s\n";
  const std::string bytes = checkpoints.str();
  SHOW_INT(int, "checkpoints", bytes.data(), bytes.size() / sizeof(int));
  return 0;
}
