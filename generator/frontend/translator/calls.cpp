// Calls: what each one reaches, and the inlining of functions that have a body.
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "generator/frontend/imported.h"
#include "generator/frontend/semantics/forward_jumps.h"
#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/constant_evaluation.h"
#include "generator/frontend/translator/translator.h"

namespace heddle::frontend {
namespace {

// Whether the C or C++ library, or the compiler, provides the function.
bool is_standard(const clang::FunctionDecl& function) {
  const clang::FunctionDecl* definition = function.getDefinition();
  if (definition != nullptr && !is_in_system_header(*definition)) return false;
  return function.getIdentifier() != nullptr &&
         (function.getBuiltinID() != 0 || (is_in_system_header(*function.getFirstDecl()) &&
                                           (function.isExternC() || function.isInStdNamespace())));
}

bool holds_return(const clang::Stmt* stmt) {
  return stmt != nullptr && !isa<clang::LambdaExpr>(stmt) &&
         (isa<clang::ReturnStmt>(stmt) || llvm::any_of(stmt->children(), holds_return));
}

// Whether an lvalue may be one of several numbers, as that of std::min(a, b) is.
bool is_choice(const clang::Expr& expr) {
  if (!expr.getType()->isRealType()) return false;
  const auto* call = dyn_cast<clang::CallExpr>(expr.IgnoreParenImpCasts());
  if (call == nullptr) return isa<clang::ConditionalOperator>(expr.IgnoreParenImpCasts());
  return call->getNumArgs() > 1 && call->getType().isConstQualified() &&
         !isa<clang::CXXMemberCallExpr, clang::CXXOperatorCallExpr>(call);
}

}  // namespace

// Gives nothing for a void function, or for one that builds a struct.
ir::Expr Translator::call(const clang::CallExpr& call, const Wanted& wanted) {
  const Where where = call.getExprLoc();
  const clang::FunctionDecl* callee = call.getDirectCallee();
  const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(callee);
  if (callee == nullptr || (method != nullptr && method->isVirtual())) {
    refuse("unknown-call", where,
           "a call through a pointer, or a virtual one, may reach any host function",
           "call a function that this file defines");
  }
  const llvm::SaveAndRestore mode(is_constant_evaluated_,
                                  is_constant_evaluated_ || callee->isImmediateFunction());
  if (const std::optional<bool> answer = answer_of_compiler(call, is_constant_evaluated_, context_))
    return ir::constant(type_of(call.getType(), where), *answer ? 1 : 0);
  // Clang would give one answer throughout, where a call at run time may need both.
  if (callee->isConstexpr() && call.isPRValue() && call.getType()->isRealType() &&
      call.isCXX11ConstantExpr(context_) &&
      (is_constant_evaluated_ || !asks_compiler(call, context_))) {
    clang::Expr::EvalResult result;
    if (call.EvaluateAsRValue(result, context_, is_constant_evaluated_))
      return folded(result.Val, call.getType(), where);
  }
  if (const std::optional<ir::Expr> number = half_conversion(call)) return *number;
  Expressions arguments(call.getArgs(), call.getNumArgs());
  const clang::Expr* object = nullptr;
  if (const auto* op = dyn_cast<clang::CXXOperatorCallExpr>(&call)) {
    const auto is_iterator = [](const clang::Expr* it) {
      return library_kind(it->getType()) == Library::Iterator;
    };
    if (is_in_system_header(*callee) &&
        (method != nullptr ? is_iterator(arguments[0]) : llvm::any_of(arguments, is_iterator))) {
      return iterator_operation(call, op->getOperator(), wanted);
    }
    if (method != nullptr) object = std::exchange(arguments, arguments.drop_front())[0];
  } else if (const auto* member_call = dyn_cast<clang::CXXMemberCallExpr>(&call)) {
    object = member_call->getImplicitObjectArgument();
  } else if (call.getCallee()->HasSideEffects(context_)) {
    refuse_expression(call);
  }
  if (object != nullptr) {
    if (!method->isImplicitObjectMemberFunction()) refuse_expression(call);
    if (method->isTrivial() && arguments.size() == 1 && !object->getType()->isPointerType()) {
      return address_of(assign_struct(object, arguments[0]));
    }
    if (library_kind(method->getFunctionObjectParameterType()) != Library::None) {
      return container_call(*method, object, arguments, wanted, where);
    }
  } else if (is_standard(*callee)) {
    llvm::StringRef name = callee->getName();
    name.consume_front("__builtin_");
    if (const auto result = library_call(call, name, wanted)) return *result;
  }
  return inline_call(call, *callee, object, arguments, wanted);
}

ir::Expr Translator::deliver(const Place& referent, const Wanted& wanted) {
  return wanted.address ? address_of(referent) : read(referent);
}

ir::Expr Translator::object_address(const clang::Expr* object) {
  return object->getType()->isPointerType() ? value(object) : address_of(place(object));
}

const clang::FunctionDecl& Translator::inlinable(const clang::FunctionDecl& callee,
                                                 size_t arguments, Where where) {
  const std::string name = callee.getNameAsString();
  const clang::FunctionDecl* definition = nullptr;
  if (!callee.hasBody(definition) || definition->isWeak() || definition->getBody() == nullptr) {
    refuse("unknown-call", where, fmt::format("the body of '{}' is not known in this file", name),
           fmt::format("{}; or {}", why_no_body(callee), ways_out()));
  }
  if (llvm::is_contained(open_functions_, definition)) {
    refuse("unknown-call", where, fmt::format("the call to '{}' is recursive", name),
           "rewrite it as a loop");
  }
  if (definition->isVariadic() || arguments != definition->getNumParams()) {
    refuse("unknown-call", where,
           fmt::format("'{}' must take exactly the arguments that it is given", name));
  }
  tally_.calls = one_more(tally_.calls, limits::calls, where);
  return *definition;
}

ir::Expr Translator::inline_call(const clang::Expr& call, const clang::FunctionDecl& callee,
                                 const clang::Expr* object, Expressions arguments,
                                 const Wanted& wanted) {
  const Where where = call.getExprLoc();
  const size_t depth = open_calls_.size();
  try {
    return inline_plainly(call, callee, object, arguments, wanted);
  } catch (const Refusal& refusal) {
    // Only a fault in the user's own code is worth pointing at.
    const ir::SourceLocation& at = refusal.diagnostic.location;
    const bool is_library = is_standard(callee) || is_in_system_header(callee);
    if (!is_library || refusal.diagnostic.code == needs_team ||
        (callee.hasBody() && at.file == locate_(where).file))
      throw;
    open_calls_.resize(depth);
    const std::string name = callee.getNameAsString();
    const Diagnostic& cause = refusal.diagnostic;
    if (!callee.hasBody() || cause.code == "host-only-code" || cause.code == "unknown-call")
      refuse("host-only-code", where, fmt::format("'{}' can run only on the host", name),
             ways_out());
    if (context_.getSourceManager().isInSystemHeader(where)) throw;
    refuse(cause.code, where, fmt::format("in the library's '{}', {}", name, cause.message));
  }
}

ir::Expr Translator::inline_plainly(const clang::Expr& call, const clang::FunctionDecl& declared,
                                    const clang::Expr* object, Expressions arguments,
                                    const Wanted& wanted) {
  const Where where = call.getExprLoc();
  const clang::FunctionDecl& callee = inlinable(declared, arguments.size(), where);
  const auto is_copied_choice = [&](size_t i) {
    const Type type = callee.getParamDecl(i)->getType();
    return type->isReferenceType() && plain(type).isConstQualified() && !wanted.address &&
           unwrapped(arguments[i])->isGLValue() && is_choice(*arguments[i]);
  };
  const auto is_by_address = [&](size_t i) {
    const Type type = callee.getParamDecl(i)->getType();
    return is_struct(type) || plain(type)->isArrayType() ||
           (type->isReferenceType() && unwrapped(arguments[i])->isGLValue() &&
            !is_copied_choice(i));
  };
  // The object comes first, except in an assignment.
  const auto* op = dyn_cast<clang::CXXOperatorCallExpr>(&call);
  const bool is_reversed = op != nullptr && op->isAssignmentOp();
  std::vector<ir::Expr> values = in_order(arguments.size() + 1, [&](size_t i) {
    if (is_reversed) i = arguments.size() - i;
    if (i == 0) return object != nullptr ? object_address(object) : ir::constant(ir::int_type, 0);
    return is_by_address(i - 1) ? address_of(place(arguments[i - 1])) : value(arguments[i - 1]);
  });
  if (is_reversed) std::ranges::reverse(values);

  const Level level = deeper(tally_.call_depth, limits::call_depth, where);
  const Scope scope = scope_;
  open_functions_.push_back(&callee);
  open_calls_.push_back(
      {locate_(where), fmt::format("in this call to '{}'", callee.getNameAsString())});
  ir::Expr result;
  const ir::Block body = builder_.nested([&] {
    if (object != nullptr) scope_.self = builder_.snapshot(values[0], "self");
    for (unsigned i = 0; i < callee.getNumParams(); ++i) {
      const clang::ParmVarDecl& parameter = *callee.getParamDecl(i);
      if (is_by_address(i)) {
        scope_.variables[&parameter] =
            pinned(pointee(values[i + 1], parameter.getType().getNonReferenceType(), where),
                   name_of(parameter));
      } else {
        define(parameter, values[i + 1]);
      }
    }
    result = inline_body(callee, wanted, where);
  });
  open_calls_.pop_back();
  open_functions_.pop_back();
  scope_ = scope;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!is_copied_choice(i) || !may_change(body, values[i + 1])) continue;
    refuse("pointer-use", where, "this call may change what one of its references was chosen from",
           "copy the argument to a variable first");
  }
  if (const auto short_form = result ? as_expression(body, result) : std::nullopt) {
    builder_.add_all(short_form->checks);
    return short_form->value;
  }
  builder_.add_all(body);
  return result;
}

