#include "generator/gpu/resident/step_code.h"

#include <algorithm>
#include <optional>

#include "generator/analysis/dependences.h"
#include "generator/analysis/integers/polynomial.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/gpu/reduce/group_code.h"
#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/separate_hazards.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

class StepWriter {
 public:
  StepWriter(const Block& steps, Residents residents, bool are_apart, const Target& target,
             Names& names)
      : steps_(steps),
        is_grid_(residents == Residents::Grid),
        are_apart_(are_apart),
        names_(names),
        group_(residents, target, names) {}

  StepCode run() && {
    const Block body = concat({group_.prologue(), shared(with_waits(arranged(steps_)))});
    return {simplify(body), group_.partials(), std::move(assumptions_)};
  }

 private:
  // Leaves each nest a Kernel, which reduces into variables alone.
  Block arranged(const Block& block) {
    Block code;
    for (size_t at = 0; at < block.size(); ++at) {
      const Stmt& stmt = block[at];
      if (const auto later =
              at + 1 < block.size() ? stored_later(stmt, block[at + 1]) : std::nullopt) {
        append(code, arranged(*later));
        ++at;
      } else if (stmt.as<Kernel>()) {
        append(code, with_results_in_variables(stmt));
      } else if (contains_stmt<Kernel>({stmt}) || stores_and_assigns(stmt)) {
        code.push_back(entered_by_all(stmt));
      } else {
        code.push_back(writes_memory({stmt}) ? make(IfThenElse{group_.is_first_thread(), {stmt}})
                                             : stmt);
      }
    }
    return code;
  }

  // A loop waits after each trip, so only statements of one trip need be compared.
  Stmt entered_by_all(const Stmt& stmt) {
    return map_bodies(stmt, [&](const Block& body) {
      if (!stmt.as<ForLoop>()) return arranged(body);
      Block trip = with_waits(concat({{without_bodies(stmt)}, arranged(body)}));
      trip.erase(trip.begin());
      trip.push_back(group_.barrier());
      return trip;
    });
  }

  // Where a nest reads the cell that was stored just before it, every thread works the value out
  // instead, and the store follows the nest. That spares the grid a barrier.
  std::optional<Block> stored_later(const Stmt& stmt, const Stmt& nest) {
    const auto* store = stmt.as<Store>();
    if (!is_grid_ || !are_apart_ || !store || !store->array.type.is_pointer()) return {};
    const Expr& subscript = store->subscripts.front();
    if (!nest.as<Kernel>() || contains_expr<Load>(subscript)) return {};
    const Var value = names_.derived(store->array, "value", store->array.type.element());
    const Block reader = rewrite_exprs({nest}, [&](const Expr& expr) {
      const auto* it = expr.as<Load>();
      const bool is_cell = it && it->array == store->array &&
                           Polynomial(it->subscripts.front()) == Polynomial(subscript);
      return is_cell ? Expr(value) : expr;
    });
    const Stmt late = make(Store{store->array, store->subscripts, value}, stmt.location());
    std::vector<Expr> assumptions = assumptions_;
    if (!used_vars(reader).contains(value.name) ||
        !touch_other_cells({late}, in_sequence(reader), assumptions)) {
      return {};
    }
    assumptions_ = std::move(assumptions);
    return Block{make(Declare{value, store->value}, stmt.location()), reader.front(), late};
  }

  // A cell that the nest reduces into is a variable for the while.
  Block with_results_in_variables(Stmt nest) {
    Block code;
    Block stores;
    for (const Reduce& reduce : reductions_out_of({nest})) {
      const Expr& cell = reduce.cells.front();
      if (!cell.as<Address>()) continue;
      const Var value = names_.derived(holder_of(cell), "value", read_cell(cell).type());
      code.push_back(declare(value, read_cell(cell)));
      stores.push_back(write_cell(cell, value));
      nest = rewrite_reduces({nest}, reduce, [&](const Reduce& it) {
               return Block{make(Reduce{it.op, {value}, it.values})};
             }).front();
    }
    return concat({code, {nest}, arranged(stores)});
  }

