// Calls: the user's functions are inlined, and those of the library are spelled out.
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "generator/frontend/forward_jumps.h"
#include "generator/frontend/math_library.h"
#include "generator/frontend/operations.h"
#include "generator/frontend/translator.h"
#include "generator/frontend/variable_flow.h"

namespace heddle::frontend {
namespace {

using ir::BinaryOp;
using llvm::dyn_cast;
using llvm::isa;

constexpr int most_inlined_calls = 2000;
constexpr const char* ways_out =
    "move the call out of the selected function, or pass --partial to leave it on the host";

bool is_in_system_header(const clang::Decl& declaration) {
  return declaration.getASTContext().getSourceManager().isInSystemHeader(declaration.getLocation());
}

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
  if (!expr.getType()->isArithmeticType()) return false;
  const auto* call = dyn_cast<clang::CallExpr>(expr.IgnoreParenImpCasts());
  if (call == nullptr) return isa<clang::ConditionalOperator>(expr.IgnoreParenImpCasts());
  return call->getNumArgs() > 1 && call->getType().isConstQualified() &&
         !isa<clang::CXXMemberCallExpr, clang::CXXOperatorCallExpr>(call);
}

// The type that a pointer had before it became the void* that memset and memcpy take.
clang::QualType typed_pointer(const clang::Expr*& pointer) {
  pointer = pointer->IgnoreParens();
  const auto* cast = dyn_cast<clang::CastExpr>(pointer);
  if (cast == nullptr || !cast->getType()->isVoidPointerType() ||
      cast->getCastKind() == clang::CK_LValueToRValue ||
      !cast->getSubExpr()->getType()->isPointerType()) {
    return pointer->getType();
  }
  pointer = cast->getSubExpr();
  return typed_pointer(pointer);
}

// Whether a size is a multiple of `unit`, a power of two, so that no wrapping can change that.
// It looks into the variables that keep their first value.
bool is_multiple(const clang::Expr* size, int64_t unit, const clang::ASTContext& context,
                 int depth = 0) {
  constexpr int deepest = 16;
  size = size->IgnoreParens();
  if (depth > deepest || !size->getType()->isIntegerType() || size->getType()->isBooleanType())
    return false;
  if (const auto known = size->getIntegerConstantExpr(context)) return known->srem(unit) == 0;
  const auto holds = [&](const clang::Expr* it) {
    return is_multiple(it, unit, context, depth + 1);
  };
  if (const auto* cast = dyn_cast<clang::CastExpr>(size)) return holds(cast->getSubExpr());
  if (const auto* op = dyn_cast<clang::BinaryOperator>(size)) {
    if (op->getOpcode() == clang::BO_Mul) return holds(op->getLHS()) || holds(op->getRHS());
    return op->isAdditiveOp() && holds(op->getLHS()) && holds(op->getRHS());
  }
  const auto* name = dyn_cast<clang::DeclRefExpr>(size);
  const auto* variable = name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  if (variable == nullptr || !variable->isLocalVarDecl() || !variable->hasInit()) return false;
  const auto* owner = dyn_cast<clang::FunctionDecl>(variable->getDeclContext());
  return owner != nullptr && !VariableFlow(*owner, {}).use_of(*variable).is_written &&
         holds(variable->getInit());
}

// The neighbours of a field need not have its type.
bool points_to_field(const clang::Expr* pointer) {
  const auto* op = dyn_cast<clang::UnaryOperator>(pointer->IgnoreParenCasts());
  return op != nullptr && op->getOpcode() == clang::UO_AddrOf &&
         isa<clang::MemberExpr>(op->getSubExpr()->IgnoreParens()) &&
         !op->getSubExpr()->getType()->isArrayType();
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
  if (callee->isConstexpr() && call.isPRValue() && call.getType()->isArithmeticType() &&
      call.isCXX11ConstantExpr(context_)) {
    return folded(call);
  }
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
  const size_t depth = open_calls_.size();
  try {
    return inline_call(call, *callee, object, arguments, wanted);
  } catch (const Refusal& refusal) {
    // Only a fault in the user's own code is worth pointing at.
    const ir::SourceLocation& at = refusal.diagnostic.location;
    const bool is_library = is_standard(*callee) || is_in_system_header(*callee);
    if (!is_library || (callee->hasBody() && at.file == locate_(where).file)) throw;
    open_calls_.resize(depth);
    refuse("host-only-code", where,
           fmt::format("'{}' can run only on the host", callee->getNameAsString()), ways_out);
  }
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
           fmt::format("define it here or in a header; or {}", ways_out));
  }
  if (llvm::is_contained(open_functions_, definition)) {
    refuse("unknown-call", where, fmt::format("the call to '{}' is recursive", name),
           "rewrite it as a loop");
  }
  if (definition->isVariadic() || arguments != definition->getNumParams()) {
    refuse("unknown-call", where,
           fmt::format("'{}' must take exactly the arguments that it is given", name));
  }
  if (++inlined_calls_ > most_inlined_calls) {
    refuse("unknown-call", where,
           fmt::format("more than {} calls would have to be inlined", most_inlined_calls));
  }
  return *definition;
}

