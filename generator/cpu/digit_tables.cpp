#include "generator/cpu/digit_tables.h"

#include <algorithm>

#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

class Tabulator {
 public:
  Tabulator(const Block& body, const Tile& tile, Names& names)
      : tile_(tile), names_(names), moving_(declared_vars(body)) {
    moving_.erase(tile.loop.counter.name);
  }

  Block run(const Block& body) {
    const Block rewritten = rewrite_stmts(body, [&](const Stmt& stmt) -> Block {
      return {map_operands(stmt, [&](const Expr& it) { return tabulated(it); })};
    });
    if (tables_.empty()) return body;
    Block code;
    Block fill;
    for (const auto& [table, value] : tables_) {
      code.push_back(make(Allocate{table, {tile_.extent}}));
      fill.push_back(make(Store{table, {tile_.offset()}, value}));
    }
    return concat({code, {tile_.inside(fill)}, rewritten});
  }

 private:
  bool is_own_digit(const Expr& expr) const {
    const Call* it = as_call(expr, Intrinsic::Digit);
    return it && it->arguments.front() == tile_.loop.counter;
  }

  // Whether it is a digit times values that are the same all over the tile, and safe to work out.
  bool is_own_term(const Polynomial::Term& term) const {
    return std::ranges::any_of(term.factors, [&](const Expr& it) { return is_own_digit(it); }) &&
           std::ranges::all_of(term.factors, [&](const Expr& it) {
             return is_own_digit(it) || (as_variable(it) && !uses_any(it, moving_));
           });
  }

  Expr tabulated(const Expr& expr) {
    const auto recurse = [&](const Expr& it) {
      return map_operands(it, [&](const Expr& inner) { return tabulated(inner); });
    };
    if (expr.type() != index_type || !uses(expr, tile_.loop.counter)) return recurse(expr);
    const Polynomial whole(expr);
    const Polynomial own = whole.terms_where([&](const auto& it) { return is_own_term(it); });
    if (own == 0) return recurse(expr);
    return (Polynomial(entry_for(own.to_expr())) + Polynomial(tabulated((whole - own).to_expr())))
        .to_expr();
  }

  Expr entry_for(const Expr& value) {
    auto found = std::ranges::find(tables_, value, &std::pair<Var, Expr>::second);
    if (found == tables_.end()) {
      found = tables_.emplace(
          found, names_.derived(tile_.loop.counter, "table", array_of(Scalar::I64, 1)), value);
    }
    return load(found->first, {tile_.offset()});
  }

  const Tile& tile_;
  Names& names_;
  VarSet moving_;
  std::vector<std::pair<Var, Expr>> tables_;
};

}  // namespace

Block with_digit_tables(const Block& body, const Tile& tile, Names& names) {
  return Tabulator(body, tile, names).run(body);
}

}  // namespace heddle
