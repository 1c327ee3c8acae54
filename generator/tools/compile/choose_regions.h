// Decides which pieces get a call: the outermost that are no worse than their parts and callees.
// A function that only such regions reach is not compiled again.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "generator/frontend/frontend.h"
#include "generator/tools/compile/pipeline.h"

namespace heddle {

// What compiling a piece has shown.
struct Fitness {
  bool has_hulls = false;  // False too if it is refused.
  bool has_serial_nest = false;
  bool has_parallel_nest = false;
  bool is_tiny = false;
};

Fitness fitness_of(const Compiled& compiled, bool has_hulls, const std::vector<Diagnostic>& said);

struct ChosenPiece {
  const Piece* piece = nullptr;
  const Piece* whole = nullptr;  // The piece, or the one of which it is a part.
  Fitness fitness;
  bool gets_call = true;  // If not, the host is the faster.
};

// In the order of the translation. `compile` is asked once about each piece that may be needed.
std::vector<ChosenPiece> choose_regions(
    const Translation& translation,
    const std::function<Fitness(const Piece& piece, const Piece& whole)>& compile);

// The selected functions, but for unmarked ones whose loops are tiny or run in their callers'
// regions, and callers with no region.
std::vector<std::string> listed_functions(const Translation& translation,
                                          const std::vector<ChosenPiece>& chosen);

// What is said of a piece that gets no call.
std::vector<Diagnostic> as_left_on_host(std::vector<Diagnostic> said, const Piece& whole);

}  // namespace heddle
