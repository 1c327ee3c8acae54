#include "generator/normalize/split_arrays.h"

#include <algorithm>

#include "generator/analysis/integers/index_math.h"
#include "generator/normalize/steering.h"
#include "generator/normalize/write_out.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

constexpr int64_t most_cells = 8;

std::optional<int64_t> cell_number(const Expr& subscript) {
  return evaluate(rewrite_exprs(subscript, [](const Expr& it) {
    return exact_operand(it) ? cast(it.type(), *exact_operand(it)) : it;
  }));
}

std::vector<Expr> subscripts_of(const Var& array, const Block& block) {
  std::vector<Expr> subscripts;
  for (const Load& it : exprs_in<Load>(block)) {
    if (it.array == array) append(subscripts, it.subscripts);
  }
  for (const Store& it : stmts_in<Store>(block)) {
    if (it.array == array) append(subscripts, it.subscripts);
  }
  return subscripts;
}

bool is_candidate(const Allocate& it, const Block& body) {
  if (it.memory != Memory::Thread || !it.array.type.element().is_integer() ||
      it.extents.size() != 1 || evaluate(it.extents.front()) > most_cells)
    return false;
  const VarSet heirs = heirs_of(it.array, body);
  return is_steered_by(body, heirs) || is_checked(body, heirs);
}

// Writes out the innermost loops that go over the array's cells, and store no result.
Block with_cells_named(const Block& body, const Var& array, Names& names) {
  return rewrite_stmts(body, [&](const Stmt& stmt) -> Block {
    const auto* loop = stmt.as<ForLoop>();
    if (!loop || contains_stmt<ForLoop, While>(loop->body) ||
        !pointers_among(stored_arrays(loop->body)).empty() ||
        evaluate(loop->end - loop->begin).value_or(INT64_MAX) > most_cells ||
        std::ranges::none_of(subscripts_of(array, loop->body),
                             [&](const Expr& it) { return uses(it, loop->counter); }))
      return {stmt};
    return written_out(*loop, names).value_or(Block{stmt});
  });
}

// The cells are chosen among only in loops that work out sizes, and store nothing else.
bool can_split(const Var& array, const Block& body) {
  return count_stmts(body, [&](const Stmt& stmt) {
           if (!stmt.as<ForLoop>() && !stmt.as<While>()) return false;
           return (declared_vars({stmt}).contains(array.name) ||
                   !pointers_among(stored_arrays({stmt})).empty()) &&
                  !std::ranges::all_of(subscripts_of(array, {stmt}),
                                       [](const Expr& it) { return cell_number(it).has_value(); });
         }) == 0;
}

Block split(const Block& body, const Allocate& allocation, Names& names) {
  const Var& array = allocation.array;
  std::vector<Var> cells(static_cast<size_t>(*evaluate(allocation.extents.front())));
  for (size_t at = 0; at < cells.size(); ++at)
    cells[at] = names.derived(array, std::to_string(at), array.type.element());
  const auto picks = [](const Expr& subscript, size_t at) {
    const auto known = cell_number(subscript);
    return simplify(binary(BinaryOp::Equal, known ? constant(subscript.type(), *known) : subscript,
                           constant(subscript.type(), static_cast<int64_t>(at))));
  };
  const Block loaded = rewrite_exprs(body, [&](const Expr& expr) {
    const auto* load = expr.as<Load>();
    if (!load || load->array != array) return expr;
    Expr value = cells.back();
    for (size_t at = cells.size() - 1; at-- > 0;)
      value = select(picks(load->subscripts.front(), at), cells[at], value);
    return simplify(value);
  });
  return rewrite_stmts(loaded, [&](const Stmt& stmt) -> Block {
    if (const auto* it = stmt.as<Allocate>(); it && it->array == array) {
      return mapped(cells, [&](const Var& cell) {
        return make(Declare{cell, constant(cell.type, 0)}, stmt.location());
      });
    }
    const auto* store = stmt.as<Store>();
    if (!store || store->array != array) return {stmt};
    Block chain;
    for (size_t at = cells.size(); at-- > 0;) {
      const Expr is_it = picks(store->subscripts.front(), at);
      const Block assign = {make(Assign{cells[at], store->value}, stmt.location())};
      if (constant_value(is_it) == 1) return assign;
      if (!constant_value(is_it)) chain = {make(IfThenElse{is_it, assign, chain}, stmt.location())};
    }
    return chain;
  });
}

}  // namespace

Program split_arrays(Program program, const PassContext& /*context*/) {
  Names names(program.host);
  Block& body = program.host.body;
  for (const Allocate& it : stmts_in<Allocate>(body)) {
    if (!is_candidate(it, body)) continue;
    const Block named = with_cells_named(body, it.array, names);
    if (can_split(it.array, named)) body = split(named, it, names);
  }
  return program;
}

}  // namespace heddle
