#include "generator/footprint/reports.h"

#include <algorithm>
#include <utility>

#include "ir/internal_error.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle::footprint {
namespace {

using namespace ir;

Intrinsic intrinsic_for(Touch touch, bool is_certain) {
  if (touch == Touch::Read) return is_certain ? Intrinsic::Read : Intrinsic::MayRead;
  return is_certain ? Intrinsic::Write : Intrinsic::MayWrite;
}

// Puts `next` before each Continue of the loop whose body this is.
Block before_continues(const Block& body, const Block& next) {
  Block result;
  for (const Stmt& stmt : body) {
    const auto* exit = stmt.as<Exit>();
    if (exit && exit->kind == ExitKind::Continue) append(result, next);
    const auto recurse = [&](const Block& branch) { return before_continues(branch, next); };
    result.push_back(stmt.as<IfThenElse>() ? map_bodies(stmt, recurse) : stmt);
  }
  return result;
}

// Reports cannot stand in a While's header, so the parts of it that load move into the body.
Block open_header(const Stmt& stmt) {
  if (!stmt.as<While>()) return {stmt};
  While loop = *stmt.as<While>();
  if (any_expr(loop.next, as_memory_load)) {
    loop.body = before_continues(loop.body, loop.next);
    append(loop.body, std::exchange(loop.next, {}));
  }
  if (loads_memory(loop.condition)) {
    const Expr done = unary(UnaryOp::Not, std::exchange(loop.condition, constant(bool_type, 1)));
    const IfThenElse leave{done, {make(Exit{ExitKind::Break})}};
    loop.body.insert(loop.body.begin(), make(leave, stmt.location()));
  }
  return {make(std::move(loop), stmt.location())};
}

// Makes the reports of one statement, whose bodies already have theirs.
class Reporter {
 public:
  Reporter(Expr region, SourceLocation location)
      : region_(std::move(region)), location_(std::move(location)) {}

  Block with_reports(const Stmt& stmt) const {
    if (stmt.as<Evaluate>() || stmt.as<Dot>() || stmt.as<Kernel>() || stmt.as<Launch>()) {
      throw InternalError("a footprint needs a function in normal form");
    }
    if (const auto* it = stmt.as<IfThenElse>()) {
      return branch(it->condition, it->then_body, it->else_body);
    }
    Block result = reads(operands_of(stmt));
    const auto* store = stmt.as<Store>();
    result.push_back(
        store && store->array.type.is_pointer()
            ? to_stmt({Touch::Write, region_, store->array, store->subscripts[0]}, location_)
            : stmt);
    return result;
  }

 private:
  Block reads(const std::vector<Expr>& exprs) const {
    Block result;
    for (const Expr& expr : exprs) append(result, reads(expr));
    return result;
  }

  Block reads(const Expr& expr) const {
    if (expr.as<Address>()) throw InternalError("a footprint needs resolved pointers");
    if (const auto it = as_lazy(expr))
      return branch(it->condition, reads(it->if_true), reads(it->if_false));
    Block result = reads(operands_of(expr));
    if (const Load* cell = as_memory_load(expr)) {
      result.push_back(
          to_stmt({Touch::Read, region_, cell->array, cell->subscripts[0]}, location_));
    }
    return result;
  }

  // Splits a lazy condition where that is cheap, so that the reports of its right operand come
  // before the code that it guards on every path: `if (i < n && a[i] < 0) a[i] = 0`.
  Block branch(const Expr& condition, const Block& then_body, const Block& else_body) const {
    const auto* lazy = condition.as<Binary>();
    if (lazy && loads_memory(lazy->right)) {
      if (lazy->op == BinaryOp::And && is_small(else_body)) {
        return branch(lazy->left, branch(lazy->right, then_body, else_body), else_body);
      }
      if (lazy->op == BinaryOp::Or && then_body.size() == 1 && then_body[0].as<Exit>()) {
        return concat(
            {branch(lazy->left, then_body, {}), branch(lazy->right, then_body, else_body)});
      }
      if (lazy->op == BinaryOp::Or && is_small(then_body)) {
        return branch(lazy->left, then_body, branch(lazy->right, then_body, else_body));
      }
    }
    Block result = reads(condition);
    if (!then_body.empty() || !else_body.empty()) {
      result.push_back(make(IfThenElse{condition, then_body, else_body}, location_));
    }
    return result;
  }

