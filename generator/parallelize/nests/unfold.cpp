#include "generator/parallelize/nests/unfold.h"

#include "generator/analysis/nest.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

std::vector<Expr> digits_of(Expr index, std::span<const Expr> counts) {
  std::vector<Expr> digits(counts.size());
  for (size_t at = counts.size(); at-- > 0;) {
    digits[at] = at == 0 ? index : index % counts[at];
    if (at > 0) index = index / counts[at];
  }
  return digits;
}

Block unfold(const Expr& index, std::span<const ForLoop> loops, std::vector<Expr> counts) {
  if (counts.empty()) counts = trip_counts(loops);
  const std::vector<Expr> digits = digits_of(index, counts);
  Block counters;
  for (size_t at = loops.size(); at-- > 0;) {
    const ForLoop& loop = loops[at];
    const Expr trip = cast(loop.counter.type, digits[at]);
    counters.push_back(
        make(Declare{loop.counter, loop.begin + (loop.step ? trip * loop.step : trip)}));
  }
  return counters;
}

Expr product_of(std::span<const Expr> counts) {
  Expr product = constant(index_type, 1);
  for (const Expr& count : counts) product = product * count;
  return simplify(product);
}

std::vector<Expr> trip_counts(std::span<const ForLoop> loops) { return mapped(loops, trip_count); }

}  // namespace heddle
