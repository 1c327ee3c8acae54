#include "generator/gpu/finish/prepare_divisors.h"

#include <algorithm>
#include <utility>

#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

const Type divisor_type = record_named("heddle::Divisor");

// The one variable of a divisor such as `n` or `n - 2`, which the launcher can work out even where
// no thread would. Null for any other.
const Var* variable_of(const Expr& divisor) {
  if (const auto* it = divisor.as<Cast>(); it && it->operand.type().is_integer())
    return variable_of(it->operand);
  const auto* sum = as_binary(divisor, BinaryOp::Add, BinaryOp::Sub);
  if (sum && divisor.type() == index_type && sum->left.as<Cast>() && sum->right.as<IntConst>())
    return variable_of(sum->left);
  return divisor.as<Var>();
}

// Other kernels divide once for a whole tile, row or column. Down a column, the helpers also cost
// nvcc three of its eight loads in flight.
bool divides_often(const Kernel& kernel) {
  const auto is_column = [](const ForLoop& it) {
    return it.binding == Binding::Unrolled && !evaluate(it.end);
  };
  return !kernel.is_last_resort &&
         std::ranges::none_of(stmts_in<ForLoop>(kernel.body), is_column) &&
         (kernel.root == RootOperation::Elements || kernel.root == RootOperation::Vectors ||
          kernel.root == RootOperation::Stencil);
}

Block prepare_in_kernel(KernelSite& site) {
  if (!divides_often(site.kernel)) return site.unchanged();
  const VarSet own = computed_vars(site.kernel.body);
  Block launcher;
  const auto prepared = [&](const Expr& divisor, const Var& origin) {
    const Expr value = call(divisor_type, Intrinsic::DivisorOf, {divisor});
    for (const Stmt& known : launcher) {
      if (known.as<Declare>()->value == value) return known.as<Declare>()->var;
    }
    Var var = site.names.fresh("by_" + stem_of(origin.name), divisor_type);
    launcher.push_back(make(Declare{var, value}));
    return var;
  };
  const Block body = rewrite_exprs(site.kernel.body, [&](const Expr& expr) {
    const auto* it = as_binary(expr, BinaryOp::Div, BinaryOp::Mod);
    const Var* origin = it && expr.type().is_integer() ? variable_of(it->right) : nullptr;
    if (!origin || own.contains(origin->name) || !uses_any(it->left, own)) return expr;
    return call(expr.type(), it->op == BinaryOp::Div ? Intrinsic::Divided : Intrinsic::Modulo,
                {it->left, prepared(it->right, *origin)});
  });
  launcher.push_back(site.with_body(body));
  return launcher;
}

}  // namespace

Program prepare_divisors(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, prepare_in_kernel);
}

}  // namespace heddle
