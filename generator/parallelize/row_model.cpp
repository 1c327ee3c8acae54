#include "generator/parallelize/row_model.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "generator/analysis/dependences.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/integers/polynomial.h"
#include "generator/analysis/integers/ranges.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;
using Family = RowModel::Family;

// A proof holds for any pitch that its guard accepts. Guards multiply the pitches of all levels.
int64_t pitch_in_guards(int depth) { return int64_t{1} << (depth == 1 ? 32 : 42 / depth); }

// Most tests of a pitch that long hold for any sizes that an int can give.
Expr settled(const Expr& expr) {
  if (const Call* it = as_call(expr, Intrinsic::Abs); it && evaluate(it->arguments.front()) > 0)
    return it->arguments.front();
  const auto* it = expr.as<Binary>();
  if (!it || !is_ordering(it->op) || !it->left.type().is_signed()) return expr;
  const bool is_less = it->op == BinaryOp::Less || it->op == BinaryOp::LessEqual;
  const Ranges types;
  const bool holds =
      types.of(is_less ? it->left : it->right).high < types.of(is_less ? it->right : it->left).low;
  return holds ? constant(bool_type, 1) : expr;
}

Expr divided(const Expr& multiple, int64_t factor) {
  if (factor == 1) return multiple;
  const Polynomial all(multiple);
  Polynomial result;
  for (Polynomial::Term term : all.terms()) {
    if (term.coefficient % factor != 0) return multiple / factor;
    term.coefficient /= factor;
    result = result + Polynomial(term);
  }
  return result.to_expr();
}

// Whether one of the variables bears on the value, other than by picking a cell.
bool carries(const Expr& expr, const VarSet& vars) {
  if (const auto* var = expr.as<Var>()) return vars.contains(var->name);
  return !expr.as<Load>() && !expr.as<Address>() &&
         std::ranges::any_of(operands_of(expr), [&](const Expr& it) { return carries(it, vars); });
}

// Splits each value that a family's pitch bears on into row * pitch + column. A variable keeps the
// column, and has the row beside it.
class RowRestorer {
 public:
  RowRestorer(const Family& family, int64_t guard_pitch, const Block& code, Names& names)
      : family_(family), guard_pitch_(guard_pitch), names_(names), assigned_(assigned_vars(code)) {
    carriers_.emplace(family.pitch.name, family.pitch);
    rows_[family.pitch.name] = index_constant(1);
    for (size_t known = 0; known < carriers_.size();) {
      known = carriers_.size();
      visit_stmts(code, [&](const Stmt& stmt) {
        const auto it = as_definition(stmt);
        if (it && it->var.type == index_type && carries(it->value, carriers_))
          carriers_.emplace(it->var.name, it->var);
      });
    }
  }

  std::optional<Block> restore(const Block& code, bool is_launcher) {
    is_launcher_ = is_launcher;
    Block result = restored(code);
    return has_failed_ ? std::nullopt : std::optional(std::move(result));
  }

  SourceLocation obstacle;  // Of the first statement that could not be restored.

 private:
  struct Split {
    Expr row, column;
  };

  static bool is_zero(const Expr& row) { return Polynomial(row).as_constant() == 0; }
  bool is_view(const Var& array) const { return std::ranges::count(family_.views, array) > 0; }

  Split split(const Expr& expr) {
    const Expr zero = index_constant(0);
    if (const auto* var = expr.as<Var>()) {
      has_failed_ |= is_view(*var);
      if (!carriers_.contains(var->name)) return {zero, expr};
      return {rows_.at(var->name), *var == family_.pitch ? zero : expr};
    }
    if (const auto* it = expr.as<Load>(); it && is_view(it->array))
      return {zero, load(it->array, {subscript_of(it->array, it->subscripts)}, it->location)};
    if (const auto* it = expr.as<Address>(); it && is_view(it->array))
      return {zero, address(it->array, {subscript_of(it->array, it->subscripts)})};
    if (const auto sum = carries(expr, carriers_) ? split_operation(expr) : std::nullopt)
      return *sum;
    return {zero, map_operands(expr, [&](const Expr& it) { return plain(it); })};
  }

  std::optional<Split> split_operation(const Expr& expr) {
    if (const auto* it = expr.as<Select>(); it && expr.type() == index_type) {
      const Expr test = plain(it->condition);
      const Split one = split(it->if_true);
      const Split other = split(it->if_false);
      return Split{one.row == other.row ? one.row : select(test, one.row, other.row),
                   select(test, one.column, other.column)};
    }
    if (const auto* it = expr.as<Unary>();
        it && it->op == UnaryOp::Negate && expr.type() == index_type) {
      const Split operand = split(it->operand);
      return Split{unary(it->op, operand.row), unary(it->op, operand.column)};
    }
    const auto* it = expr.as<Binary>();
    if (!it || it->left.type() != index_type || it->right.type() != index_type) return {};
    const Split left = split(it->left);
    const Split right = split(it->right);
    const Expr column = binary(it->op, left.column, right.column);
    if (it->op == BinaryOp::Add || it->op == BinaryOp::Sub)
      return Split{binary(it->op, left.row, right.row), column};
    if (it->op == BinaryOp::Mul && is_zero(left.row)) return Split{left.column * right.row, column};
    if (it->op == BinaryOp::Mul && is_zero(right.row))
      return Split{left.row * right.column, column};
    const bool picks = it->op == BinaryOp::Min || it->op == BinaryOp::Max;
    has_failed_ |=
        !is_zero(left.row - right.row) || (!picks && !is_comparison(it->op) && !is_zero(left.row));
    return Split{picks ? left.row : index_constant(0), column};
  }