  bool is_firsts(const Stmt& stmt) const { return is_under(group_.is_first_thread(), stmt); }

  // What one thread would run in its place.
  Block in_order(const Stmt& stmt) const {
    return in_sequence(rewrite_stmts({stmt}, [&](const Stmt& it) -> Block {
      if (it.as<Kernel>() || is_firsts(it)) return *bodies_of(it).front();
      return waits(it) ? Block{} : Block{it};
    }));
  }

  Block with_waits(const Block& code) {
    const auto is_open = [&](const Stmt& it) {
      return !it.as<ForLoop>() && !it.as<Kernel>() && !is_firsts(it) &&
             (writes_memory({it}) || contains_stmt<Kernel>({it}));
    };
    const auto conflict = [&](const Block& earlier, const Stmt& later) {
      std::vector<Expr> assumptions = assumptions_;
      if (std::ranges::any_of(earlier,
                              [&](const Stmt& it) { return may_meet(it, later, assumptions); }))
        return true;
      assumptions_ = std::move(assumptions);
      return false;
    };
    const auto settles = [&](const Stmt& it) {
      return waits(it) || (it.as<Kernel>() && !reductions_out_of({it}).empty());
    };
    return separate_hazards(code, {is_open, conflict, {group_.barrier()}, settles});
  }

  bool may_meet(const Stmt& earlier, const Stmt& later, std::vector<Expr>& assumptions) {
    if (is_firsts(earlier) && is_firsts(later)) return false;
    const auto* loop = earlier.as<ForLoop>();
    const bool has_waited = loop && !loop->body.empty() && waits(loop->body.back());
    const Block before = in_order(has_waited ? without_bodies(earlier) : earlier);
    const Block after = in_order(later);
    // A block's barrier costs too little to be worth a proof.
    return share_an_array(before, after,
                          [&](const Var& a, const Var& b) { return !are_apart_ || a == b; }) &&
           !(is_grid_ && are_apart_ && touch_other_cells(before, after, assumptions));
  }

  Block shared(const Block& block) {
    Block code;
    for (const Stmt& stmt : block) {
      if (const auto* kernel = stmt.as<Kernel>()) {
        for (const Stmt& it : group_.share(nest_of(kernel->body), kernel->in_place))
          code.emplace_back(StmtNode{it.node().kind, stmt.location()});
      } else if (is_firsts(stmt)) {
        append_under(group_.is_first_thread(), *bodies_of(stmt).front(), code);
      } else {
        code.push_back(map_bodies(stmt, [&](const Block& body) { return shared(body); }));
      }
    }
    return code;
  }

  // Judges the two as iterations of one loop, in any one step.
  bool touch_other_cells(const Block& earlier, const Block& later, std::vector<Expr>& assumptions) {
    const Var turn = names_.fresh("turn", index_type);
    const Expr zero = constant(index_type, 0);
    const Stmt both = make(ForLoop{
        turn, zero, constant(index_type, 2), {make(IfThenElse{less(zero, turn), later, earlier})}});
    ForLoop step = *std::ranges::find_if(steps_, &Stmt::as<ForLoop>)->as<ForLoop>();
    if (intersect(free_vars({both}), assigned_vars(steps_)) ||
        declared_vars({both}).contains(step.counter.name)) {
      return false;
    }
    step.body = {both};
    const LoopVerdict verdict = judge_loop({make(step)}, both);
    const auto is_launchers = [outer = free_vars(steps_)](const auto& var) {
      return outer.contains(var.first);
    };
    for (const Expr& it : verdict.assumptions) {
      if (!std::ranges::all_of(used_vars(it), is_launchers)) return false;
      append_once(assumptions, it);
    }
    return verdict.is_parallel();
  }

  const Block& steps_;
  const bool is_grid_, are_apart_;
  Names& names_;
  ResidentGroup group_;
  std::vector<Expr> assumptions_;
};

}  // namespace

StepCode step_code(const DeviceSteps& steps, Residents residents, bool are_apart,
                   const Target& target, Names& names) {
  return StepWriter(steps.code, residents, are_apart, target, names).run();
}

}  // namespace heddle