ir::Expr Translator::inline_call(const clang::Expr& call, const clang::FunctionDecl& declared,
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
  if (const auto expression = result ? as_expression(body, result) : std::nullopt)
    return *expression;
  builder_.add_all(body);
  return result;
}

ir::Expr Translator::inline_body(const clang::FunctionDecl& callee, const Wanted& wanted,
                                 Where where) {
  const Jumps jumps = std::exchange(jumps_, {});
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
      llvm::none_of(list, llvm::IsaPred<clang::LabelStmt>)) {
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

void Translator::construct(const Place& target, const clang::CXXConstructExpr& construction) {
  const clang::CXXConstructorDecl& constructor = *construction.getConstructor();
  if (constructor.isTrivial() && constructor.isCopyOrMoveConstructor()) {
    initialize(target, construction.getArg(0));
    return;
  }
  if (construction.requiresZeroInitialization()) zero(target);
  if (constructor.isTrivial()) return;
  if (target.type->isArrayType()) {
    for_each_element(target, 0,
                     [&](const ir::Expr& i) { construct(element(target, i), construction); });
  } else if (library_kind(target.type) == Library::Span) {
    construct_span(target, construction);
  } else {
    inline_call(construction, constructor, nullptr,
                {construction.getArgs(), construction.getNumArgs()}, {.object = target});
  }
}

void Translator::run_initializers(const clang::CXXConstructorDecl& constructor,
                                  const Place& target) {
  scope_.self = address_of(target);
  for (const clang::CXXCtorInitializer* it : constructor.inits()) {
    if (it->isDelegatingInitializer()) {
      initialize(target, it->getInit());
      continue;
    }
    const clang::Decl* declaration = it->getAnyMember();
    if (it->isBaseInitializer()) declaration = it->getBaseClass()->getAsCXXRecordDecl();
    initialize_part(target, index_of_part(target, *declaration), it->getInit());
  }
}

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
  if (name == "memset" && count == 3) return set_bytes(call);
  if ((name == "memcpy" || name == "memmove") && count == 3) {
    return copy_bytes(call, name == "memmove");
  }
  if (call.getDirectCallee()->isInStdNamespace()) {
    if (llvm::is_contained({"move", "forward", "as_const"}, name) && count == 1) {
      return wanted.address ? address_of(place(call.getArg(0))) : value(call.getArg(0));
    }
    if (name == "copy" && count == 3 && llvm::all_of(call.arguments(), [](const clang::Expr* it) {
          return plain(it->getType())->isPointerType() &&
                 plain(it->getType())->getPointeeType()->isArithmeticType();
        })) {
      return copy_range(call);
    }
    if (llvm::is_contained({"min", "max", "clamp"}, name) && count == (name == "clamp" ? 3 : 2) &&
        call.isGLValue() && call.getType()->isArithmeticType() && !wanted.address) {
      return selection(call, name);
    }
  }
  if (is_math_function(name) && call.getType()->isArithmeticType() &&
      llvm::none_of(call.arguments(),
                    [](const clang::Expr* it) { return is_struct(it->getType()); })) {
    if (const auto result = math_call(name, arguments())) {
      return convert(type_of(call.getType(), where), rounded(call.getType(), *result));
    }
    refuse("host-only-code", where, fmt::format("'{}' can run only on the host", name.str()),
           ways_out);
  }
  if (name == "__assert_fail") {
    refuse("host-only-code", where, "'assert' cannot stop the program from the device",
           "move it to the caller, or pass -DNDEBUG");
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

// How many elements like `first` take up `bytes`.
ir::Expr Translator::count_of(const clang::CallExpr& call, const ir::Expr& bytes,
                              const Place& first) {
  int64_t filled = 0;
  visit_scalars(first.type, first.where, [&](Type scalar, int64_t count) {
    if (!scalar->isPointerType()) cell_of(scalar, first.where);
    filled += count * bytes_of(scalar);
  });
  if (filled != bytes_of(first.type) && object<Fields>(first.var) == nullptr) {
    refuse("byte-operation", first.where, "this also touches the padding of a struct",
           "assign the structs in a loop");
  }
  const int64_t unit = bytes_of(first.type);
  std::optional<ir::Expr> count = exactly_divided(bytes, unit);
  if (!count && llvm::isPowerOf2_64(unit) && is_multiple(call.getArg(2), unit, context_)) {
    count = convert(ir::index_type, bytes) / unit;
  }
  if (!count) {
    refuse("byte-operation", first.where, "this size may not be a whole number of elements",
           "write it in the call as a count times the size of an element");
  }
  if (ir::constant_value(*count) != 1 && llvm::any_of(call.arguments(), points_to_field)) {
    refuse("byte-operation", first.where, "this reaches past the field that it starts at",
           "assign the fields one by one");
  }
  return *count;
}

void Translator::for_count(const ir::Expr& count,
                           const std::function<void(const ir::Expr&)>& build) {
  if (ir::constant_value(count) == 1) {
    build(ir::constant(ir::index_type, 0));
  } else {
    counted_loop(count, build);
  }
}

Place Translator::nth(const Place& first, const ir::Expr& index) {
  return pointee(moved(address_of(first), BinaryOp::Add, index, first.type, first.where),
                 first.type, first.where);
}

ir::Expr Translator::set_bytes(const clang::CallExpr& call) {
  const Where where = call.getExprLoc();
  const clang::Expr* to = call.getArg(0);
  const Type type = element_of(typed_pointer(to));
  const std::vector<ir::Expr> it = values_in_order({to, call.getArg(1), call.getArg(2)});
  const Place first = pinned(pointee(it[0], type, where), "target");
  const ir::Expr count = count_of(call, it[2], first);
  const std::optional<int64_t> byte = ir::constant_value(it[1]);
  std::optional<ir::Expr> filler;
  if (byte != 0 && !is_struct(type) && !type->isPointerType() && !type->isFloat16Type()) {
    const ir::Type cell = type_of(type, where);
    if (byte) {
      filler = repeated_byte(cell, static_cast<uint8_t>(*byte));
    } else if (cell.is_integer() && cell.element_bytes() == 1) {
      filler = builder_.snapshot(convert(cell, it[1]), "byte");
    }
  }
  if (byte != 0 && !filler) {
    refuse("byte-operation", where, "these bytes do not make a known value of the element's type",
           "assign the elements in a loop");
  }
  for_count(count, [&](const ir::Expr& index) {
    filler ? write(nth(first, index), *filler) : zero(nth(first, index));
  });
  return address_of(first);
}

ir::Expr Translator::copy_bytes(const clang::CallExpr& call, bool may_overlap) {
  const Where where = call.getExprLoc();
  const clang::Expr* to = call.getArg(0);
  const clang::Expr* from = call.getArg(1);
  const Type type = element_of(typed_pointer(to));
  if (!context_.hasSameUnqualifiedType(type, element_of(typed_pointer(from)))) {
    refuse("byte-operation", where, "this copies between elements of different types");
  }
  const std::vector<ir::Expr> it = values_in_order({to, from, call.getArg(2)});
  if (may_overlap && !points_to_object(it[0]) && !std::exchange(facts_.compares_pointers, true)) {
    throw Restart{};
  }
  const Place target = pinned(pointee(it[0], type, where), "target");
  const Place source = pinned(pointee(it[1], type, where), "source");
  const ir::Expr count = count_of(call, it[2], target);
  const auto copy_one = [&](const ir::Expr& index) {
    copy(nth(target, index), nth(source, index));
  };
  const bool is_local =
      target.var.type.form == ir::Form::Array || source.var.type.form == ir::Form::Array;
  if (!may_overlap || (is_local && target.var != source.var)) {
    for_count(count, copy_one);
    return address_of(target);
  }
  if (target.var != source.var || !target.subscript) {
    refuse("byte-operation", where, "the direction of a 'memmove' is known only within one array",
           "use memcpy if the arrays cannot overlap");
  }
  const ir::Expr total = builder_.snapshot(count, "count");
  builder_.add(ir::IfThenElse{
      ir::less(target.subscript, source.subscript),
      builder_.nested([&] { counted_loop(total, copy_one); }), builder_.nested([&] {
        counted_loop(total, [&](const ir::Expr& index) { copy_one(total - 1 - index); });
      })});
  return address_of(target);
}

// The library would call memmove, but std::copy is defined only where going forward is right.
ir::Expr Translator::copy_range(const clang::CallExpr& call) {
  const Where where = call.getExprLoc();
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

// The first element of an array or a container, which need not have one.
Place Translator::first_of(const Place& container) {
  if (container.type->isArrayType()) return element(container, ir::constant(ir::index_type, 0));
  const Place data = part(container, 0);
  if (library_kind(container.type) == Library::Array) {
    if (!data.type->isArrayType()) refuse("local-array", data.where, "this array has no elements");
    return first_of(data);
  }
  return pointee(read(data), data.type->getPointeeType(), container.where);
}

ir::Expr Translator::length_of(const Place& container) {
  if (const clang::ConstantArrayType* array = context_.getAsConstantArrayType(container.type)) {
    return ir::constant(ir::index_type, array->getSExtSize());
  }
  if (library_kind(container.type) == Library::None) {
    refuse("local-array", container.where, "this array must have a constant size");
  }
  if (library_kind(container.type) == Library::Array) return length_of(part(container, 0));
  return convert(ir::index_type, read(part(container, 1)));
}

void Translator::make_span(const Place& span, const ir::Expr& data, const ir::Expr& size) {
  write(part(span, 0), data);
  write(part(span, 1), size);
}

void Translator::construct_span(const Place& span, const clang::CXXConstructExpr& construction) {
  const Expressions arguments(construction.getArgs(), construction.getNumArgs());
  if (arguments.empty()) {
    zero(span);
  } else if (arguments.size() == 1) {
    const Place range = place(arguments[0]);
    const ir::Expr length = length_of(range);
    make_span(span, address_of(first_of(range)), length);
  } else {
    const std::vector<ir::Expr> it = values_in_order(arguments);
    make_span(span, it[0],
              it[1].type().is_pointer()
                  ? relate_pointers(BinaryOp::Sub, it[1], it[0], plain(arguments[0]->getType()),
                                    span.where)
                  : it[1]);
  }
}

ir::Expr Translator::container_call(const clang::CXXMethodDecl& method, const clang::Expr* object,
                                    Expressions arguments, const Wanted& wanted, Where where) {
  const std::string name = method.getNameAsString();
  const Type type = method.getFunctionObjectParameterType();
  const auto is_one_of = [&](std::initializer_list<llvm::StringRef> names) {
    return llvm::is_contained(names, name);
  };
  if (name == "base" && library_kind(type) == Library::Iterator)
    return deliver(place(object), wanted);
  const bool is_slice = is_one_of({"first", "last", "subspan"}) && !arguments.empty();
  const bool is_fill = name == "fill" && library_kind(type) == Library::Array;
  if (!is_slice && !is_fill &&
      !is_one_of({"operator[]", "data", "size", "empty", "begin", "cbegin", "end", "cend", "front",
                  "back"})) {
    refuse("container-use", where,
           fmt::format("'{}' may allocate, throw or change the size of the container", name),
           "size the container first, and use operator[]");
  }
  const std::vector<ir::Expr> it = in_order(arguments.size() + 1, [&](size_t i) {
    if (i == 0) return object_address(object);
    return is_slice && arguments[i - 1]->isDefaultArgument() ? ir::constant(ir::index_type, -1)
                                                             : value(arguments[i - 1]);
  });
  const Place container = pointee(it[0], type, where);
  const auto length = [&] { return length_of(container); };
  const auto at = [&](const ir::Expr& index) { return nth(first_of(container), index); };
  if (name == "operator[]") return deliver(at(it[1]), wanted);
  if (name == "front") return deliver(first_of(container), wanted);
  if (name == "back") return deliver(at(length() - 1), wanted);
  if (name == "empty")
    return ir::binary(BinaryOp::Equal, length(), ir::constant(ir::index_type, 0));
  if (name == "size") {
    return library_kind(type) == Library::Array ? convert({ir::Scalar::U64}, length())
                                                : read(part(container, 1));
  }
  if (is_fill) {
    const ir::Expr filler = builder_.snapshot(it[1], "filler");
    const Place first = pinned(first_of(container), "first");
    counted_loop(length(), [&](const ir::Expr& index) { write(nth(first, index), filler); });
    return {};
  }
  if (!is_slice) return address_of(is_one_of({"end", "cend"}) ? at(length()) : first_of(container));
  const ir::Expr amount = convert(ir::index_type, it[1]);
  if (name == "subspan") {
    const ir::Expr count = convert(ir::index_type, it[2]);
    const ir::Expr rest = length() - amount;
    const ir::Expr is_rest = ir::binary(BinaryOp::Equal, count, ir::constant(ir::index_type, -1));
    make_span(*wanted.object, address_of(at(amount)),
              ir::constant_value(count) == -1 ? rest : ir::select(is_rest, rest, count));
  } else {
    make_span(*wanted.object,
              address_of(name == "first" ? first_of(container) : at(length() - amount)), amount);
  }
  return {};
}

ir::Expr Translator::iterator_operation(const clang::CallExpr& call,
                                        clang::OverloadedOperatorKind kind, const Wanted& wanted) {
  const Where where = call.getExprLoc();
  const clang::Expr* iterator = call.getArg(0);
  const Type type = plain(iterator->getType())->getPointeeType();
  if (kind == clang::OO_Arrow) return value(iterator);
  if (kind == clang::OO_Star) return deliver(pointee(value(iterator), type, where), wanted);
  if (kind == clang::OO_Subscript) {
    const std::vector<ir::Expr> it = values_in_order({iterator, call.getArg(1)});
    return deliver(nth(pointee(it[0], type, where), it[1]), wanted);
  }
  const bool is_step = kind == clang::OO_PlusPlus || kind == clang::OO_MinusMinus;
  if (!is_step && !clang::CXXOperatorCallExpr::isAssignmentOp(kind)) {
    return operate(clang::BinaryOperator::getOverloadedOpcode(kind), iterator, call.getArg(1),
                   call);
  }
  const ir::Expr operand =
      is_step ? ir::constant(ir::int_type, 1) : builder_.snapshot(value(call.getArg(1)), "operand");
  const Place target = place(iterator);
  if (kind == clang::OO_Equal) {
    write(target, operand);
    return deliver(target, wanted);
  }
  const bool is_postfix = call.isPRValue();
  const ir::Expr old = is_postfix ? builder_.snapshot(read(target), "before") : read(target);
  const bool is_forward = kind == clang::OO_PlusPlus || kind == clang::OO_PlusEqual;
  write(target,
        moved(read(target), is_forward ? BinaryOp::Add : BinaryOp::Sub, operand, type, where));
  return is_postfix ? old : deliver(target, wanted);
}

}  // namespace heddle::frontend
