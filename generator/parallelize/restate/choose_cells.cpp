#include "generator/parallelize/restate/choose_cells.h"

#include <algorithm>
#include <iterator>

#include "generator/normalize/pointees.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// An int stands for each pointer: the number of its array among those from outside, or -1 for null.
class Chooser {
 public:
  explicit Chooser(const Block& region)
      : pointees_({.body = region}),
        arrays_(pointers_among(free_vars(region))),
        chosen_(pointers_among(declared_vars(region))) {}

  bool knows_all() const {
    return std::ranges::all_of(chosen_, [&](const auto& entry) {
      const Pointee it = pointees_.of(entry.second);
      return !it.may_be_unknown && !it.arrays.empty();
    });
  }

  Block rewrite(const Stmt& stmt) const {
    const auto* declare = stmt.as<Declare>();
    if (declare && declare->var.type.is_pointer()) {
      return {make(Declare{{declare->var.name, int_type},
                           declare->value ? number_of(declare->value) : Expr()},
                   stmt.location())};
    }
    if (const auto* it = stmt.as<Assign>(); it && it->var.type.is_pointer())
      return {make(Assign{{it->var.name, int_type}, number_of(it->value)}, stmt.location())};
    const Stmt plain = map_operands(stmt, [&](const Expr& it) { return rewrite(it); });
    const auto* store = plain.as<Store>();
    if (!store || !chosen_.contains(store->array.name)) return {plain};
    Block code;
    for (const auto& [name, array] : pointees_.of(store->array).arrays) {
      const Block own = {make(Store{array, store->subscripts, store->value}, stmt.location())};
      code = code.empty() ? own : Block{make(IfThenElse{names(store->array, array), own, code})};
    }
    return code;
  }

 private:
  Expr number_of(const Expr& pointer) const {
    if (const auto* it = pointer.as<Select>())
      return select(rewrite(it->condition), number_of(it->if_true), number_of(it->if_false));
    const auto* var = pointer.as<Var>();
    if (var && chosen_.contains(var->name)) return Var{var->name, int_type};
    return constant(int_type, var ? std::distance(arrays_.begin(), arrays_.find(var->name)) : -1);
  }

  Expr names(const Var& pointer, const Var& array) const {
    return binary(BinaryOp::Equal, number_of(pointer), number_of(array));
  }

  Expr rewrite(const Expr& expr) const {
    const Expr plain = map_operands(expr, [&](const Expr& it) { return rewrite(it); });
    const auto* cell = plain.as<Load>();
    const Var* pointer = cell ? &cell->array : plain.as<Var>();
    if (!pointer || !chosen_.contains(pointer->name)) return plain;
    Expr value = cell ? Expr() : constant(pointer->type, 0);
    for (const auto& [name, array] : pointees_.of(*pointer).arrays) {
      const Expr own = cell ? load(array, cell->subscripts, cell->location) : Expr(array);
      value = value ? select(names(*pointer, array), own, value) : own;
    }
    return value;
  }

  const Pointees pointees_;
  const VarSet arrays_, chosen_;
};

}  // namespace

std::optional<Restatement> choose_cells(const Block& region, ScheduleContext& context) {
  if (!as_lone_loop(region) || pointers_among(declared_vars(region)).empty() ||
      contains_expr<Address>(region))
    return {};
  const Chooser chooser(region);
  if (!chooser.knows_all()) return {};
  const Block code = rewrite_stmts(region, [&](const Stmt& it) { return chooser.rewrite(it); });
  return Restatement{normalized(code, context), "each access chooses between the pointer's arrays"};
}

}  // namespace heddle