  // Such a block can be copied: it declares nothing, and holds no copies of its own.
  static bool is_small(const Block& block) {
    return std::ranges::all_of(block, [](const Stmt& stmt) {
      return stmt.as<Evaluate>() || stmt.as<Assign>() || stmt.as<Exit>();
    });
  }

  Expr region_;
  SourceLocation location_;
};

}  // namespace

Stmt to_stmt(const Report& report, const SourceLocation& location) {
  const Intrinsic callee = intrinsic_for(report.touch, report.is_certain);
  return make(Evaluate{call(void_type, callee, {report.region, report.pointer, report.subscript})},
              location);
}

std::optional<Report> as_report(const Stmt& stmt) {
  const auto* evaluate = stmt.as<Evaluate>();
  if (!evaluate) return std::nullopt;
  const Call& it = *evaluate->call.as<Call>();
  for (const Touch touch : {Touch::Read, Touch::Write}) {
    for (const bool is_certain : {true, false}) {
      if (it.intrinsic != intrinsic_for(touch, is_certain)) continue;
      return Report{touch, it.arguments[0], it.arguments[1], it.arguments[2], is_certain};
    }
  }
  return std::nullopt;
}

Expr possible_peek(const Load& cell, const Var& region) {
  return call(cell.array.type.element(), Intrinsic::MayPeek,
              {region, cell.array, cell.subscripts[0]});
}

Block naming_tables(const Function& function, const Var& region, Block body) {
  // Nor is scratch memory copied.
  body = rewrite_stmts(body, [&](const Stmt& stmt) -> Block {
    const auto* it = stmt.as<Allocate>();
    if (!it || it->memory != Memory::Scratch) return {stmt};
    const Expr cells = cast(index_type, it->extents.front());
    return {stmt, make(Evaluate{call(void_type, Intrinsic::Table, {region, it->array, cells})})};
  });
  const VarSet used = used_vars(body);
  for (const auto& [table, values] : function.tables) {
    if (!used.contains(table.name)) continue;
    const Expr cells = constant(int_type, std::ssize(values));
    body.insert(body.begin(),
                make(Evaluate{call(void_type, Intrinsic::Table, {region, table, cells})}));
  }
  return body;
}

Stmt give_up(const Var& region) {
  return make(Evaluate{call(void_type, Intrinsic::GiveUp, {region})});
}

const Load* as_memory_load(const Expr& expr) {
  const auto* cell = expr.as<Load>();
  return cell && cell->array.type.is_pointer() ? cell : nullptr;
}

bool loads_memory(const Expr& expr) { return any_expr(expr, as_memory_load); }

VarSet changed_vars(const Block& block) {
  return united(declared_vars(block), written_vars(block));
}

bool may_end_early(const ForLoop& loop) {
  return exits_early(rewrite_stmts(loop.body, [](const Stmt& it) {
    return it.as<Exit>() && it.as<Exit>()->kind == ExitKind::Continue ? Block{} : Block{it};
  }));
}

Block report_accesses(const Block& body, const Var& region) {
  return rewrite_stmts(rewrite_stmts(body, open_header), [&](const Stmt& stmt) {
    return Reporter(region, stmt.location()).with_reports(stmt);
  });
}

Block loads_to_peeks(const Block& body, const Var& region) {
  return rewrite_exprs(body, [&](const Expr& expr) {
    const Load* cell = as_memory_load(expr);
    return cell ? call(expr.type(), Intrinsic::Peek, {region, cell->array, cell->subscripts[0]})
                : expr;
  });
}

}  // namespace heddle::footprint
