#include "generator/parallelize/reductions/plain_reductions.h"

#include <algorithm>

#include "generator/analysis/accesses.h"
#include "generator/analysis/bindings.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/reductions/partial.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

ReduceOp contest_without_nan(ReduceOp op) {
  switch (op) {
    case ReduceOp::UnlessLess: return ReduceOp::LastLeast;
    case ReduceOp::UnlessLessEqual: return ReduceOp::FirstLeast;
    case ReduceOp::UnlessGreater: return ReduceOp::LastGreatest;
    default: return ReduceOp::FirstGreatest;
  }
}

// Whether what `again` loads is as it was: of a written array, only a cell's one final value.
bool sees_same_values(const Block& again, const ForLoop& sweep) {
  const std::vector<Access> accesses = accesses_in(sweep.body);
  return std::ranges::all_of(stored_arrays(sweep.body), [&](const auto& entry) {
    if (!entry.second.type.is_pointer() || !used_vars(again).contains(entry.first)) return true;
    const std::vector<Access> own = accesses_to(entry.second, accesses);
    return own.front().is_write && std::ranges::count_if(own, &Access::is_write) == 1 &&
           !contains_stmt<ForLoop, While>(sweep.body);
  });
}

// Whether the first iteration is sure to update the cell.
bool surely_updates(const ForLoop& sweep, const Reduce& reduce) {
  return std::ranges::any_of(sweep.body, [&](const Stmt& stmt) {
    return stmt.as<Reduce>() && stmt.as<Reduce>()->cells == reduce.cells;
  });
}

class SweepRewriter {
 public:
  SweepRewriter(const Stmt& sweep, Names& names) : sweep_(sweep), names_(names) {}

  std::optional<Block> run() {
    for (Reduce reduce : reductions_out_of({sweep_})) {
      if (restarts_at_nan(reduce.op)) {
        if (!restart(reduce)) return {};
      } else if (reduce.cells.front().as<Address>()) {
        const Partial partial(reduce, names_);
        append(before_, partial.start());
        sweep_ = partial.redirect({sweep_}).front();
        append(after_, in_sequence(partial.take_in()));
      }
    }
    before_.push_back(sweep_);
    append(before_, after_);
    return before_;
  }

 private:
  const ForLoop& loop() const { return *sweep_.as<ForLoop>(); }

  bool restart(Reduce& reduce) {
    const Expr cell = reduce.cells.front();
    if (cell.as<Address>()) {
      if (!surely_updates(loop(), reduce)) return false;
      const Var value = names_.derived(cell.as<Address>()->array, "value", read_cell(cell).type());
      before_.push_back(make(Declare{value, read_cell(cell)}));
      sweep_ = rewrite_reduces({sweep_}, reduce, [&](const Reduce& it) -> Block {
                 return {make(Reduce{it.op, {value}, it.values})};
               }).front();
      reduce.cells = {value};
    }
    const Block again = only_updates_of(sweep_, reduce);
    if (!sees_same_values(again, loop())) return false;
    repeat_after_nan(reduce, again);
    if (cell.as<Address>()) after_.push_back(write_cell(cell, reduce.cells.front()));
    return true;
  }

  // A NaN wipes out all that came before it, so the loop can run again from any value.
  void repeat_after_nan(const Reduce& reduce, const Block& again) {
    const Var held = *reduce.cells.front().as<Var>();
    const Var has_nan = names_.derived(held, "nan", unsigned_type);
    const auto is_nan = [](const Expr& it) {
      return cast(unsigned_type, binary(BinaryOp::NotEqual, it, it));
    };
    before_.push_back(make(Declare{has_nan, is_nan(held)}));
    sweep_ = rewrite_reduces({sweep_}, reduce, [&](const Reduce& it) -> Block {
               return {make(Reduce{contest_without_nan(it.op), it.cells, it.values}),
                       make(Reduce{ReduceOp::BitOr, {has_nan}, {is_nan(it.values.front())}})};
             }).front();
    const Expr must_repeat = binary(BinaryOp::NotEqual, has_nan, constant(unsigned_type, 0));
    append(after_, {make(Comment{"The C's test lets a NaN win and then lose to any value."}),
                    make(IfThenElse{must_repeat, again})});
  }

  Stmt sweep_;
  Names& names_;
  Block before_, after_;
};

}  // namespace

Stmt with_only(const Stmt& sweep, const Reduce& reduce) {
  const VarSet own = declared_vars({sweep});
  Block code = rewrite_stmts({sweep}, [&](const Stmt& stmt) -> Block {
    const auto* it = stmt.as<Reduce>();
    if (it && it->cells == reduce.cells) return {stmt};
    if (it) return uses_any(it->cells.front(), own) ? in_sequence(*it) : Block{};
    return bodies_of(stmt).empty() && writes_memory({stmt}) ? Block{} : Block{stmt};
  });
  code = with_binding(code, Binding::Team, Binding::Serial);
  const Block plainer = simplify(code);
  return (plainer.size() == 1 && plainer.front().as<ForLoop>() ? plainer : code).front();
}

Block only_updates_of(const Stmt& sweep, const Reduce& reduce) {
  return in_sequence({with_only(sweep, reduce)});
}

std::optional<Block> with_plain_reductions(const Block& body, Names& names) {
  Block result;
  bool failed = false;
  for (const Stmt& stmt : body) {
    const auto code = as_sweep(stmt) ? SweepRewriter(stmt, names).run() : Block{stmt};
    if (!code) return {};
    for (const Stmt& part : *code) {
      result.push_back(map_bodies(part, [&](const Block& inner) {
        const auto plain = with_plain_reductions(inner, names);
        failed |= !plain;
        return plain.value_or(inner);
      }));
    }
  }
  return failed ? std::nullopt : std::optional(result);
}

}  // namespace heddle
