// Follows a path that takes in every path of the C's. From where the two may part to where they
// meet again, reports are only possible, and the values computed are right if the C comes this way.
#include "generator/footprint/possible_cells.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "generator/footprint/reports.h"
#include "generator/footprint/speculation.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle::footprint {
namespace {

using namespace ir;

using Doubt = std::optional<Note>;

struct Unknowable {
  Note value;
};

// Why the C may have left our path, within one loop or outside all loops.
struct Frame {
  Doubt branch;         // Until the end of that branch.
  Doubt lost_continue;  // Until the end of the iteration.
  Doubt lost_break;     // Until the end of the loop, or of the function.
  VarSet changed_after_continue;

  Doubt any() const { return branch ? branch : lost_continue ? lost_continue : lost_break; }
};

struct Knowledge {
  std::map<std::string, Note> unknown;  // Variables and local arrays.
  std::vector<Frame> frames{1};

  size_t amount_lost() const {
    return unknown.size() + std::ranges::count_if(frames, [](auto& it) { return !!it.lost_break; });
  }
};

bool may_leave_loop(const Block& body) {
  return contains_stmt<Exit>(body, [](Exit it) { return it.kind != ExitKind::Continue; });
}

class Widener {
 public:
  Widener(const Block& sliced, const Foresight& foresight, const Var& region, Names& names)
      : foresight_(foresight), region_(region), names_(names), speculation_(region, sliced) {}

  Block widen(const Block& block) {
    Block result;
    for (const Stmt& stmt : block) append(result, widen_stmt(stmt));
    return result;
  }

 private:
  Frame& frame() { return known_.frames.back(); }

  Doubt doubt_about_path() const {
    for (const Frame& each : known_.frames) {
      if (each.any()) return each.any();
    }
    return std::nullopt;
  }

  Doubt doubt_about(const Expr& expr, const Stmt& stmt) const {
    for (const auto& [name, var] : used_vars(expr)) {
      if (known_.unknown.contains(name)) return known_.unknown.at(name);
    }
    Doubt first;
    visit_exprs(expr, [&](const Expr& node) {
      if (!first) first = foresight_.doubt_about(node, stmt.location());
    });
    return first;
  }

  Doubt doubt_about_operands(const Stmt& stmt) const {
    for (const Expr& operand : operands_of(stmt)) {
      if (Doubt doubt = doubt_about(operand, stmt)) return doubt;
    }
    return foresight_.doubt_about(stmt);
  }

  void forget(const VarSet& vars, const Note& why) {
    for (const auto& [name, var] : vars) known_.unknown.emplace(name, why);
  }

  void end_scope(const Block& block) {
    for (const auto& [name, var] : declared_vars(block)) known_.unknown.erase(name);
  }

  Stmt made_safe(const Stmt& stmt) const {
    return doubt_about_path() ? speculation_.of(stmt) : stmt;
  }

  // Holds whenever the condition may have the value `wanted`.
  Expr may_be(bool wanted, const Expr& condition, const Stmt& stmt) const {
    if (!doubt_about(condition, stmt)) {
      return speculation_.of(wanted ? condition : unary(UnaryOp::Not, condition));
    }
    if (const auto* it = condition.as<Unary>(); it && it->op == UnaryOp::Not) {
      return may_be(!wanted, it->operand, stmt);
    }
    const auto* it = as_binary(condition, BinaryOp::And, BinaryOp::Or);
    if (!it) return constant(bool_type, 1);
    return binary((it->op == BinaryOp::And) == wanted ? BinaryOp::And : BinaryOp::Or,
                  may_be(wanted, it->left, stmt), may_be(wanted, it->right, stmt));
  }

  Block widen_stmt(const Stmt& stmt) {
    if (const auto report = as_report(stmt)) return widen_report(*report, stmt);
    if (stmt.as<IfThenElse>()) return widen_branch(stmt);
    if (stmt.as<Exit>()) return widen_exit(stmt);
    if (stmt.as<ForLoop>() || stmt.as<While>()) return widen_loop(stmt);
    const VarSet changed = changed_vars({stmt});
    for (Frame& each : known_.frames) {
      if (each.lost_continue) each.changed_after_continue.merge(VarSet(changed));
    }
    end_scope({stmt});
    const Doubt doubt = doubt_about_operands(stmt);
    if (!doubt) return {made_safe(stmt)};
    forget(changed, *doubt);
    const auto* declare = stmt.as<Declare>();
    return declare ? Block{make(Declare{declare->var}, stmt.location())} : Block{};
  }

  Block widen_report(Report report, const Stmt& stmt) {
    if (const Doubt doubt = doubt_about(report.subscript, stmt)) throw Unknowable{*doubt};
    report.is_certain = !doubt_about_path();
    if (!doubt_about(report.pointer, stmt)) return {made_safe(to_stmt(report, stmt.location()))};
    Block result;
    for (const auto& [name, parameter] : foresight_.parameters_behind(*report.pointer.as<Var>())) {
      const Report possible{report.touch, report.region, parameter, report.subscript, false};
      result.push_back(made_safe(to_stmt(possible, stmt.location())));
    }
    return result;
  }

