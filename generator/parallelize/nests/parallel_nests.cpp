#include "generator/parallelize/nests/parallel_nests.h"

#include <algorithm>
#include <optional>

#include "generator/analysis/accesses.h"
#include "generator/analysis/certain_conflict.h"
#include "generator/analysis/data_flow.h"
#include "generator/analysis/data_rows.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/parallelize/nests/contract_arrays.h"
#include "generator/parallelize/nests/triangles.h"
#include "generator/target/thresholds/placement.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// What may stand in for a proof.
struct Leeway {
  bool are_promises_proved = false;
  bool tests_rows = false;
  BlockRewriter model;
};

bool has_effect(const Block& block) { return contains_stmt<Store, Reduce, Evaluate>(block); }

std::vector<Access> writes_in(const ForLoop& loop) {
  std::vector<Access> writes = accesses_in({make(loop)});
  std::erase_if(writes, [](const Access& access) { return !access.is_write; });
  return writes;
}

// Takes one loop, and its likes in the neighbouring nests, out of a block.
class LoopRemover {
 public:
  explicit LoopRemover(const ForLoop& chosen) : chosen_(chosen), writes_(writes_in(chosen)) {}

  // What is left runs once for every iteration, so it may hold no store and no loop of its own.
  std::optional<Block> remove_from(const Block& block) const {
    Block result;
    for (const Stmt& stmt : block) {
      const auto* loop = stmt.as<ForLoop>();
      if (loop && (loop == &chosen_ || (!holds_chosen(stmt) && is_like_chosen(*loop)))) {
        if (!keeps_to_itself(*loop)) return {};
        append(result, substitute(loop->body, {{loop->counter.name, chosen_.counter}}));
        continue;
      }
      const bool is_loop = loop || stmt.as<While>();
      const bool is_simple = bodies_of(stmt).empty();
      if (has_effect({stmt}) ? is_simple : is_loop) return {};
      bool failed = false;
      result.push_back(map_bodies(stmt, [&](const Block& body) {
        const auto rest = remove_from(body);
        failed |= !rest;
        return rest.value_or(Block{});
      }));
      if (failed) return {};
    }
    return result;
  }

 private:
  static bool keeps_to_itself(const ForLoop& loop) {
    return !intersect(changed_locals(loop.body), free_vars(loop.body)) && !exits_early(loop.body);
  }

  bool holds_chosen(const Stmt& stmt) const {
    return contains_stmt<ForLoop>({stmt}, [&](const ForLoop& it) { return &it == &chosen_; });
  }

  // A square nest has several loops with these bounds; the right one moves the stores alike.
  bool is_like_chosen(const ForLoop& loop) const {
    if (loop.begin != chosen_.begin || loop.end != chosen_.end) return false;
    const std::vector<Access> writes = writes_in(loop);
    return !writes.empty() && std::ranges::all_of(writes, [&](const Access& write) {
      const auto known = std::ranges::find(writes_, write.array, &Access::array);
      if (known == writes_.end()) return write.index.uses(loop.counter);
      return write.index.slope(loop.counter) == known->index.slope(chosen_.counter);
    });
  }

  const ForLoop& chosen_;
  std::vector<Access> writes_;
};

// Loops with an effect, outermost first.
Block candidates_in(const Block& block) {
  const Expr ranking = ranking_counter(block);
  Block candidates;
  visit_stmts(block, [&](const Stmt& stmt) {
    const auto* loop = stmt.as<ForLoop>();
    if (loop && has_effect(loop->body) && (!ranking || ranking == loop->counter))
      candidates.push_back(stmt);
  });
  return candidates;
}

Block with_bounds_of(const ForLoop& model, const Block& block) {
  return edit_stmts<ForLoop>(block, [&](ForLoop& loop) {
    if (loop.counter != model.counter) return;
    loop.begin = model.begin;
    loop.end = model.end;
  });
}

// The nest with `candidate`, a loop in its body, as its innermost parallel one.
std::optional<Nest> with_loop_outside(const Nest& nest, const ForLoop& candidate) {
  const Block region = nest.to_block();
  Nest deeper{nest.loops};
  deeper.loops.push_back(
      {candidate.counter, candidate.begin, candidate.end, {}, Binding::Parallel});
  std::optional<TurnedTriangle> turned;
  if (!most_trips(deeper.loops, nest.loops.size(), region)) {
    turned = turn_triangle(candidate, nest.body, Domain(region));
    if (!turned) return {};
    deeper.loops.back().begin = turned->outer.begin;
    deeper.loops.back().end = turned->outer.end;
  }
  const auto body = LoopRemover(candidate).remove_from(nest.body);
  if (!body) return {};
  deeper.body = turned ? with_bounds_of(turned->inner, *body) : *body;
  return deeper;
}

