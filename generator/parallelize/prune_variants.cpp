#include "generator/parallelize/prune_variants.h"

#include <optional>
#include <utility>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/integers/ranges.h"
#include "generator/target/card.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

constexpr Wide unbounded = Wide{1} << 100;

// The values of left - right with which a comparison holds, or fails, if they are one run.
std::optional<Range> differences(BinaryOp op, bool holds) {
  if (!is_comparison(op)) return {};
  switch (holds ? op : opposite(op)) {
    case BinaryOp::Less: return Range{-unbounded, -1};
    case BinaryOp::LessEqual: return Range{-unbounded, 0};
    case BinaryOp::Greater: return Range{1, unbounded};
    case BinaryOp::GreaterEqual: return Range{0, unbounded};
    case BinaryOp::Equal: return Range{0, 0};
    default: return {};
  }
}

// A count of tiles, as the arithmetic that it stands for.
Expr spelled_out(const Expr& expr) {
  const auto* it = expr.as<Call>();
  if (!it || it->arguments.size() != 2 || expr != tiles_in(it->arguments[0], it->arguments[1]))
    return expr;
  const Expr tile = cast(index_type, it->arguments[1]);
  return (cast(index_type, it->arguments[0]) + tile - 1) / tile;
}

class Pruner {
 public:
  Pruner(const Block& launcher, const Target& target)
      : assigned_(assigned_vars(launcher)), target_(target) {}

  Block pruned(const Block& block, Ranges known) const {
    Block code;
    for (auto stmt = block.begin(); stmt != block.end(); ++stmt) {
      if (stmt->as<IfThenElse>()) {
        append(code, pruned_branch(*stmt, known, declared_vars({stmt + 1, block.end()})));
        continue;
      }
      const auto* it = stmt->as<Declare>();
      if (it && it->value && is_fixed(it->var)) known.assume(it->var, range(it->value, known));
      const auto inside = [&](const Block& body) { return pruned(body, known); };
      code.push_back(stmt->as<Kernel>() ? *stmt : map_bodies(*stmt, inside));
    }
    return code;
  }

 private:
  Block pruned_branch(const Stmt& stmt, const Ranges& known, const VarSet& declared_later) const {
    IfThenElse it = *stmt.as<IfThenElse>();
    it.condition = simplify(rewrite_exprs(
        it.condition, [&](const Expr& part) { return decided(part, known, it.role); }));
    if (const auto holds = evaluate(it.condition)) {
      Block taken = pruned(*holds != 0 ? it.then_body : it.else_body, known);
      if (!intersect(declared_vars(taken), declared_later)) return taken;
      return {make(IfThenElse{constant(bool_type, 1), std::move(taken)})};
    }
    it.then_body = pruned(it.then_body, given(it.condition, true, known));
    it.else_body = pruned(it.else_body, given(it.condition, false, known));
    return {make(std::move(it), stmt.location())};
  }

  Expr decided(const Expr& expr, const Ranges& known, BranchRole role) const {
    const Expr test = role == BranchRole::Variant ? on_card_of(target_, expr) : expr;
    const auto* it = test.as<Binary>();
    if (!it || !is_comparison(it->op) || !it->left.type().is_integer()) return expr;
    for (const bool holds : {true, false}) {
      const auto allowed = differences(it->op, holds);
      if (allowed && allowed->contains(range(it->left, known) - range(it->right, known)))
        return constant(bool_type, holds ? 1 : 0);
    }
    return expr;
  }

  Ranges given(const Expr& condition, bool holds, Ranges known) const {
    const auto* it = condition.as<Binary>();
    if (!it) return known;
    if (it->op == (holds ? BinaryOp::And : BinaryOp::Or))
      return given(it->right, holds, given(it->left, holds, std::move(known)));
    const auto* widened = it->left.as<Cast>();
    const bool is_exact = widened && holds_all_values(it->left.type(), widened->operand.type());
    const auto* var = (is_exact ? widened->operand : it->left).as<Var>();
    const auto allowed = differences(it->op, holds);
    if (var && allowed && is_fixed(*var))
      known.assume(*var, (known.of(it->right) + *allowed).clamped_to(known.of(*var)));
    return known;
  }

  static Range range(const Expr& value, const Ranges& known) {
    return known.of(rewrite_exprs(value, spelled_out));
  }

  bool is_fixed(const Var& var) const {
    return var.type.is_integer() && !assigned_.contains(var.name);
  }

  const VarSet assigned_;
  const Target& target_;
};

}  // namespace

Program prune_variants(Program program, const PassContext& context) {
  if (program.host.expected.empty()) return program;
  program.host.body = Pruner(program.host.body, context.target).pruned(program.host.body, {});
  return program;
}

}  // namespace heddle
