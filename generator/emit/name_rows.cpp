#include "generator/emit/name_rows.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "generator/analysis/data_flow.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// A name costs a line, so it must spare the reader this many operations in all.
constexpr int least_spared_operations = 4;
constexpr int least_column_operations = 3;
constexpr int64_t least_constant_pitch = 64;
constexpr size_t most_stencil_rows = 9;
constexpr size_t most_accesses = 256;  // Of a block that anyone reads.

struct Cell {
  Var array;
  Expr subscript;
};

using TermTest = bool (*)(const Expr&);

// The sum of those terms of `sum` on which `test` says `wanted`, added to `so_far`.
Expr terms_of(const Expr& sum, TermTest test, bool wanted, const Expr& so_far, bool adds = true) {
  if (const auto* it = as_binary(sum, BinaryOp::Add, BinaryOp::Sub)) {
    return terms_of(it->right, test, wanted, terms_of(it->left, test, wanted, so_far, adds),
                    adds == (it->op == BinaryOp::Add));
  }
  if (test(sum) != wanted) return so_far;
  if (!so_far) return adds ? sum : simplify(unary(UnaryOp::Negate, sum));
  return adds ? so_far + sum : so_far - sum;
}

bool is_variable(const Expr& term) { return !evaluate(term); }

bool has_pitch(const Expr& term) {
  const auto* it = as_binary(term, BinaryOp::Mul);
  if (!it) return false;
  const auto* number = it->right.as<IntConst>();
  const bool is_long = number && number->name.empty() && number->value >= least_constant_pitch;
  return is_variable(it->left) && (is_long || is_variable(it->right) || has_pitch(it->left));
}

bool is_column(const Expr& term) { return is_variable(term) && !has_pitch(term); }

int operations_in(const Expr& expr) {
  return count_exprs(expr, [](const Expr& it) { return it.as<Binary>(); });
}

Block with_cells(const Block& block, const std::function<Cell(const Cell&)>& rewriter) {
  const auto rewrite = [&](Var& array, std::vector<Expr>& subscripts) {
    if (!array.type.is_pointer()) return;
    Cell cell = rewriter({array, subscripts.front()});
    array = std::move(cell.array);
    subscripts = {cell.subscript};
  };
  const Block reads = rewrite_exprs(block, [&](const Expr& expr) {
    ExprNode node = expr.node();
    if (auto* it = std::get_if<Load>(&node.kind)) rewrite(it->array, it->subscripts);
    if (auto* it = std::get_if<Address>(&node.kind)) rewrite(it->array, it->subscripts);
    return Expr(std::move(node));
  });
  return rewrite_stmts(reads, [&](const Stmt& stmt) -> Block {
    StmtNode node = stmt.node();
    if (auto* it = std::get_if<Store>(&node.kind)) rewrite(it->array, it->subscripts);
    return {Stmt(std::move(node))};
  });
}

// The cells as they are printed: `a[i] += x` has one. With `only_certain`, those that the statement
// reaches whenever it runs.
std::vector<Cell> cells_of(const Stmt& whole, bool only_certain) {
  std::vector<Cell> cells;
  const auto add = [&](const Var& array, const std::vector<Expr>& subscripts) {
    if (array.type.is_pointer()) cells.push_back({array, subscripts.front()});
  };
  const ExprVisitor search = [&](const Expr& expr) {
    if (const auto* it = expr.as<Load>()) add(it->array, it->subscripts);
    if (const auto* it = expr.as<Address>()) add(it->array, it->subscripts);
    for (const Expr& operand : operands_of(expr)) {
      search(operand);
      if (only_certain && as_lazy(expr)) break;
    }
  };
  visit_stmts({only_certain ? without_bodies(whole) : whole}, [&](const Stmt& stmt) {
    std::ranges::for_each(operands_of(stmt), search);
    const auto* store = stmt.as<Store>();
    const auto* update = store ? store->value.as<Binary>() : nullptr;
    if (store && (!update || update->left != load(store->array, store->subscripts)))
      add(store->array, store->subscripts);
  });
  return cells;
}

std::vector<std::string> names_in(const Expr& expr) {
  return mapped(exprs_in<Var>(expr), &Var::name);
}

// A row as a stencil sees it: (z + 1) * h + y - 1 is z * h + y, with a step along z and along y.
struct Neighbour {
  Expr centre;
  std::map<std::string, int64_t> steps;