  Expr plain(const Expr& expr) {
    const Split it = split(expr);
    has_failed_ |= !is_zero(it.row);
    return it.column;
  }

  Expr subscript_of(const Var& view, const std::vector<Expr>& subscripts) {
    const Split it = split(subscripts.front());
    const int64_t scale =
        std::max(family_.unit.type.element_bytes() / view.type.element_bytes(), 1);
    has_failed_ |= view.type.element_bytes() * scale != family_.unit.type.element_bytes();
    const Expr place = simplify(divided(collect_terms(simplify(it.row)), scale));
    const Expr cell = is_launcher_ ? call(family_.table.type.element(), Intrinsic::Fetch,
                                          {address(family_.table, {place})})
                                   : load(family_.table, {place});
    const Expr start = call(index_type, Intrinsic::RowStart, {family_.unit, cell}, family_.words);
    return simplify(start * scale + it.column);
  }

  Block restored_definition(const Stmt& stmt, const Var& var, const Expr& value) {
    const Split it = value ? split(value) : Split{};
    const Expr row = value ? collect_terms(simplify(it.row)) : Expr();
    const SourceLocation& location = stmt.location();
    if (stmt.as<Assign>()) {
      const Var kept = *rows_.at(var.name).as<Var>();
      const Stmt column = make(Assign{var, it.column}, location);
      if (row == Expr(kept)) return {column};
      has_failed_ |= uses(it.column, kept);
      return {make(Assign{kept, row}, location), column};
    }
    const Stmt column = make(Declare{var, it.column}, location);
    if (row && !assigned_.contains(var.name) && !uses_any(row, assigned_) &&
        !contains_expr<Load>(row) && !contains_expr<Call>(row)) {
      rows_[var.name] = row;
      return {column};
    }
    const Var kept = names_.derived(var, "row", index_type);
    if (assigned_.contains(var.name)) assigned_.emplace(kept.name, kept);
    rows_[var.name] = kept;
    return {make(Declare{kept, row}, location), column};
  }

  Expr with_pitch(const Expr& guard) const {
    Substitution values;
    for (const auto& [name, row] : rows_) values[name] = row * guard_pitch_ + carriers_.at(name);
    values[family_.pitch.name] = index_constant(guard_pitch_);
    return rewrite_exprs(substitute(guard, values), settled);
  }

  Block restored(const Block& block) {
    Block result;
    for (const Stmt& stmt : block) {
      const bool had_failed = has_failed_;
      append(result, restored(stmt));
      if (has_failed_ && !had_failed && !obstacle.file) obstacle = stmt.location();
    }
    return result;
  }

  Block restored(const Stmt& stmt) {
    if (const auto* it = stmt.as<Declare>(); it && carriers_.contains(it->var.name))
      return restored_definition(stmt, it->var, it->value);
    if (const auto* it = stmt.as<Assign>(); it && carriers_.contains(it->var.name))
      return restored_definition(stmt, it->var, it->value);
    if (const auto* it = stmt.as<Store>(); it && is_view(it->array)) {
      return {make(Store{it->array, {subscript_of(it->array, it->subscripts)}, plain(it->value)},
                   stmt.location())};
    }
    const auto* branch = stmt.as<IfThenElse>();
    const bool is_guard = is_launcher_ && branch && branch->role == BranchRole::Guard;
    const Stmt head = map_operands(stmt, [&](const Expr& it) {
      if (!is_guard) return plain(it);
      // A guard that reads cells of rows has them restored, and then may not name the pitch.
      const auto is_used = [&](const Var& view) { return uses(it, view); };
      return std::ranges::any_of(family_.views, is_used) ? plain(it) : with_pitch(it);
    });
    const bool was_launcher = std::exchange(is_launcher_, is_launcher_ && !stmt.as<Kernel>());
    const Stmt whole = map_bodies(head, [&](const Block& body) { return restored(body); });
    is_launcher_ = was_launcher;
    return {whole};
  }

  const Family& family_;
  int64_t guard_pitch_;
  Names& names_;
  VarSet assigned_, carriers_;
  Substitution rows_;
  bool is_launcher_ = false, has_failed_ = false;
};

