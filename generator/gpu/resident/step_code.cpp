#include "generator/gpu/resident/step_code.h"

#include <algorithm>
#include <optional>

#include "generator/analysis/accesses.h"
#include "generator/analysis/dependences.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/gpu/reduce/group_code.h"
#include "generator/gpu/tile/builders.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Code that has run, or is about to, since the crew last waited.
struct Phase {
  Block code;
  bool is_first_threads = false;
  VarSet touched, written;
};

Phase phase_of(const Block& block, bool is_first_threads) {
  Phase phase{in_sequence(block), is_first_threads};
  for (const Access& access : accesses_in(phase.code)) {
    phase.touched.emplace(access.array.name, access.array);
    if (access.is_write) phase.written.emplace(access.array.name, access.array);
  }
  return phase;
}

class StepWriter {
 public:
  StepWriter(const Block& steps, Crew crew, bool are_apart, const Target& target, Names& names)
      : steps_(steps),
        is_grid_(crew == Crew::Grid),
        are_apart_(are_apart),
        names_(names),
        crew_(crew, target, names) {}

  StepCode run() && {
    Block body = crew_.prologue();
    append(body, write(steps_));
    return {simplify(body), crew_.partials(), std::move(assumptions_)};
  }

 private:
  Block write(const Block& block) {
    Block code;
    for (size_t at = 0; at < block.size(); ++at) {
      const Stmt& stmt = block[at];
      const Block alone = {stmt};
      if (const auto later =
              at + 1 < block.size() ? stored_later(stmt, block[at + 1]) : std::nullopt) {
        append(code, write(*later));
        ++at;
      } else if (const auto* kernel = stmt.as<Kernel>()) {
        write_nest(*kernel, stmt.location(), code);
      } else if (contains_stmt<Kernel>(alone) || stores_and_assigns(stmt)) {
        write_around(stmt, code);
      } else if (writes_memory(alone)) {
        prepare_for(phase_of(alone, true), code);
        append_under(crew_.is_first_thread(), alone, code);
      } else {
        prepare_for(phase_of(alone, false), code);
        code.push_back(stmt);
      }
    }
    return code;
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
  void write_nest(const Kernel& kernel, const SourceLocation& location, Block& code) {
    Nest nest = nest_of(kernel.body);
    Block loads;
    Block stores;
    for (const Reduce& reduce : reductions_out_of(nest.body)) {
      const Expr& cell = reduce.cells.front();
      if (!cell.as<Address>()) continue;
      const Var& array = cell.as<Address>()->array;
      const Var value = names_.derived(array, "value", array.type.element());
      loads.push_back(declare(value, read_cell(cell)));
      stores.push_back(write_cell(cell, value));
      nest.body = rewrite_reduces(nest.body, reduce, [&](const Reduce& it) {
        return Block{make(Reduce{it.op, {value}, it.values})};
      });
    }
    append(code, write(loads));
    prepare_for(phase_of(nest.to_block(), false), code);
    for (const Stmt& stmt : crew_.share(nest, kernel.in_place))
      code.emplace_back(StmtNode{stmt.node().kind, location});
    if (!reductions_out_of(nest.body).empty()) unsettled_.clear();
    append(code, write(stores));
  }

  // A loop or branch that all threads enter.
  void write_around(const Stmt& stmt, Block& code) {
    const Phase whole = phase_of({stmt}, false);
    prepare_for(whole, code);
    std::vector<Phase> after = unsettled_;
    if (!whole.touched.empty()) after.pop_back();
    const Phase header = phase_of({without_bodies(stmt)}, false);
    if (!header.touched.empty()) after.push_back(header);
    code.push_back(map_bodies(stmt, [&](const Block& body) {
      unsettled_ = {header};
      Block inner = write(body);
      if (stmt.as<ForLoop>()) {
        inner.push_back(crew_.barrier());
      } else if (std::ranges::any_of(unsettled_, [](auto& it) { return !it.touched.empty(); })) {
        after.push_back(whole);
      }
      return inner;
    }));
    unsettled_ = std::move(after);
  }

  void prepare_for(const Phase& next, Block& code) {
    if (next.touched.empty()) return;
    std::vector<Expr> assumptions = assumptions_;
    if (std::ranges::any_of(unsettled_,
                            [&](auto& it) { return may_meet(it, next, assumptions); })) {
      code.push_back(crew_.barrier());
      unsettled_.clear();
    } else {
      assumptions_ = std::move(assumptions);
    }
    unsettled_.push_back(next);
  }

  bool may_meet(const Phase& earlier, const Phase& later, std::vector<Expr>& assumptions) {
    if (earlier.touched.empty() || (earlier.is_first_threads && later.is_first_threads))
      return false;
    if (!are_apart_) return !earlier.written.empty() || !later.written.empty();
    if (!intersect(earlier.written, later.touched) && !intersect(later.written, earlier.touched))
      return false;
    // A block's barrier costs too little to be worth a proof.
    return !is_grid_ || !touch_other_cells(earlier.code, later.code, assumptions);
  }

  // Judges the two as iterations of one loop, in any one step.
  bool touch_other_cells(const Block& earlier, const Block& later, std::vector<Expr>& assumptions) {
    const Var turn = names_.fresh("turn", index_type);
    const Expr zero = constant(index_type, 0);
    const Stmt both = make(ForLoop{
        turn, zero, constant(index_type, 2), {make(IfThenElse{less(zero, turn), later, earlier})}});
    ForLoop step = *std::ranges::find_if(steps_, [](auto& it) {
                      return it.template as<ForLoop>() != nullptr;
                    })->as<ForLoop>();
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
      if (std::ranges::count(assumptions, it) == 0) assumptions.push_back(it);
    }
    return verdict.is_parallel();
  }

  const Block& steps_;
  const bool is_grid_, are_apart_;
  Names& names_;
  CrewCode crew_;
  std::vector<Phase> unsettled_;
  std::vector<Expr> assumptions_;
};

}  // namespace

StepCode step_code(const DeviceSteps& steps, Crew crew, bool are_apart, const Target& target,
                   Names& names) {
  return StepWriter(steps.code, crew, are_apart, target, names).run();
}

}  // namespace heddle