// The constructor of a base gets the arguments of the one that inherits it.
void Translator::inherit_constructor(const Place& base,
                                     const clang::CXXInheritedCtorInitExpr& expr) {
  const clang::FunctionDecl& heir = *open_functions_.back();
  const clang::FunctionDecl& callee =
      inlinable(*expr.getConstructor(), heir.getNumParams(), expr.getExprLoc());
  const llvm::SaveAndRestore scope(scope_);
  for (const auto& [own, given] : llvm::zip(callee.parameters(), heir.parameters()))
    scope_.variables[own] = scope_.variables.at(given);
  open_functions_.push_back(&callee);
  inline_body(callee, {.object = base}, expr.getExprLoc());
  open_functions_.pop_back();
}

ir::Expr Translator::inline_body(const clang::FunctionDecl& callee, const Wanted& wanted,
                                 Where where) {
  const Jumps jumps = std::exchange(jumps_, {});
  directives_.read(callee);
  fix_parameter_extents(callee);
  const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&callee);
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&callee);
  if (constructor != nullptr) run_initializers(*constructor, *wanted.object);
  if (method != nullptr && method->getParent()->isLambda())
    enter_lambda(*method->getParent(), where);

  const Type type = callee.getReturnType();
  const bool has_value = !type->isVoidType() && !wanted.object;
  const auto* compound = dyn_cast<clang::CompoundStmt>(callee.getBody());
  const Statements list =
      compound != nullptr ? Statements(compound->body_begin(), compound->body_end()) : Statements();
  const auto* last = list.empty() ? nullptr : dyn_cast<clang::ReturnStmt>(list.back());
  ir::Expr result;
  if (has_value && last != nullptr && last->getRetValue() != nullptr &&
      llvm::none_of(list.drop_back(), holds_return) && !isa<clang::StmtExpr>(last->getRetValue()) &&
      llvm::none_of(list, llvm::IsaPred<clang::LabelStmt>) &&
      directives_.governing(compound).empty() && directives_.governing(last).empty()) {
    statements(list.drop_back());
    builder_.move_to(locate_(last->getBeginLoc()));
    result = wanted.address ? address_of(place(last->getRetValue()))
                            : rounded(plain(type), value(last->getRetValue()));
  } else {
    const ir::Var has_returned = builder_.fresh(name_of(callee) + "_returned", ir::bool_type);
    jumps_.on_return = jump_through(has_returned);
    jumps_.returns_address = wanted.address;
    if (constructor == nullptr) jumps_.result = wanted.object;
    if (has_value) {
      jumps_.result = new_scalar(
          name_of(callee) + "_result",
          wanted.address ? context_.getPointerType(plain(type)) : plain(type), {}, where);
    }
    builder_.add_all(resolve_jumps(block_of(callee.getBody()), has_returned));
    if (has_value) result = read(*jumps_.result);
  }
  jumps_ = jumps;
  return result;
}

