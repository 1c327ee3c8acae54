#include "generator/parallelize/reductions/plain_reductions.h"

#include <algorithm>

#include "generator/analysis/accesses.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/reductions/partial.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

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

// A NaN wipes out all that came before it, so the loop can run again from any value.
std::optional<Block> repeated_after_nan(Stmt sweep, Names& names) {
  Block before;
  Block after;
  for (const Reduce& reduce : reductions_out_of({sweep})) {
    if (!restarts_at_nan(reduce.op)) continue;
    const Block again = only_updates_of(sweep, reduce);
    if (!sees_same_values(again, *as_sweep(sweep))) return {};
    const Var held = *reduce.cells.front().as<Var>();
    const Var has_nan = names.derived(held, "nan", unsigned_type);
    const auto is_nan = [](const Expr& it) {
      return cast(unsigned_type, binary(BinaryOp::NotEqual, it, it));
    };
    before.push_back(make(Declare{has_nan, is_nan(held)}));
    sweep = rewrite_reduces({sweep}, reduce, [&](const Reduce& it) -> Block {
              return {make(Reduce{without_restart(it.op), it.cells, it.values}),
                      make(Reduce{ReduceOp::BitOr, {has_nan}, {is_nan(it.values.front())}})};
            }).front();
    const Expr must_repeat = binary(BinaryOp::NotEqual, has_nan, constant(unsigned_type, 0));
    append(after, {make(Comment{"The C's test lets a NaN win and then lose to any value."}),
                   make(IfThenElse{must_repeat, again})});
  }
  return concat({before, {sweep}, after});
}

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

Block with_results_in_variables(const Block& body, Names& names) {
  Block result;
  for (Stmt stmt : body) {
    Block after;
    for (const Reduce& reduce :
         as_sweep(stmt) ? reductions_out_of({stmt}) : std::vector<Reduce>{}) {
      if (reduce.cells.front().as<Var>()) continue;
      const Partial partial(reduce, names, "terms");
      append(result, partial.start());
      stmt = partial.redirect({stmt}).front();
      append(after, in_sequence(partial.take_in()));
    }
    result.push_back(stmt);
    append(result, after);
  }
  return result;
}

std::optional<Block> with_plain_reductions(const Block& body, Names& names) {
  Block result;
  bool failed = false;
  for (const Stmt& stmt : with_results_in_variables(body, names)) {
    const auto code = as_sweep(stmt) ? repeated_after_nan(stmt, names) : Block{stmt};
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