// The nest with one more parallel loop.
std::optional<Nest> deepen(const Nest& nest, const Leeway& leeway, ParallelNests& found) {
  for (const Stmt& stmt : candidates_in(nest.body)) {
    const ForLoop& candidate = *stmt.as<ForLoop>();
    const bool stays_in_place =
        nest.body.size() == 1 && &candidate == nest.body.front().as<ForLoop>();
    auto moved = with_loop_outside(nest, candidate);
    if (!moved) continue;
    Nest& deeper = *moved;
    if (!stays_in_place) {
      deeper.loops.back().begin = without_traps(deeper.loops.back().begin);
      deeper.loops.back().end = without_traps(deeper.loops.back().end);
    }
    const Stmt loop = Nest{{deeper.loops.back()}, deeper.body}.to_block().front();
    const Block region = Nest{nest.loops, {loop}}.to_block();
    LoopVerdict verdict = judge_loop(region, loop);
    if (!verdict.is_parallel() && leeway.model) {
      ParallelProof proof{leeway.model(region), leeway.model({loop}).front()};
      if (LoopVerdict it = judge_loop(proof.region, proof.loop); it.is_parallel()) {
        proof.assumptions = std::move(it.assumptions);
        found.proofs.push_back(std::move(proof));
        return moved;
      }
    }
    if (!verdict.is_parallel() && leeway.tests_rows) {
      if (auto rows = judge_rows(region, loop)) {
        found.proofs.push_back({region, loop, std::move(rows->assumptions), false, rows->test});
        return moved;
      }
    }
    if (!verdict.is_parallel()) {
      // A pragma speaks of the loop where it stands, and only of what its text leaves open.
      if (!stays_in_place || candidate.binding != Binding::Promised || !verdict.is_only_suspected ||
          (!leeway.are_promises_proved && has_certain_conflict(region, loop)))
        continue;
      found.promises.push_back(stmt.location());
      verdict.assumptions.clear();
    }
    found.proofs.push_back({region, loop, std::move(verdict.assumptions),
                            stays_in_place && candidate.binding == Binding::Promised});
    return moved;
  }
  return {};
}

// The nest with one local array less. Outside all parallel loops such an array goes to scratch, and
// its loops are nests of their own.
std::optional<Nest> without_local_array(const Nest& nest, ParallelNests& found) {
  for (const Stmt& stmt : nest.body) {
    if (nest.loops.empty() || !stmt.as<Allocate>()) continue;
    const auto contraction = contract_array(nest.body, *stmt.as<Allocate>());
    if (!contraction) continue;
    Nest contracted{nest.loops, contraction->block};
    if (writes_in(*contraction->loop.as<ForLoop>()).empty()) return contracted;
    LoopVerdict verdict = judge_loop(contracted.to_block(), contraction->loop);
    if (!verdict.is_parallel()) continue;
    found.proofs.push_back(
        {contracted.to_block(), contraction->loop, std::move(verdict.assumptions)});
    return contracted;
  }
  return {};
}

Nest deepest_nest(Nest nest, const Leeway& leeway, ParallelNests& found) {
  while (true) {
    auto better = deepen(nest, leeway, found);
    if (!better) better = without_local_array(nest, found);
    if (!better) return nest;
    nest = std::move(*better);
  }
}

// Parallel loops may always be distributed. That is done where a part then gains a loop.
std::vector<Nest> deepest_nests(Nest nest, const Leeway& leeway, ParallelNests& found) {
  nest = deepest_nest(std::move(nest), leeway, found);
  const std::vector<Block> parts = independent_parts(nest.body);
  if (nest.loops.empty() || parts.size() == 1 || ranking_counter(nest.body)) return {nest};

  std::vector<Nest> nests;
  const auto is_shallow = [&](const Nest& it) { return it.loops.size() == nest.loops.size(); };
  for (const Block& part : parts) {
    for (Nest& next : deepest_nests({nest.loops, part}, leeway, found)) {
      if (!nests.empty() && is_shallow(nests.back()) && is_shallow(next)) {
        append(nests.back().body, next.body);
      } else {
        nests.push_back(std::move(next));
      }
    }
  }
  return nests;
}

// A block of one line, say, is parallel in name only.
bool is_one_long_iteration(const Nest& nest) {
  const auto has_one_trip = [](const ForLoop& it) { return evaluate(trip_count(it)) == 1; };
  return std::ranges::all_of(nest.loops, has_one_trip) &&
         long_loop_depth(nest.body, thresholds::unsplit_trips) > 1;
}

ParallelNests find_nests(const Block& region, const Leeway& leeway) {
  ParallelNests found;
  found.nests = deepest_nests({.body = region}, leeway, found);
  if (found.proofs.empty() || std::ranges::any_of(found.nests, is_one_long_iteration))
    found.nests.clear();
  return found;
}

}  // namespace

void ParallelNests::add(const ParallelNests& later) {
  append(nests, later.nests);
  append(proofs, later.proofs);
  append(promises, later.promises);
  scattered_floats.insert(later.scattered_floats.begin(), later.scattered_floats.end());
}

ParallelNests find_parallel_nests(const Block& region, bool are_promises_proved) {
  return find_nests(region, {.are_promises_proved = are_promises_proved});
}

ParallelNests find_nests_of_tested_rows(const Block& region) {
  return find_nests(region, {.tests_rows = true});
}

ParallelNests find_nests_by_model(const Block& region, const BlockRewriter& model) {
  return find_nests(region, {.model = model});
}

ParallelNests find_undivided_nest(const Block& region) {
  ParallelNests found;
  Nest nest = deepest_nest({.body = region}, {}, found);
  if (!nest.loops.empty()) found.nests.push_back(std::move(nest));
  return found;
}

}  // namespace heddle
