#include "generator/parallelize/nests/rounded_steps.h"

#include <array>

#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

Expr rounded_alone(const Expr& expr) {
  if (!expr.type().is_float()) return expr;
  if (const Call* it = as_call(expr, Intrinsic::Sqrt))
    return call(expr.type(), Intrinsic::SqrtRn, it->arguments);
  const auto* it = expr.as<Binary>();
  if (!it) return expr;
  // In the order of BinaryOp.
  constexpr std::array rounded = {Intrinsic::AddRn, Intrinsic::SubRn, Intrinsic::MulRn,
                                  Intrinsic::DivRn};
  return call(expr.type(), rounded.at(static_cast<size_t>(it->op)), {it->left, it->right});
}

}  // namespace

Block with_rounded_steps(const Block& code) { return rewrite_exprs(code, rounded_alone); }

}  // namespace heddle
