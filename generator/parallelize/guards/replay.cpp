#include "generator/parallelize/guards/replay.h"

#include <algorithm>

#include "generator/analysis/accesses.h"
#include "generator/analysis/cells.h"
#include "generator/analysis/data_flow.h"
#include "generator/analysis/nest.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

class Replayer {
 public:
  Replayer(Moment moment, const NoteTaker& take_notes, Names& names)
      : is_after_(moment == Moment::After), take_notes_(take_notes), names_(names) {}

  Block replayed(const Block& block) {
    Block code;
    for (size_t done = 0; done < block.size(); ++done) {
      const Block own = replayed(block[is_after_ ? block.size() - 1 - done : done]);
      code.insert(is_after_ ? code.begin() : code.end(), own.begin(), own.end());
    }
    return code;
  }

 private:
  Block replayed(const Stmt& stmt) {
    const auto* kernel = stmt.as<Kernel>();
    // Such code only repeats a part of a kernel beside it.
    if (kernel ? kernel->is_last_resort : is_seldom(stmt) && !contains_stmt<Kernel>({stmt}))
      return {};
    if (kernel) {
      append(in_place_, kernel->in_place);
      Nest nest = nest_of(kernel->body);
      if (!nest.loops.empty() && !is_after_) nest.body = with_stores_forwarded(nest.body, names_);
      return replayed(nest.to_block());
    }
    const auto* loop = stmt.as<ForLoop>();
    // Only in a serial loop can a load see a store that stands after it.
    if (loop ? loop->binding < Binding::Parallel : is_after_ || stmt.as<While>())
      mind_stores_of(stmt);
    const auto known = [&](const Expr& it) { return if_in_memory(it); };
    Block code = rewrite_exprs(take_notes_(stmt), known);
    const Stmt head = rewrite_operands(loop ? with_binding(stmt, Binding::Serial) : stmt, known);
    const Stmt own = map_bodies(head, [&](const Block& body) { return replayed(body); });
    if (bodies_of(stmt).empty()) mind_stores_of(stmt);
    const auto* reduce = own.as<Reduce>();
    if (reduce && reduce->cells.front().as<Var>()) {
      append(code, in_sequence(*reduce));
    } else if (!reduce && !own.as<Evaluate>() && !own.as<Comment>()) {
      code.push_back(own);
    }
    return code;
  }

  void mind_stores_of(const Stmt& stmt) {
    for (const Evaluate& effect : stmts_in<Evaluate>({stmt})) {
      for (const Address& it : exprs_in<Address>(effect.call))
        stored_.emplace(it.array.name, it.array);
    }
    stored_.merge(pointers_among(changing_arrays(in_sequence({stmt}), in_place_)));
  }

  Expr if_in_memory(const Expr& expr) const {
    const auto* cell = expr.as<Load>();
    return cell && stored_.contains(cell->array.name) ? call(expr.type(), Intrinsic::Unknown, {})
                                                      : expr;
  }

  const bool is_after_;
  const NoteTaker& take_notes_;
  Names& names_;
  std::vector<Expr> in_place_;
  VarSet stored_;  // Between the statement in hand and the moment.
};

}  // namespace

Block with_stores_forwarded(Block body, Names& names) {
  const std::vector<Access> all = accesses_in(body);
  for (auto cell = all.begin(); cell != all.end(); ++cell) {
    const std::vector<Access> own = accesses_to(cell->array, all);
    const auto is_here = [&](const Access& it) {
      return it.array == cell->array && it.index == cell->index;
    };
    const auto is_plain = [&](const Access& it) {
      return it.domain.is_parameter(it.subscript) && (it.index - cell->index).as_constant();
    };
    const auto is_sure = [&](const Access& it) {
      return is_here(it) && !it.is_conditional && it.domain.counters().empty();
    };
    const auto stores = [&](const Access& it) { return is_here(it) && it.is_write; };
    const auto loads = [&](const Access& it) { return is_here(it) && !it.is_write; };
    if (std::ranges::find_if(all, is_sure) != cell || !std::ranges::all_of(own, is_plain) ||
        std::none_of(std::ranges::find_if(own, stores), own.end(), loads))
      continue;
    const Expr initial = load(cell->array, {cell->subscript});
    const Var value = names.derived(cell->array, "value", initial.type());
    body = rewrite_stmts(redirect_cell(body, *initial.as<Load>(), value),
                         [&](const Stmt& stmt) -> Block {
                           if (!stmt.as<Assign>() || stmt.as<Assign>()->var != value) return {stmt};
                           return {stmt, make(Store{cell->array, {cell->subscript}, value})};
                         });
    body.insert(body.begin(), make(Declare{value, initial}));
  }
  return body;
}

std::optional<Block> replay(const Block& code, Moment moment, const NoteTaker& take_notes,
                            Names& names) {
  Block notes = slice_for(Replayer(moment, take_notes, names).replayed(code),
                          [](const Stmt&) { return false; });
  const auto is_unknown = [](const Expr& it) { return as_call(it, Intrinsic::Unknown); };
  const bool is_known = !contains_stmt<Dot>(notes) && !any_expr(notes, is_unknown);
  return is_known ? std::optional(notes) : std::nullopt;
}

}  // namespace heddle