  explicit Neighbour(const Expr& row) {
    centre = rewrite_exprs(row, [&](const Expr& expr) {
      const auto* it = expr.as<Binary>();
      const auto* step = it ? it->right.as<IntConst>() : nullptr;
      if (!step || !step->name.empty() || it->op > BinaryOp::Sub) return expr;
      if (const std::vector<std::string> names = names_in(it->left); !names.empty())
        steps[names.back()] = it->op == BinaryOp::Add ? step->value : -step->value;
      return it->left;
    });
  }

  int64_t step_along(const std::string& name) const {
    return steps.contains(name) ? steps.at(name) : 0;
  }
};

std::vector<int64_t> place_in_memory(const Cell& row) {
  const Neighbour it(row.subscript);
  return mapped(names_in(it.centre), [&](const std::string& name) { return it.step_along(name); });
}

// "up", "mid", "front_down": the last counter that takes a step runs from up to down. A window
// that starts at its first row has "row_0", "row_1".
std::string position_of(const Expr& row, const std::vector<Expr>& stencil) {
  const Neighbour own(row);
  std::vector<std::string> counters = names_in(own.centre);
  std::erase_if(counters, [&](const std::string& name) {
    return std::ranges::none_of(stencil,
                                [&](const Expr& it) { return Neighbour(it).steps.contains(name); });
  });
  const bool has_middle = std::ranges::any_of(stencil, [](const Expr& it) {
    return std::ranges::any_of(Neighbour(it).steps,
                               [](const auto& step) { return step.second < 0; });
  });
  std::string position = has_middle ? "" : "_row";
  for (const std::string& counter : counters) {
    const int64_t step = own.step_along(counter);
    if (!has_middle) {
      position += "_" + std::to_string(step);
      continue;
    }
    if (step == 0) continue;
    position +=
        counter == counters.back() ? (step < 0 ? "_up" : "_down") : (step < 0 ? "_front" : "_back");
    if (step < -1 || step > 1) position += "_by_" + std::to_string(std::abs(step));
  }
  return position.empty() ? "mid" : position.substr(1);
}

class Namer {
 public:
  explicit Namer(const Function& kernel) : names_(kernel), unfit_(assigned_vars(kernel.body)) {
    // Wide data may be so large that only the C's own grouping stays in range.
    for (const auto& [name, var] : loaded_vars(kernel.body)) {
      if (var.type == index_type) unfit_.emplace(name, var);
    }
  }

  Block named(const Block& body) {
    const Block rows = each_block(body, has_pitch, &Namer::name_row);
    return with_named_vectors(each_block(rows, is_column, &Namer::name_column));
  }

 private:
  // Gives the declaration of a name for `part`, which is among `parts`, or nothing.
  using Naming = Block (Namer::*)(const Cell& part, const std::vector<Cell>& parts);

  // With only the terms that pass `test`, and without those that have none or must stay as they
  // are.
  std::vector<Cell> parts_of(const std::vector<Cell>& cells, TermTest test) const {
    std::vector<Cell> parts;
    for (const auto& [array, subscript] : cells) {
      const Expr part = terms_of(subscript, test, true, {});
      if (!part || unfit_.contains(array.name) || uses_any(subscript, unfit_)) continue;
      if (!contains_expr<Load>(subscript) && !contains_expr<Call>(part))
        parts.push_back({array, part});
    }
    return parts;
  }

  Block each_block(Block rest, TermTest test, Naming naming) {
    // From before any naming, so that a stencil's last row still has neighbours.
    std::vector<Cell> parts;
    for (const Stmt& stmt : rest) append(parts, parts_of(cells_of(stmt, false), test));
    Block code;
    for (size_t at = 0; at < rest.size(); ++at) {
      std::vector<Cell> certain;
      if (parts.size() <= most_accesses) certain = parts_of(cells_of(rest[at], true), test);
      std::ranges::stable_sort(certain, {}, [](const Cell& it) {
        return std::pair(it.array.name, place_in_memory(it));
      });
      for (const Cell& part : certain) {
        const Block tail(rest.begin() + static_cast<ptrdiff_t>(at), rest.end());
        if (!has_part(tail.front(), part, test)) continue;
        for (const Stmt& declaration : (this->*naming)(part, parts)) {
          code.push_back(make(*declaration.as<Declare>(), rest[at].location()));
          std::ranges::copy(using_name(tail, part, declaration.as<Declare>()->var, test),
                            rest.begin() + static_cast<ptrdiff_t>(at));
        }
      }
      const auto* loop = rest[at].as<While>();
      code.push_back(map_bodies(rest[at], [&](const Block& it) {
        const bool only_assigns = loop && !contains_stmt<Declare, Store>(it);
        return only_assigns ? it : each_block(it, test, naming);
      }));
    }
    return code;
  }

