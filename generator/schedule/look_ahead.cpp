#include "generator/schedule/look_ahead.h"

#include <algorithm>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/nest.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/schedule/forward_stores.h"
#include "generator/schedule/same_pointers.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

constexpr const char* unforeseen = "'unforeseen";

class Previewer {
 public:
  Previewer(const NoteTaker& take_notes, Names& names) : take_notes_(take_notes), names_(names) {}

  Block preview(const Block& block) {
    Block code;
    for (const Stmt& stmt : block) append(code, preview(stmt));
    return code;
  }

 private:
  Block preview(const Stmt& stmt) {
    const auto* kernel = stmt.as<Kernel>();
    // Such code only repeats a part of a kernel beside it.
    if (kernel ? kernel->is_last_resort : is_seldom(stmt) && !contains_stmt<Kernel>({stmt}))
      return {};
    if (kernel) {
      in_place_.insert(in_place_.end(), kernel->in_place.begin(), kernel->in_place.end());
      Nest nest = nest_of(kernel->body);
      if (!nest.loops.empty()) nest.body = forward_stores(nest.body, {}, names_);
      return preview(nest.to_block());
    }
    const auto* loop = stmt.as<ForLoop>();
    // Only in a serial loop can a load see a store that stands after it.
    if (stmt.as<While>() || (loop && loop->binding < Binding::Parallel)) mind_stores_of(stmt);
    Block code = rewrite_exprs(take_notes_(stmt), [&](const Expr& it) { return foreseen(it); });
    StmtNode node = map_operands(stmt, [&](const Expr& operand) {
                      return rewrite_exprs(operand, [&](const Expr& it) { return foreseen(it); });
                    }).node();
    if (auto* serial = std::get_if<ForLoop>(&node.kind)) serial->binding = Binding::Serial;
    const Stmt own =
        map_bodies(Stmt(std::move(node)), [&](const Block& body) { return preview(body); });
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
    Block stores = in_sequence({stmt});
    visit_stmts({stmt}, [&](const Stmt& it) {
      if (const auto* effect = it.as<Evaluate>()) stored_.merge(addressed_by(effect->call));
    });
    for (const auto& [name, array] : changing_arrays(stores, in_place_)) {
      if (array.type.is_pointer()) stored_.emplace(name, array);
    }
  }

  static VarSet addressed_by(const Expr& call) {
    VarSet arrays;
    visit_exprs(call, [&](const Expr& it) {
      if (const auto* cell = it.as<Address>()) arrays.emplace(cell->array.name, cell->array);
    });
    return arrays;
  }

  Expr foreseen(const Expr& expr) const {
    const auto* cell = expr.as<Load>();
    return cell && stored_.contains(cell->array.name) ? call(expr.type(), unforeseen, {}) : expr;
  }

  const NoteTaker& take_notes_;
  Names& names_;
  std::vector<Expr> in_place_;
  VarSet stored_;
};

}  // namespace

std::optional<Block> look_ahead(const Block& code, const NoteTaker& take_notes, Names& names) {
  Block notes =
      slice_for(Previewer(take_notes, names).preview(code), [](const Stmt&) { return false; });
  bool is_foreseen = !contains_stmt<Dot>(notes);
  visit_exprs(notes, [&](const Expr& it) {
    is_foreseen &= !it.as<Call>() || it.as<Call>()->callee != unforeseen;
  });
  return is_foreseen ? std::optional(notes) : std::nullopt;
}

}  // namespace heddle