// Makes the names that a lambda captures stand for the parts of its closure.
void Translator::enter_lambda(const clang::CXXRecordDecl& lambda, Where where) {
  const Place closure =
      pointee(std::exchange(scope_.self, {}), context_.getRecordType(&lambda), where);
  const Outer* outer = object<Outer>(closure.var);
  size_t index = 0;
  for (const clang::LambdaCapture& capture : lambda.captures()) {
    if (outer != nullptr) {
      // A closure made before the region has no members to name, but its variables may be in sight.
      const bool is_copy = capture.getCaptureKind() == clang::LCK_ByCopy;
      const auto* variable =
          capture.capturesVariable() ? dyn_cast<clang::VarDecl>(capture.getCapturedVar()) : nullptr;
      const bool is_same =
          capture.getCaptureKind() == clang::LCK_This ||
          (variable != nullptr && !variable->isInitCapture() &&
           (!is_copy || (is_unchanging(*variable) && lambda.getLambdaCallOperator()->isConst())));
      if (flow_ == nullptr || lambda.getDeclContext() != open_functions_.front() || !is_same) {
        refuse("outer-variable", where, "what this lambda captured cannot be passed to the device",
               "define the lambda beside the loop, or capture by reference");
      }
      continue;
    }
    const Place captured = part(closure, index++);
    if (capture.capturesVariable()) {
      scope_.variables[capture.getCapturedVar()] = captured;
    } else {
      scope_.self = captured.type->isPointerType() ? read(captured) : address_of(captured);
    }
  }
}

}  // namespace heddle::frontend
