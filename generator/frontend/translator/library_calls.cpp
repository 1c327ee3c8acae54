// The functions of the C and C++ libraries that are spelled out.
#include <fmt/core.h>

#include <limits>

#include "generator/frontend/semantics/bit_library.h"
#include "generator/frontend/semantics/math_library.h"
#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"
#include "ir/intrinsics.h"

namespace heddle::frontend {

// Gives nothing for a function that has no meaning of its own here, and may yet be inlined.
std::optional<ir::Expr> Translator::library_call(const clang::CallExpr& call, llvm::StringRef name,
                                                 const Wanted& wanted) {
  const Where where = call.getExprLoc();
  const unsigned count = call.getNumArgs();
  const auto arguments = [&] { return values_in_order({call.getArgs(), count}); };
  if (llvm::is_contained({"inf", "inff", "huge_val", "huge_valf"}, name)) return folded(call);
  if ((name == "nan" || name == "nanf") && count == 1) {
    const auto* payload = dyn_cast<clang::StringLiteral>(call.getArg(0)->IgnoreParenImpCasts());
    if (payload != nullptr && payload->getLength() == 0) {
      return ir::float_constant(type_of(call.getType(), where),
                                std::numeric_limits<double>::quiet_NaN());
    }
  }
  if (name == "expect" || name == "assume_aligned") return arguments()[0];
  if (name == "unreachable" || name == "assume") return ir::Expr();
  if (llvm::is_contained({"malloc", "calloc", "aligned_alloc", "alloca"}, name))
    return allocation(call, name);
  if (name == "free" && count == 1) {
    release(call.getArg(0));
    return ir::Expr();
  }
  // A drop-in call leaves these to the host, where they bear on later code.
  const bool sets_threads =
      flow_ == nullptr && name.starts_with("omp_set_") && !name.ends_with("lock");
  if (sets_threads) skipped_call_ = where;
  if (name == "prefetch" || sets_threads) {
    for (const clang::Expr* it : call.arguments()) {
      if (it->HasSideEffects(context_)) discard(it);
    }
    return ir::Expr();
  }
  if (name == "complex" ||
      (is_complex_function(name) && count > 0 && call.getArg(0)->getType()->isAnyComplexType() &&
       !call.getDirectCallee()->isInStdNamespace()))
    return complex_function(call, name, wanted);
  if (name == "memset" && count == 3) return set_bytes(call);
  if ((name == "memcpy" || name == "memmove") && count == 3) {
    return copy_bytes(call, name == "memmove");
  }
  if (is_bit_function(name) && count == 1 && !call.getDirectCallee()->isInStdNamespace()) {
    return convert(type_of(call.getType(), where), bit_call(name, named_if_large(arguments()[0])));
  }
  if (has_two_results(name) && count >= 2 && has_plain_bits(call.getArg(0)->getType()))
    return split_float(call, name);
  if (call.getDirectCallee()->isInStdNamespace()) {
    if (llvm::is_contained({"move", "forward", "as_const"}, name) && count == 1) {
      return wanted.address ? address_of(place(call.getArg(0))) : value(call.getArg(0));
    }
    if (name == "copy" && count == 3 && llvm::all_of(call.arguments(), [](const clang::Expr* it) {
          return plain(it->getType())->isPointerType() &&
                 plain(it->getType())->getPointeeType()->isRealType();
        })) {
      return copy_range(call);
    }
    if (llvm::is_contained({"min", "max", "clamp"}, name) && count == (name == "clamp" ? 3 : 2) &&
        call.isGLValue() && call.getType()->isRealType() && !wanted.address) {
      return selection(call, name);
    }
  }
  if (is_math_function(name) && call.getType()->isRealType() &&
      llvm::none_of(call.arguments(),
                    [](const clang::Expr* it) { return is_struct(it->getType()); })) {
    if (const auto result = math_call(name, arguments())) {
      return convert(type_of(call.getType(), where), rounded(call.getType(), *result));
    }
    refuse("host-only-code", where, fmt::format("'{}' can run only on the host", name.str()),
           ways_out());
  }
  return std::nullopt;
}

ir::Expr Translator::selection(const clang::CallExpr& call, llvm::StringRef name) {
  std::vector<ir::Expr> unsaved;
  const std::vector<ir::Expr> it = in_order(call.getNumArgs(), [&](size_t i) {
    return unsaved.emplace_back(rounded(call.getType(), value(call.getArg(i))));
  });
  for (unsigned i = 0; i < call.getNumArgs(); ++i) {
    if (it[i] == unsaved[i] || unwrapped(call.getArg(i))->isPRValue()) continue;
    refuse("unsupported-construct", call.getExprLoc(),
           "one argument of this call may change another", "compute the arguments first");
  }
  const auto least = [](const ir::Expr& a, const ir::Expr& b) {
    return ir::select(arithmetic(BinaryOp::Less, b, a), b, a);
  };
  if (name == "min") return least(it[0], it[1]);
  const ir::Expr most = ir::select(arithmetic(BinaryOp::Less, it[0], it[1]), it[1], it[0]);
  return name == "max" ? most : least(most, it[2]);
}

// A function of libm that answers through a pointer.
ir::Expr Translator::split_float(const clang::CallExpr& call, llvm::StringRef name) {
  const Where where = call.getExprLoc();
  const std::vector<ir::Expr> it = values_in_order({call.getArgs(), call.getNumArgs()});
  const ir::Type type = it[0].type().is_float() ? it[0].type() : ir::Type{ir::Scalar::F64};
  const ir::Expr number = builder_.snapshot(convert(type, it[0]), "number");
  std::vector<Place> results;
  for (unsigned at = 1; at < call.getNumArgs(); ++at)
    results.push_back(
        pinned(pointee(it[at], call.getArg(at)->getType()->getPointeeType(), where), "result"));
  const auto of = [&](ir::Intrinsic function) { return ir::call(type, function, {number}); };
  if (name.starts_with("sincos")) {
    write(results.front(), of(ir::Intrinsic::Sin));
    write(results.back(), of(ir::Intrinsic::Cos));
    return {};
  }
  if (name.starts_with("frexp")) {
    write(results.front(), ir::call(ir::int_type, ir::Intrinsic::ExponentOf, {number}));
    return of(ir::Intrinsic::FractionOf);
  }
  const ir::Expr whole = of(ir::Intrinsic::Trunc);
  write(results.front(), whole);
  // An infinity less itself would be a NaN.
  const ir::Expr rest = ir::select(ir::binary(BinaryOp::Equal, whole, number),
                                   ir::constant(type, 0), ir::binary(BinaryOp::Sub, number, whole));
  return ir::call(type, ir::Intrinsic::Copysign, {rest, number});
}

// The library would call memmove, but std::copy is defined only where going forward is right.
ir::Expr Translator::copy_range(const clang::CallExpr& call) {
  const Where where = call.getExprLoc();
  copies_ranges_ = true;
  const Type from = plain(call.getArg(0)->getType());
  const Type to = plain(call.getArg(2)->getType());
  const std::vector<ir::Expr> it = values_in_order({call.getArgs(), call.getNumArgs()});
  const ir::Expr count =
      builder_.snapshot(relate_pointers(BinaryOp::Sub, it[1], it[0], from, where), "count");
  const Place source = pinned(pointee(it[0], from->getPointeeType(), where), "source");
  const Place target = pinned(pointee(it[2], to->getPointeeType(), where), "target");
  counted_loop(count, [&](const ir::Expr& index) { copy(nth(target, index), nth(source, index)); });
  return address_of(nth(target, count));
}

}  // namespace heddle::frontend
