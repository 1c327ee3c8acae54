// Floats of 16 bits: _Float16, __bf16, and the classes of CUDA and HIP. A variable holds one as a
// float. What the classes' headers do beyond these conversions is inlined, and sees their bits.
#include <clang/AST/ExprCXX.h>

#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"

namespace heddle::frontend {

ir::Expr Translator::rounded(Type type, const ir::Expr& value) {
  const std::optional<ir::Scalar> half = half_of(type);
  return half ? from_half(to_half(*half, value)) : value;
}

ir::Expr Translator::new_half(const clang::CXXConstructExpr& construction) {
  const Type type = construction.getType();
  const clang::CXXConstructorDecl& constructor = *construction.getConstructor();
  if (construction.getNumArgs() == 1 &&
      (constructor.isTrivial() ||
       constructor.getParamDecl(0)->getType()->isSpecificBuiltinType(clang::BuiltinType::Float)))
    return rounded(type, value(construction.getArg(0)));
  if (constructor.isTrivial()) return ir::constant({ir::Scalar::F32}, 0);
  const Place half = new_scalar("value", type, {}, construction.getExprLoc());
  construct(half, construction);
  return read(half);
}

// The conversions that a device has an instruction for.
std::optional<ir::Expr> Translator::half_conversion(const clang::CallExpr& call) {
  const clang::FunctionDecl& callee = *call.getDirectCallee();
  const auto* member_call = dyn_cast<clang::CXXMemberCallExpr>(&call);
  if (member_call != nullptr && isa<clang::CXXConversionDecl>(callee) &&
      call.getType()->isSpecificBuiltinType(clang::BuiltinType::Float) &&
      half_of(member_call->getObjectType())) {
    return read(pointee(object_address(member_call->getImplicitObjectArgument()),
                        member_call->getObjectType(), call.getExprLoc()));
  }
  if (callee.getIdentifier() == nullptr || call.getNumArgs() != 1 ||
      (!half_of(call.getType()) && !half_of(call.getArg(0)->getType())) ||
      !llvm::is_contained({"__half2float", "__float2half", "__float2half_rn", "__bfloat162float",
                           "__float2bfloat16", "__float2bfloat16_rn"},
                          callee.getName()))
    return std::nullopt;
  return rounded(call.getType(), value(call.getArg(0)));
}

}  // namespace heddle::frontend
