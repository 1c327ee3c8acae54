// malloc, new, local vectors and arrays of variable length; see semantics/temporaries.h.
#include <clang/AST/ExprCXX.h>

#include <algorithm>
#include <utility>

#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"
#include "ir/checks.h"

namespace heddle::frontend {

// Its first element.
Place Translator::new_temporary(const std::string& name, Type element, const ir::Expr& bytes,
                                bool needs_free, Where where) {
  if (threads_.are_many && !std::exchange(facts_.voids_promises, true)) throw Restart{};
  if (needs_destruction(element)) new_local(name, element, where);
  Records records{name};
  Temporary it{.bytes = builder_.fresh(name + "_bytes", ir::index_type),
               .needs_free = needs_free,
               .location = locate_(where)};
  visit_scalars(element_of(element), where, [&](Type scalar, int64_t /*count*/) {
    const ir::Scalar cell = cell_of(scalar, where);
    if (!records.views.contains(cell))
      it.views.push_back(records.views[cell] = builder_.fresh(name, ir::pointer_to(cell)));
  });
  it.handle =
      is_struct(element_of(element)) ? new_object(records, element, where).var : it.views[0];
  builder_.add(ir::Assign{it.bytes, *exactly_divided(bytes, 1)});
  temporaries_.push_back(it);
  return {it.handle, ir::constant(ir::index_type, 0), element, where};
}

// C++ throws where a count is negative.
Place Translator::new_elements(const std::string& name, Type element, const ir::Expr& count,
                               bool needs_free, Where where) {
  builder_.add(ir::IfThenElse{ir::less(count, ir::constant(ir::index_type, 0)),
                              {ir::failure(locate_(where))}});
  return new_temporary(name, element, count * bytes_of(element), needs_free, where);
}

Temporary* Translator::temporary_named(const ir::Var& handle) {
  const auto found = std::ranges::find(temporaries_, handle, &Temporary::handle);
  return found == temporaries_.end() ? nullptr : &*found;
}

// The first cast of the result tells the type, and translation then starts again.
ir::Expr Translator::allocation(const clang::CallExpr& call, llvm::StringRef name) {
  const Where where = call.getExprLoc();
  const size_t number = tally_.allocations++;
  const auto known = facts_.allocated_types.find(number);
  if (known == facts_.allocated_types.end()) {
    untyped_allocation_ = where;
    return address_of(new_object(Untyped{number}, context_.VoidTy, where));
  }
  const std::vector<ir::Expr> it = values_in_order({call.getArgs(), call.getNumArgs()});
  const ir::Expr bytes =
      name == "calloc" ? *exactly_divided(it[0], 1) * *exactly_divided(it[1], 1) : it.back();
  const Type type = known->second;
  const Place first = new_temporary(variable_name_, type, bytes, name != "alloca", where);
  if (name == "calloc") {
    const ir::Expr count = exactly_divided(bytes, bytes_of(type)).value_or(bytes / bytes_of(type));
    counted_loop(count, [&](const ir::Expr& index) { zero(nth(first, index)); });
  }
  ir::Var handle = first.var;
  if (is_struct(type)) handle.type.record = note_of(type);
  return address_of({handle, first.subscript, type, where});
}

ir::Expr Translator::allocation(const clang::CXXNewExpr& expr) {
  const clang::FunctionDecl& function = *expr.getOperatorNew();
  const clang::Expr* size = expr.getArraySize().value_or(nullptr);
  const clang::Expr* initializer = expr.getInitializer();
  const auto* list = llvm::dyn_cast_or_null<clang::InitListExpr>(initializer);
  if (size == nullptr || expr.getNumPlacementArgs() != 0 || function.hasBody() ||
      !function.isReplaceableGlobalAllocationFunction() ||
      (list != nullptr && (list->getNumInits() != 0 || !list->hasArrayFiller())))
    refuse_expression(expr);
  const Where where = expr.getExprLoc();
  const ir::Expr count = builder_.snapshot(*exactly_divided(value(size), 1), "count");
  const Place first =
      new_elements(variable_name_, expr.getAllocatedType(), count, &expr != owned_, where);
  if (list != nullptr) initializer = list->getArrayFiller();
  if (initializer != nullptr)
    counted_loop(count, [&](const ir::Expr& index) { initialize(nth(first, index), initializer); });
  return address_of(first);
}

void Translator::release(const clang::Expr* pointer) {
  releases_.push_back({value(pointer), locate_(pointer->getExprLoc())});
}

// With the library's allocator, and elements that need no destructor.
bool Translator::is_plain_vector(Type type) {
  if (library_kind(type) != Library::Vector) return false;
  const clang::TemplateArgumentList& arguments =
      cast<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl())->getTemplateArgs();
  const Type element = arguments[0].getAsType();
  const clang::CXXRecordDecl* allocator = arguments[1].getAsType()->getAsCXXRecordDecl();
  return allocator->isInStdNamespace() && allocator->getName() == "allocator" &&
         library_kind(element) != Library::Vector && !needs_destruction(element);
}

