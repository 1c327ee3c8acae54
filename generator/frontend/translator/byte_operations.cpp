// memset, memcpy and memmove, as loops over elements.
#include <utility>

#include "generator/frontend/flow/variable_flow.h"
#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"

namespace heddle::frontend {
namespace {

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
                 llvm::function_ref<bool(const clang::VarDecl&)> is_written, int depth = 0) {
  constexpr int deepest = 16;
  size = size->IgnoreParens();
  if (depth > deepest || !size->getType()->isIntegerType() || size->getType()->isBooleanType())
    return false;
  if (const auto known = size->getIntegerConstantExpr(context)) return known->srem(unit) == 0;
  const auto holds = [&](const clang::Expr* it) {
    return is_multiple(it, unit, context, is_written, depth + 1);
  };
  if (const auto* cast = dyn_cast<clang::CastExpr>(size)) return holds(cast->getSubExpr());
  if (const auto* op = dyn_cast<clang::BinaryOperator>(size)) {
    if (op->getOpcode() == clang::BO_Mul) return holds(op->getLHS()) || holds(op->getRHS());
    return op->isAdditiveOp() && holds(op->getLHS()) && holds(op->getRHS());
  }
  const clang::VarDecl* variable = variable_named(size);
  if (variable == nullptr || !variable->isLocalVarDecl() || !variable->hasInit()) return false;
  return !is_written(*variable) && holds(variable->getInit());
}

}  // namespace

// The neighbours of a field need not have its type.
bool Translator::points_to_field(const clang::Expr* pointer) {
  const auto* op = dyn_cast<clang::UnaryOperator>(pointer->IgnoreParenCasts());
  return op != nullptr && op->getOpcode() == clang::UO_AddrOf &&
         isa<clang::MemberExpr>(op->getSubExpr()->IgnoreParens()) &&
         !op->getSubExpr()->getType()->isArrayType();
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
  const auto is_written = [&](const clang::VarDecl& variable) {
    const auto* owner = dyn_cast<clang::FunctionDecl>(variable.getDeclContext());
    return owner == nullptr ||
           VariableFlow(*owner, {&call}, directives_, accesses_).use_of(variable).is_written;
  };
  if (!count && llvm::isPowerOf2_64(unit) &&
      is_multiple(call.getArg(2), unit, context_, is_written)) {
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
  if (byte != 0 && !is_struct(type) && !type->isPointerType() && !half_of(type)) {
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
  const Type held = element_of(typed_pointer(from));
  const bool is_pun = !context_.hasSameUnqualifiedType(type, held);
  if (is_pun && (may_overlap || !has_plain_bits(held) || type->isVoidType())) {
    refuse("byte-operation", where, "this copies between elements of different types");
  }
  const std::vector<ir::Expr> it = values_in_order({to, from, call.getArg(2)});
  if (may_overlap && !points_to_object(it[0]) && !std::exchange(facts_.compares_pointers, true)) {
    throw Restart{};
  }
  const Place target = pinned(pointee(it[0], type, where), "target");
  Place source = pinned(pointee(it[1], held, where), "source");
  if (is_pun) {
    const bool is_single = !source.subscript || points_to_field(from);
    if (is_single && ir::constant_value(it[2]).value_or(INT64_MAX) > bytes_of(held))
      refuse("byte-operation", where,
             "this may reach past the variable or field that it starts at");
    source = punned(source, type);
  }
  const ir::Expr count = count_of(call, it[2], target);
  const auto copy_one = [&](const ir::Expr& index) {
    copy(nth(target, index), nth(source, index));
  };
  const bool is_local = target.var.type.form == ir::Form::Array ||
                        source.var.type.form == ir::Form::Array || is_table(source.var);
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

}  // namespace heddle::frontend
