// std::array, std::vector, std::span and their iterators.
#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>

#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"
#include "ir/checks.h"

namespace heddle::frontend {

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
  if (is_plain_vector(type) && is_one_of({"resize", "assign", "swap"}) &&
      change_vector(name, pointee(object_address(object), type, where), arguments))
    return {};
  const bool is_slice = is_one_of({"first", "last", "subspan"}) && !arguments.empty();
  const bool is_fill = name == "fill" && library_kind(type) == Library::Array;
  if (!is_slice && !is_fill &&
      !is_one_of({"operator[]", "at", "data", "size", "empty", "begin", "cbegin", "end", "cend",
                  "front", "back"})) {
    refuse("container-use", where,
           fmt::format("'{}' may allocate, or change the size of the container", name),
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
  if (name == "at") {
    const ir::Type size{ir::Scalar::U64};
    builder_.add(ir::IfThenElse{arithmetic(BinaryOp::GreaterEqual, convert(size, it[1]), length()),
                                {ir::failure(locate_(where))}});
  }
  if (name == "operator[]" || name == "at") return deliver(at(it[1]), wanted);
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
