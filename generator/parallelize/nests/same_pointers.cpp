#include "generator/parallelize/nests/same_pointers.h"

#include <algorithm>
#include <ranges>

#include "generator/analysis/accesses.h"
#include "generator/analysis/data_rows.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

bool is_safe_to_lower(const Nest& nest, const Var& input, const Var& output) {
  const std::vector<Access> accesses = accesses_in(nest.to_block());
  bool has_stored = false;
  bool loads_come_first = !contains_stmt<While>(nest.body);
  bool stores_move = true;
  for (const Access& access : accesses) {
    if (access.array == input) loads_come_first &= !has_stored;
    if (access.array != output || !access.is_write) continue;
    has_stored = true;
    const auto serial = access.domain.counters() | std::views::drop(nest.loops.size());
    loads_come_first &= serial.empty();
    stores_move &=
        std::ranges::any_of(serial, [&](const Var& it) { return access.index.uses(it); });
  }
  return loads_come_first || stores_move || accesses_to(input, accesses).empty();
}

// Pairs the pitches of `input` with those of `output`, where each is a parameter of its own.
std::vector<std::pair<Var, Var>> pitch_pairs(const Nest& nest, const Var& input,
                                             const Var& output) {
  const std::vector<Access> accesses = accesses_in(nest.to_block());
  const auto read = std::ranges::find(accesses, input, &Access::array);
  const auto write = std::ranges::find(accesses, output, &Access::array);
  if (read == accesses.end() || write == accesses.end()) return {};
  std::vector<std::pair<Var, Var>> pairs;
  for (const ForLoop& loop : nest.loops) {
    const Expr from = read->index.slope(loop.counter).value_or(0).to_expr();
    const Expr to = write->index.slope(loop.counter).value_or(0).to_expr();
    const Var* a = as_variable(from);
    const Var* b = as_variable(to);
    if (a && b && *a != *b && a->type == b->type && read->domain.is_parameter(from + to)) {
      pairs.emplace_back(*a, *b);
    }
  }
  return pairs;
}

const Binary& pointer_test(const Expr& in_place) {
  const Binary& it = *in_place.as<Binary>();
  return it.op == BinaryOp::And ? pointer_test(it.left) : it;
}

}  // namespace

Var input_of(const Expr& in_place) { return *pointer_test(in_place).left.as<Var>(); }
Var output_of(const Expr& in_place) { return *pointer_test(in_place).right.as<Var>(); }

Block as_if(const Expr& in_place, const Block& block) {
  Substitution pitches;
  for (Binary it = *in_place.as<Binary>(); it.op == BinaryOp::And;) {
    const Binary& same = *it.right.as<Binary>();
    pitches.emplace(same.left.as<Var>()->name, same.right);
    it = Binary(*it.left.as<Binary>());
  }
  return substitute(rename(block, input_of(in_place), output_of(in_place)), pitches);
}

bool may_be_one(const Var& a, const Var& b, const std::vector<Expr>& in_place) {
  return a == b || std::ranges::any_of(in_place, [&](const Expr& it) {
           return (input_of(it) == a && output_of(it) == b) ||
                  (input_of(it) == b && output_of(it) == a);
         });
}

VarSet changing_arrays(const Block& block, const std::vector<Expr>& in_place) {
  VarSet arrays = stored_arrays(block);
  for (const Expr& it : in_place) {
    if (arrays.contains(output_of(it).name)) arrays.emplace(input_of(it).name, input_of(it));
  }
  return arrays;
}

std::optional<Expr> in_place_condition(const ParallelNests& schedule, const Var& input,
                                       const Var& output) {
  // The proofs say nothing of other slices, nor of cells that are reduced into.
  const auto is_stored = [&](const Nest& nest) {
    return stored_arrays(nest.body).contains(output.name);
  };
  const auto uses_either = [&](const Nest& nest) {
    return intersect(used_vars(nest.to_block()), {{input.name, input}, {output.name, output}});
  };
  const bool is_in_one_slice =
      schedule.has_whole_slices && std::ranges::count_if(schedule.nests, uses_either) == 1;
  if ((schedule.is_sliced && !is_in_one_slice) || std::ranges::none_of(schedule.nests, is_stored))
    return {};
  if (input.type.scalar != output.type.scalar || schedule.steering.contains(input.name)) return {};
  if (!std::ranges::all_of(schedule.nests, [&](const Nest& nest) {
        return is_safe_to_lower(nest, input, output);
      })) {
    return {};
  }

  std::vector<Expr> conditions = {binary(BinaryOp::Equal, input, output)};
  VarSet pitches;
  for (const auto& [from, to] : pitch_pairs(schedule.nests.front(), input, output)) {
    if (pitches.emplace(from.name, from).second)
      conditions.push_back(binary(BinaryOp::Equal, from, to));
  }
  const auto unify = [&](const Block& block) { return as_if(all_of(conditions), block); };
  const auto is_guarded = [&](const Expr& assumption) {
    return std::ranges::any_of(schedule.proofs, [&](const ParallelProof& proof) {
      return std::ranges::find(proof.assumptions, assumption) != proof.assumptions.end();
    });
  };
  for (const ParallelProof& proof : schedule.proofs) {
    if (proof.row_test) {
      const auto rows = judge_rows(unify(proof.region), unify({proof.loop}).front());
      if (rows && rows->test == proof.row_test && rows->assumptions == proof.assumptions) continue;
      return {};
    }
    // Only the output gains accesses, so what was proved of the others stands.
    VarSet others = pitches.empty() ? pointers_among(stored_arrays({proof.loop})) : VarSet();
    if (!proof.is_promised && pitches.empty() &&
        (!used_vars({proof.loop}).contains(input.name) || others.erase(output.name) == 0))
      continue;
    if (proof.is_promised) others.clear();
    const LoopVerdict verdict =
        judge_without(others, unify(proof.region), unify({proof.loop}).front());
    if (!verdict.is_parallel() || !std::ranges::all_of(verdict.assumptions, is_guarded)) return {};
  }
  return all_of(conditions);
}

}  // namespace heddle
