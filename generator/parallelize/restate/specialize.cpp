#include "generator/parallelize/restate/specialize.h"

#include <algorithm>

#include "generator/analysis/integers/domain.h"
#include "generator/normalize/invariance.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

std::vector<Expr> stored_subscripts(const Block& region) {
  std::vector<Expr> subscripts;
  for (const Store& it : stmts_in<Store>(region)) {
    if (it.array.type.is_pointer()) subscripts.push_back(it.subscripts.front());
  }
  return subscripts;
}

bool stores_two_ways(const IfThenElse& branch) {
  return contains_stmt<Store>(branch.then_body, [&](const Store& one) {
    const auto is_alike = [&](const Store& it) {
      return it.array == one.array && it.subscripts == one.subscripts;
    };
    return one.array.type.is_pointer() &&
           stored_arrays(branch.else_body).contains(one.array.name) &&
           !contains_stmt<Store>(branch.else_body, is_alike);
  });
}

// The tests of choices between two ways to store to one array.
std::vector<Expr> layout_tests(const Block& region) {
  std::vector<Expr> tests;
  const VarSet placing = used_vars(all_of(
      mapped(stored_subscripts(region), [](const Expr& it) { return cast(bool_type, it); })));
  for (const IfThenElse& it : stmts_in<IfThenElse>(region)) {
    if (stores_two_ways(it) ||
        intersect(from_outside(assigned_vars({make(it)}), {make(it)}), placing))
      tests.push_back(it.condition);
  }
  for (const Expr& subscript : stored_subscripts(region))
    append(tests, mapped(exprs_in<Select>(subscript), &Select::condition));
  return tests;
}

}  // namespace

std::optional<Restatement> unswitch(const Block& region, ScheduleContext& context) {
  if (!as_lone_loop(region)) return {};
  const Domain launcher(region);
  for (const Expr& test : layout_tests(region)) {
    if (!launcher.is_parameter(test) || !is_speculable(test)) continue;
    const auto decided = [&](bool holds) {
      const auto decide = [&](const Expr& it) {
        return it == test ? constant(bool_type, holds ? 1 : 0) : it;
      };
      return normalized(simplify(rewrite_exprs(region, decide)), context);
    };
    const Block if_true = decided(true);
    return Restatement{{make(IfThenElse{test, if_true, decided(false)}, region.front().location())},
                       "the launcher makes the choice of layout"};
  }
  return {};
}

std::optional<Restatement> assume_trips(const Block& region, ScheduleContext& context) {
  if (!as_lone_loop(region)) return {};
  Restatement result{.remark = "no inner loop is taken to end before it begins"};
  const Domain launcher(region);
  std::vector<Expr> clamps;
  for (const Expr& subscript : stored_subscripts(region)) {
    visit_exprs(subscript, [&](const Expr& node) {
      const auto* it = as_binary(node, BinaryOp::Max);
      if (!it || !launcher.is_parameter(node) || !is_speculable(node)) return;
      append_once(clamps, node);
      result.scratch.require(binary(BinaryOp::GreaterEqual, it->left, it->right));
    });
  }
  if (clamps.empty()) return {};
  result.code = normalized(
      rewrite_exprs(region,
                    [&](const Expr& it) {
                      return std::ranges::count(clamps, it) > 0 ? it.as<Binary>()->left : it;
                    }),
      context);
  return result;
}

}  // namespace heddle