// The loop as if each row that it writes were one cell. Nothing if that would hide a load of what
// it writes. No variable may hold a row.
std::optional<Stmt> with_rows_as_cells(const Stmt& loop, const std::vector<Family>& families) {
  const VarSet written = stored_arrays({loop});
  bool is_faithful = true;
  const auto row_of = [&](const Var& array, std::vector<Expr> subscripts) {
    for (const Family& family : families) {
      if (!written.contains(array.name) || std::ranges::count(family.views, array) == 0) continue;
      const Polynomial all(subscripts.front());
      const Polynomial row = all.coefficient_of(family.pitch).value_or(0);
      const Expr column = (all - row * Polynomial(Expr(family.pitch))).to_expr();
      is_faithful &= !uses(column, family.pitch) && !uses_any(subscripts.front(), written);
      subscripts = {row.to_expr()};
    }
    return subscripts;
  };
  const Block loads = rewrite_exprs({loop}, [&](const Expr& expr) {
    const auto* it = expr.as<Load>();
    return it ? load(it->array, row_of(it->array, it->subscripts), it->location) : expr;
  });
  const Block all =
      edit_stmts<Store>(loads, [&](Store& it) { it.subscripts = row_of(it.array, it.subscripts); });
  return is_faithful ? std::optional(all.front()) : std::nullopt;
}

}  // namespace

RowModel::RowModel(Function& function) {
  Names names(function);
  // Operands come first, so the rows that hold a table are known before those that it leads to.
  function.body = rewrite_exprs(function.body, [&](const Expr& expr) {
    const Call* start = as_call(expr, Intrinsic::RowStart);
    if (!start) return expr;
    const Var& unit = *start->arguments[0].as<Var>();
    const Load& cell = *start->arguments[1].as<Load>();
    if (std::ranges::count(families_, unit, &Family::unit) == 0) {
      Family family{names.derived(unit, "pitch", index_type), cell.array, unit,
                    start->template_arguments};
      for (const Parameter& it : function.parameters) {
        if (it.rows_of == unit.name) family.views.push_back(it.var);
      }
      for (const Family& outer : families_) {
        if (std::ranges::count(outer.views, cell.array) > 0) family.depth = outer.depth + 1;
      }
      families_.push_back(std::move(family));
    }
    return cell.subscripts[0] * std::ranges::find(families_, unit, &Family::unit)->pitch;
  });
  for (Parameter& it : function.parameters) it.is_restrict |= !it.rows_of.empty();
  for (const Family& it : families_)
    function.parameters.insert(function.parameters.begin(), {it.pitch});
  std::ranges::stable_sort(families_, std::greater(), &Family::depth);
}

Block RowModel::counting_columns(const Block& body) const {
  const VarSet assigned = assigned_vars(body);
  return edit_stmts<ForLoop>(body, [&](ForLoop& loop) {
    for (const Family& family : families_) {
      const auto row = Polynomial(loop.begin).coefficient_of(family.pitch);
      if (loop.counter.type != index_type || !row || row->as_constant() == 0) continue;
      const Polynomial start = *row * Polynomial(Expr(family.pitch));
      if (uses_any(start.to_expr(), united(assigned, stored_arrays(loop.body)))) continue;
      loop.begin = (Polynomial(loop.begin) - start).to_expr();
      loop.end = (Polynomial(loop.end) - start).to_expr();
      loop.body = substitute(loop.body, {{loop.counter.name, start.to_expr() + loop.counter}});
    }
  });
}

Block RowModel::with_own_rows_promised(const Block& body,
                                       std::vector<SourceLocation>& proved) const {
  const auto may_hold_row = [&](const Stmt& stmt) {
    const auto it = as_definition(stmt);
    return it && it->var.type == index_type &&
           std::ranges::any_of(families_, [&](const Family& of) {
             return carries(it->value, {{of.pitch.name, of.pitch}});
           });
  };
  if (count_stmts(body, may_hold_row) > 0) return body;
  return rewrite_stmts(body, [&](const Stmt& stmt) -> Block {
    const auto* loop = stmt.as<ForLoop>();
    if (!loop || loop->binding != Binding::Serial || !contains_stmt<Store>(loop->body) ||
        judge_loop({stmt}, stmt).is_parallel())
      return {stmt};
    const auto coarse = with_rows_as_cells(stmt, families_);
    if (!coarse) return {stmt};
    const LoopVerdict verdict = judge_loop({*coarse}, *coarse);
    if (!verdict.is_parallel() || !verdict.assumptions.empty()) return {stmt};
    proved.push_back(stmt.location());
    return {with_binding(stmt, Binding::Promised)};
  });
}

std::optional<Block> RowModel::with_rows(Block code, Names& names, bool is_launcher,
                                         SourceLocation& obstacle) const {
  const int64_t pitch = pitch_in_guards(families_.front().depth);
  for (const Family& family : families_) {
    RowRestorer restorer(family, pitch, code, names);
    auto restored = restorer.restore(code, is_launcher);
    obstacle = restorer.obstacle;
    if (!restored) return {};
    code = std::move(*restored);
  }
  return simplify(code);
}

}  // namespace heddle
