#include "generator/gpu/tile/frame.h"

#include "generator/analysis/integers/index_facts.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/nests/unfold.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

Expr volume_of(const std::vector<Expr>& counts) {
  Expr volume = counts.front();
  for (size_t at = 1; at < counts.size(); ++at) volume = volume * counts[at];
  return simplify(volume);
}

// A strip has the iterations that first leave the smaller box along one side.
std::vector<Expr> counts_of_strip(const Frame& frame, size_t strip) {
  std::vector<Expr> counts;
  for (size_t at = 0; at < frame.size(); ++at) {
    const FrameSide& it = frame[at];
    counts.push_back(at < strip ? it.covered : at > strip ? it.count : it.count - it.covered);
  }
  return counts;
}

Block set_counters(const Frame& frame, size_t strip, const Expr& number) {
  const std::vector<Expr> digits = digits_of(number, counts_of_strip(frame, strip));
  Block code;
  for (size_t at = 0; at < frame.size(); ++at) {
    const FrameSide& it = frame[at];
    const bool has_gap = at == strip && it.start != it.begin;
    Expr first = at < strip ? it.start : it.begin;
    if (at == strip && !has_gap) first = first + it.covered;
    code.push_back(make(Assign{it.counter, simplify(cast(it.counter.type, first + digits[at]))}));
    if (!has_gap) continue;
    code.push_back(make(IfThenElse{is_at_least(it.counter, cast(it.counter.type, it.start)),
                                   {make(Assign{it.counter, it.counter + it.covered})}}));
  }
  return code;
}

// Of the strips from this one inwards.
Block in_strips(const Frame& frame, std::vector<size_t> strips, const Expr& number, Names& names) {
  const size_t strip = strips.front();
  strips.erase(strips.begin());
  if (strips.empty()) return set_counters(frame, strip, number);
  const Expr size = volume_of(counts_of_strip(frame, strip));
  const Var rest = names.fresh("rest", number.type());
  Block later = {declare(rest, number - size)};
  append(later, in_strips(frame, strips, rest, names));
  return {make(IfThenElse{less(number, size), set_counters(frame, strip, number), later})};
}

}  // namespace

Expr size_of(const Frame& frame) {
  std::vector<Expr> counts;
  std::vector<Expr> covered;
  for (const FrameSide& it : frame) {
    counts.push_back(it.count);
    covered.push_back(it.covered);
  }
  return simplify(volume_of(counts) - volume_of(covered));
}

Block iteration_in(const Frame& frame, const Expr& number, Names& names) {
  std::vector<size_t> strips;
  for (size_t at = 0; at < frame.size(); ++at) {
    if (frame[at].covered != frame[at].count) strips.push_back(at);
  }
  Block code = in_strips(frame, strips, number, names);
  if (strips.size() == 1) {
    for (Stmt& stmt : code) {
      if (const auto* it = stmt.as<Assign>()) stmt = declare(it->var, it->value);
    }
    return code;
  }
  Block counters;
  for (const FrameSide& it : frame) counters.push_back(make(Declare{it.counter}));
  append(counters, code);
  return counters;
}

}  // namespace heddle