  bool has_part(const Stmt& stmt, const Cell& part, TermTest test) const {
    return std::ranges::any_of(parts_of(cells_of(stmt, true), test), [&](const Cell& it) {
      return it.array == part.array && it.subscript == part.subscript;
    });
  }

  Block using_name(const Block& block, const Cell& part, const Var& name, TermTest test) const {
    const bool is_row = name.type.is_pointer();
    return with_cells(block, [&](const Cell& it) -> Cell {
      const std::vector<Cell> own = parts_of({it}, test);
      if (own.empty() || own[0].subscript != part.subscript || (is_row && it.array != part.array))
        return it;
      if (is_row) {
        const Expr column = terms_of(it.subscript, has_pitch, false, {});
        return {name, column ? column : constant(index_type, 0)};
      }
      const Expr row = terms_of(it.subscript, has_pitch, true, {});
      return {it.array, terms_of(it.subscript, is_variable, false, row ? row + name : name)};
    });
  }

  Block name_row(const Cell& row, const std::vector<Cell>& rows) {
    const Expr centre = Neighbour(row.subscript).centre;
    std::vector<Expr> stencil;
    int uses = 0;
    bool has_other_rows = false;
    for (const Cell& it : rows) uses += it.array == row.array && it.subscript == row.subscript;
    std::vector<Cell> known = named_rows_;
    append(known, rows);
    for (const Cell& it : known) {
      if (it.array != row.array) continue;
      if (Neighbour(it.subscript).centre != centre) {
        has_other_rows = true;
      } else {
        append_once(stencil, it.subscript);
      }
    }
    const bool is_stencil = stencil.size() > 2 && stencil.size() <= most_stencil_rows;
    const int spared = (uses - 1) * (operations_in(row.subscript) + 1);
    if (!is_stencil && spared < least_spared_operations) return {};
    const std::vector<std::string> names = names_in(centre);
    const std::string which = has_other_rows && !names.empty() ? stem_of(names.front()) + "_" : "";
    const std::string position = stencil.size() > 1 ? position_of(row.subscript, stencil) : "row";
    const Expr start = address(row.array, {row.subscript});
    const Var name = names_.derived(row.array, which + position, start.type());
    if (is_stencil) {
      stencil_rows_.emplace(name.name, name);
      if (named_rows_.size() < most_accesses) named_rows_.push_back(row);
    }
    return {make(Declare{name, start})};
  }

  Block name_column(const Cell& column, const std::vector<Cell>& columns) {
    const int operations = operations_in(column.subscript);
    const auto uses = std::ranges::count(columns, column.subscript, &Cell::subscript);
    if (operations < least_column_operations || uses < 3) return {};
    return {make(Declare{names_.fresh("column", index_type), column.subscript})};
  }

  // The vectors of a stencil's rows are named after those, not all after their array.
  Block with_named_vectors(const Block& body) {
    std::map<std::string, std::string> stems;
    visit_stmts(body, [&](const Stmt& stmt) {
      const auto* it = stmt.as<Declare>();
      if (!it || it->var.type.form != Form::Vector) return;
      for (const Cell& cell : cells_of(stmt, true)) {
        if (stencil_rows_.contains(cell.array.name))
          stems[it->var.name] = names_.derived(cell.array, "vec", it->var.type).name;
      }
    });
    return rename_vars(body, [&](const Var& var) {
      return stems.contains(var.name) ? Var{stems.at(var.name), var.type} : var;
    });
  }

  Names names_;
  VarSet unfit_, stencil_rows_;
  std::vector<Cell> named_rows_;  // Of stencils, whose other rows may come in an inner block.
};

}  // namespace

Function with_named_rows(Function kernel) {
  kernel.body = Namer(kernel).named(kernel.body);
  return kernel;
}

}  // namespace heddle
