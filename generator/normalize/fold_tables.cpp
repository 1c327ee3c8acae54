#include "generator/normalize/fold_tables.h"

#include <numeric>
#include <set>

#include "generator/analysis/integers/polynomial.h"
#include "generator/normalize/write_out.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/tables.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// Whether cells that the counter alone picks from a table go into an array's subscript.
bool is_steered_by_table(const ForLoop& loop, const Function& host) {
  VarSet steered;
  const auto is_steered = [&](const Expr& value) {
    return uses_any(value, steered) || any_expr(value, [&](const Expr& it) {
             const auto* cell = it.as<Load>();
             return cell && table_of(host, cell->array) && uses(it, loop.counter) &&
                    evaluate(substitute(cell->subscripts[0], {{loop.counter.name, loop.begin}}));
           });
  };
  bool found = false;
  const auto look_at = [&](const auto* cell) {
    found |= cell && cell->array.type.is_pointer() && !table_of(host, cell->array) &&
             is_steered(cell->subscripts[0]);
  };
  visit_stmts(loop.body, [&](const Stmt& stmt) {
    if (const auto it = as_definition(stmt); it && is_steered(it->value))
      steered.emplace(it->var.name, it->var);
    look_at(stmt.as<Store>());
  });
  visit_exprs(loop.body, [&](const Expr& it) { look_at(it.as<Load>()); });
  return found;
}

// Where all subscripts are multiples of one pitch plus a few constants, drops the cells between.
void drop_unread_fields(ConstantTable& table, Block& body) {
  const auto cell_in = [&](const Expr& it) {
    return it.as<Load>() && it.as<Load>()->array == table.array ? it.as<Load>() : nullptr;
  };
  int64_t pitch = 0;
  std::set<int64_t> starts;
  visit_exprs(body, [&](const Expr& expr) {
    if (expr == Expr(table.array) || expr.as<Address>()) pitch = 1;
    if (!cell_in(expr)) return;
    int64_t start = 0;
    for (const Polynomial sum(cell_in(expr)->subscripts[0]); const auto& term : sum.terms()) {
      if (term.factors.empty()) start = term.coefficient;
      if (!term.factors.empty()) pitch = std::gcd(pitch, term.coefficient);
    }
    starts.insert(start);
  });
  if (pitch <= 1 || *starts.begin() < 0) return;
  std::set<int64_t> fields;
  for (const int64_t start : starts) fields.insert(start % pitch);
  const int64_t kept = std::ssize(fields);
  if (kept == pitch || *fields.begin() >= std::ssize(table.values)) return;
  body = rewrite_exprs(body, [&](const Expr& expr) {
    if (!cell_in(expr)) return expr;
    Polynomial place;
    int64_t field = 0;
    for (const Polynomial sum(cell_in(expr)->subscripts[0]); auto term : sum.terms()) {
      field += term.coefficient % pitch;
      term.coefficient = term.coefficient / pitch * kept;
      place = place + Polynomial(term);
    }
    place = place + std::distance(fields.begin(), fields.find(field));
    return load(table.array, {place.to_expr()}, cell_in(expr)->location);
  });
  std::vector<Expr> values;
  for (int64_t at = 0; at < std::ssize(table.values); ++at) {
    if (fields.contains(at % pitch)) values.push_back(table.values[at]);
  }
  table.values = values;
}

}  // namespace

Block with_tables_folded(const Block& block, const Function& host) {
  if (host.tables.empty()) return block;
  const Block folded = simplify(rewrite_exprs(block, [&](const Expr& expr) {
    const Var* tested = expr.as<Cast>() ? expr.as<Cast>()->operand.as<Var>() : nullptr;
    return tested && table_of(host, *tested) ? constant(bool_type, 1)
                                             : from_table(expr, host.tables);
  }));
  // A weight of zero leaves `sum = sum`.
  return rewrite_stmts(folded, [](const Stmt& stmt) {
    const auto* it = stmt.as<Assign>();
    return it && it->value == Expr(it->var) ? Block{} : Block{stmt};
  });
}

Program fold_tables(Program program, const PassContext& /*context*/) {
  Function& host = program.host;
  if (host.tables.empty()) return program;
  Names names(host);
  const Block plain = rewrite_stmts(host.body, [&](const Stmt& stmt) -> Block {
    const auto* loop = stmt.as<ForLoop>();
    if (!loop || loop->binding != Binding::Serial || contains_stmt<ForLoop, While>(loop->body) ||
        !is_steered_by_table(*loop, host))
      return {stmt};
    return written_out(*loop, names).value_or(Block{stmt});
  });
  host.body = with_tables_folded(plain, host);
  for (ConstantTable& table : host.tables) drop_unread_fields(table, host.body);
  return program;
}

}  // namespace heddle