  Block widen_branch(const Stmt& stmt) {
    const auto& branch = *stmt.as<IfThenElse>();
    const Doubt doubt = doubt_about(branch.condition, stmt);
    if (!doubt) return {map_bodies(made_safe(stmt), [&](const Block& it) { return widen(it); })};
    Block result = sure_exit(true, branch.condition, branch.then_body, stmt);
    append(result, sure_exit(false, branch.condition, branch.else_body, stmt));
    append(result, maybe(true, branch.condition, branch.then_body, stmt, *doubt));
    append(result, maybe(false, branch.condition, branch.else_body, stmt, *doubt));
    return result;
  }

  // The known part of `i >= n || a[i] == 0` is enough to leave by.
  Block sure_exit(bool wanted, const Expr& condition, const Block& body, const Stmt& stmt) {
    if (body.size() != 1 || !body[0].as<Exit>()) return {};
    const Expr is_sure = simplify(unary(UnaryOp::Not, may_be(!wanted, condition, stmt)));
    if (evaluate(is_sure) == 0) return {};
    return {make(IfThenElse{is_sure, widen_exit(body[0])}, stmt.location())};
  }

  Block maybe(bool wanted, const Expr& condition, const Block& body, const Stmt& stmt,
              const Note& why) {
    const Expr possible = may_be(wanted, condition, stmt);
    const Doubt outer = std::exchange(frame().branch, why);
    const Block widened = widen(body);
    frame().branch = outer;
    forget(changed_vars(body), why);
    return {make(IfThenElse{possible, widened}, stmt.location())};
  }

  // An exit is dropped if it would skip a point where the C may rejoin our path.
  Block widen_exit(const Stmt& stmt) {
    Frame& loop = frame();
    const ExitKind kind = stmt.as<Exit>()->kind;
    const Doubt doubt = kind == ExitKind::Return                  ? doubt_about_path()
                        : kind == ExitKind::Break && !loop.branch ? loop.lost_continue
                                                                  : loop.branch;
    if (!doubt) return {stmt};
    if (kind == ExitKind::Continue) loop.lost_continue = doubt;
    if (kind == ExitKind::Break) loop.lost_break = doubt;
    if (kind == ExitKind::Return) {
      for (Frame& each : known_.frames) each.lost_break = doubt;
    }
    return {};
  }

  Stmt widen_iteration(const Stmt& stmt) {
    const auto* loop = stmt.as<While>();
    const Doubt doubt = loop ? doubt_about(loop->condition, stmt) : std::nullopt;
    if (doubt) frame().lost_break = doubt;
    const Stmt header =
        doubt ? map_operands(stmt, [&](const Expr& it) { return may_be(true, it, stmt); })
              : made_safe(stmt);
    return map_bodies(header, [&](const Block& body) {
      Block result = widen(body);
      if (const Doubt skipped = std::exchange(frame().lost_continue, {})) {
        forget(std::exchange(frame().changed_after_continue, {}), *skipped);
      }
      end_scope(body);
      return result;
    });
  }

  Block widen_loop(const Stmt& stmt) {
    if (const Doubt bounds = doubt_about_operands(stmt); bounds && stmt.as<ForLoop>()) {
      throw Unknowable{*bounds};
    }
    end_scope({stmt});
    known_.frames.emplace_back();
    Stmt widened = stmt;
    for (size_t lost = SIZE_MAX; lost != known_.amount_lost();) {
      lost = known_.amount_lost();
      widened = widen_iteration(stmt);
    }
    const Doubt unknown_end = frame().lost_break;
    Block result = {widened};
    if (unknown_end) forget(changed_vars({stmt}), *unknown_end);
    if (stmt.as<While>() && unknown_end) {
      result = without_an_exit(stmt, widened, *unknown_end);
    } else if (stmt.as<While>() && doubt_about_path()) {
      result = with_trip_limit(widened);
    }
    known_.frames.pop_back();
    return result;
  }

  // One iteration that knows nothing of the loop's variables stands for all, if it can do without.
  Block without_an_exit(const Stmt& original, const Stmt& widened, const Note& why) {
    const Knowledge before = known_;
    try {
      const While& loop = *original.as<While>();
      return maybe(true, loop.condition, concat({loop.body, loop.next}), original, why);
    } catch (const Unknowable&) {
      known_ = before;
    }
    const While& loop = *widened.as<While>();
    if (!uses_any(loop.condition, changed_vars({widened})) && !may_leave_loop(loop.body)) {
      throw Unknowable{why};
    }
    return with_trip_limit(widened);
  }

  Block with_trip_limit(const Stmt& stmt) {
    While loop = *stmt.as<While>();
    const Var trips = names_.fresh("trips", index_type);
    const Expr too_many = less(constant(index_type, thresholds::most_speculated_trips), trips);
    loop.body.insert(loop.body.begin(), {make(Assign{trips, Expr(trips) + 1}),
                                         make(IfThenElse{too_many, {give_up(region_)}})});
    return {make(Declare{trips, constant(index_type, 0)}), make(std::move(loop), stmt.location())};
  }

  const Foresight& foresight_;
  Var region_;
  Names& names_;
  Speculation speculation_;
  Knowledge known_;
};

}  // namespace

std::variant<Block, Note> with_possible_cells(const Block& sliced, const Foresight& foresight,
                                              const Var& region, Names& names) {
  try {
    return Widener(sliced, foresight, region, names).widen(sliced);
  } catch (const Unknowable& unknowable) {
    return unknowable.value;
  }
}

}  // namespace heddle::footprint
