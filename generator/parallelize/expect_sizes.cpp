#include "generator/parallelize/expect_sizes.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// The variables whose values are worked out from `sources`, and those.
VarSet derived_from(VarSet sources, const Block& launcher) {
  visit_stmts(launcher, [&](const Stmt& stmt) {
    const Block head = {without_bodies(stmt)};
    if (!intersect(used_vars(head), sources)) return;
    sources.merge(declared_vars(head));
    sources.merge(assigned_vars(head));
  });
  return sources;
}

// The integers that the equalities fix, directly or through declarations.
Substitution numbers_under(const std::vector<Expr>& conditions, const Block& launcher) {
  Substitution numbers;
  for (const Expr& condition : conditions) {
    const Binary& it = *condition.as<Binary>();
    const Var var = used_vars(it.left).begin()->second;
    if (it.op == BinaryOp::Equal) numbers[var.name] = constant(var.type, *constant_value(it.right));
  }
  // Sibling scopes may give one name different values.
  VarSet unsure = assigned_vars(launcher);
  std::map<std::string, Expr> values;
  visit_stmts(launcher, [&](const Stmt& stmt) {
    const auto* it = stmt.as<Declare>();
    if (!it || !it->value || values.try_emplace(it->var.name, it->value).first->second != it->value)
      unsure.merge(declared_vars({without_bodies(stmt)}));
  });
  visit_stmts(launcher, [&](const Stmt& stmt) {
    const auto* it = stmt.as<Declare>();
    if (!it || unsure.contains(it->var.name) || !it->var.type.is_integer()) return;
    const Expr value = simplify(substitute(it->value, numbers));
    if (value.as<IntConst>() && !it->value.as<IntConst>()) numbers[it->var.name] = value;
  });
  return numbers;
}

bool uses_numbers(const Block& block, const Substitution& numbers) {
  const VarSet used = used_vars(block);
  return std::ranges::any_of(numbers, [&](const auto& it) { return used.contains(it.first); });
}

}  // namespace

Program expect_sizes_with(Program program, const PassContext& context,
                          const std::function<Block(KernelSite&)>& plan_plainly) {
  const Block launcher = program.host.body;
  std::vector<std::pair<Expr, VarSet>> reaches;
  for (const Expr& it : program.host.expected) {
    if (uses_any(it, assigned_vars(launcher))) continue;
    reaches.emplace_back(it, derived_from(used_vars(it), launcher));
  }
  if (reaches.empty()) return program;
  return rewrite_kernels(std::move(program), context, [&](KernelSite& site) {
    const Kernel& kernel = site.kernel;
    if (kernel.is_last_resort || kernel.grid || site.nest.loops.empty()) return site.unchanged();
    std::vector<Expr> conditions;
    for (const auto& [condition, reached] : reaches) {
      if (intersect(free_vars(kernel.body), reached)) conditions.push_back(condition);
    }
    const Substitution numbers = numbers_under(conditions, launcher);
    const bool is_plain = plan_plainly && !contains_stmt<Reduce>(kernel.body);
    if (conditions.empty() || (!is_plain && !uses_numbers(site.nest.body, numbers)))
      return site.unchanged();

    KernelSite general = site;
    general.kernel.label = site.label_for("general");
    site.remark("it has a version for the expected sizes");
    Block expected = simplify({site.with_body(substitute(kernel.body, numbers))});
    return either(all_of(conditions), std::move(expected),
                  is_plain ? plan_plainly(general) : general.unchanged());
  });
}

}  // namespace heddle