// A std::unique_ptr to an array, which it deletes in the usual way.
bool Translator::is_plain_owner(Type type) {
  const auto* record =
      llvm::dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  if (record == nullptr || !record->isInStdNamespace() || record->getName() != "unique_ptr")
    return false;
  const Type array = record->getTemplateArgs()[0].getAsType();
  const clang::CXXRecordDecl* deleter =
      record->getTemplateArgs()[1].getAsType()->getAsCXXRecordDecl();
  return array->isArrayType() && !needs_destruction(array) && deleter != nullptr &&
         deleter->isInStdNamespace() && deleter->getName() == "default_delete";
}

// The arguments are those of a constructor, `assign` or `resize`.
void Translator::fill_vector(const Place& vector, Expressions arguments) {
  const Where where = vector.where;
  const Type type = parts_of(vector.type.getUnqualifiedType(), where)[0].type->getPointeeType();
  const auto* constructed = type->getAsCXXRecordDecl();
  std::optional<Place> source;
  std::optional<Place> filler;
  ir::Expr count;
  if (plain(arguments[0]->getType())->isPointerType()) {
    const std::vector<ir::Expr> it = values_in_order(arguments.take_front(2));
    const Type pointer = plain(arguments[0]->getType());
    count = relate_pointers(BinaryOp::Sub, it[1], it[0], pointer, where);
    source = pointee(it[0], pointer->getPointeeType(), where);
  } else if (is_struct(arguments[0]->getType())) {
    const Place other = place(arguments[0]);
    count = length_of(other);
    source = first_of(other);
  } else {
    count = builder_.snapshot(*exactly_divided(value(arguments[0]), 1), "count");
    if (arguments.size() > 1 && !arguments[1]->isDefaultArgument()) {
      filler = temporary(*arguments[1], type);
    } else if (constructed != nullptr && !constructed->hasTrivialDefaultConstructor() &&
               !(constructed->isInStdNamespace() && constructed->getName() == "complex")) {
      refuse("container-use", where, "these elements have a constructor to run",
             "give the vector a value to start them with");
    }
  }
  if (!type.isTriviallyCopyableType(context_) ||
      (source && is_struct(type) && !context_.hasSameUnqualifiedType(source->type, type)))
    refuse("container-use", where, "these elements have a constructor to run");
  count = builder_.snapshot(count, "count");
  if (source) source = pinned(*source, "source");
  const Place first = new_elements(variable_name_, type, count, false, where);
  counted_loop(count, [&](const ir::Expr& index) {
    source || filler ? copy(nth(first, index), filler ? *filler : nth(*source, index))
                     : zero(nth(first, index));
  });
  make_span(vector, address_of(first), count);
}

void Translator::construct_vector(const Place& vector,
                                  const clang::CXXConstructExpr& construction) {
  const Expressions arguments(construction.getArgs(), construction.getNumArgs());
  if (arguments.empty()) {
    write(part(vector, 1), ir::constant(ir::int_type, 0));
    unsized_vectors_[vector.var.name] = tally_.loop_depth;
  } else if (construction.getConstructor()->isMoveConstructor()) {
    const Place other = place(arguments[0]);
    if (object<Fields>(other.var) == nullptr) refuse_expression(construction);
    copy(vector, other);
    write(part(other, 1), ir::constant(ir::int_type, 0));
  } else {
    fill_vector(vector, arguments);
  }
}

// Tells whether it could: only a local vector that is still empty can be given a size.
bool Translator::change_vector(llvm::StringRef name, const Place& vector, Expressions arguments) {
  if (object<Fields>(vector.var) == nullptr) return false;
  const auto unsized = unsized_vectors_.extract(vector.var.name);
  if (name != "swap") {
    if (!unsized || unsized.mapped() != tally_.loop_depth) return false;
    fill_vector(vector, arguments);
    return true;
  }
  const Place other = place(arguments[0]);
  if (object<Fields>(other.var) == nullptr) return false;
  unsized_vectors_.erase(other.var.name);
  const Place spare = new_local("spare", vector.type, vector.where);
  copy(spare, vector);
  copy(vector, other);
  copy(other, spare);
  return true;
}

ir::Block Translator::with_temporaries(const ir::Block& body) {
  if (untyped_allocation_) {
    refuse("host-only-code", *untyped_allocation_, "this memory is never given a type of element",
           ways_out());
  }
  if (temporaries_.empty() && releases_.empty()) return body;
  ir::VarSet inputs;
  for (const Input& it : inputs_) inputs.emplace(it.parameter.var.name, it.parameter.var);
  const auto result = with_scratch(body, temporaries_, releases_, inputs);
  if (const auto* fault = std::get_if<TemporaryFault>(&result)) {
    builder_.move_to(fault->location);
    refuse("host-only-code", {}, fault->message, "allocate it in the caller, and pass it in");
  }
  return std::get<ir::Block>(result);
}

}  // namespace heddle::frontend
