#include "generator/footprint/split_reports.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/footprint/reports.h"
#include "generator/footprint/slice.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle::footprint {
namespace {

using namespace ir;

int reports_in(const Block& block) {
  return count_stmts(block, [](const Stmt& it) { return as_report(it).has_value(); });
}

// A loop that uses its counter only in remainders of one divisor repeats after so many trips.
std::optional<Stmt> one_period_of(ForLoop loop, const Ranges& ranges) {
  std::vector<Expr> divisors;
  const VarSet changed = changed_vars({make(loop)});
  const Block rest = rewrite_exprs(loop.body, [&](const Expr& node) {
    const auto* it = as_binary(node, BinaryOp::Mod);
    if (!it || !node.type().is_signed() || uses_any(it->right, changed) ||
        contains_expr<Load>(it->right) || contains_expr<Call>(it->right) ||
        ranges.of(it->left).low < 0 || !Polynomial(it->left).slope(loop.counter))
      return node;
    append_once(divisors, it->right);
    return Expr(Var{"remainder", node.type()});
  });
  if (divisors.size() != 1 || used_vars(rest).contains(loop.counter.name)) return {};
  const Expr divisor = without_traps(cast(loop.counter.type, divisors.front()));
  const Expr period =
      maximum(maximum(divisor, unary(UnaryOp::Negate, divisor)), constant(divisor.type(), 1));
  loop.end = loop.begin + minimum(loop.end - loop.begin, period);
  return make(std::move(loop));
}

class Splitter {
 public:
  explicit Splitter(Workshop& workshop) : workshop_(workshop) {}

  Block quick(const Block& block) {
    Block result;
    for (const Stmt& stmt : block) {
      std::vector<Block> parts;
      add_parts(stmt, stmt, parts);
      // The runtime must know of the writes that could make a peeked value stale.
      std::ranges::stable_partition(parts, [](const Block& it) { return !peeks(it); });
      for (const Block& part : parts)
        append(result, parts.size() > 1 ? workshop_.shortener.renewed(part) : part);
    }
    return result;
  }

  bool are_exact = true;

 private:
  static bool peeks(const Block& code) {
    return any_expr(code, [](const Expr& it) {
      return as_memory_load(it) || as_call(it, Intrinsic::LeastCell);
    });
  }

  void add_parts(const Stmt& stmt, const Stmt& whole, std::vector<Block>& parts) {
    const auto* loop = stmt.as<ForLoop>();
    if (!loop || !stands_alone(*loop)) return parts.push_back(from_inside(stmt));
    if (auto code = workshop_.shortener.closed({stmt})) return parts.push_back(std::move(*code));
    const int reports = reports_in({stmt});
    if (reports <= 1) return parts.push_back(of_one_report(stmt, whole));
    for (const bool is_early : {true, false}) {
      int seen = 0;
      const Block half = slice(rewrite_stmts({stmt}, [&](const Stmt& it) {
        return !as_report(it) || (seen++ < reports / 2) == is_early ? Block{it} : Block{};
      }));
      // Its loop may have gone, and left statements that share variables.
      for (const Block& it : independent_parts(half))
        it.size() == 1 ? add_parts(it.front(), whole, parts) : parts.push_back(quick(it));
    }
  }

  Block of_one_report(const Stmt& loop, const Stmt& whole) {
    auto shortcut = with_rows_joined(loop, workshop_);
    if (shortcut) {
      shortcut->code = quick(shortcut->code);
    } else {
      shortcut = over_index_ranges(loop, whole, workshop_);
    }
    if (!shortcut) {
      return from_inside(
          one_period_of(*loop.as<ForLoop>(), workshop_.shortener.ranges()).value_or(loop));
    }
    are_exact &= shortcut->is_exact;
    return {make(IfThenElse{shortcut->condition, shortcut->code, from_inside(loop)})};
  }

  Block from_inside(const Stmt& stmt) {
    const Stmt outer = map_bodies(stmt, [&](const Block& body) { return quick(body); });
    return workshop_.shortener.shortened(outer, Cost::ByRuns).value_or(Block{outer});
  }

  Workshop& workshop_;
};

}  // namespace

QuickReports quick_reports(const Block& sliced, Workshop& workshop) {
  Splitter splitter(workshop);
  Block code = splitter.quick(sliced);
  return {std::move(code), splitter.are_exact};
}

}  // namespace heddle::footprint
