// Calls, constructors and destructors, which are followed into their bodies unless those speak for
// themselves.
#include <clang/AST/Mangle.h>
#include <clang/AST/RecordLayout.h>
#include <clang/AST/VTableBuilder.h>
#include <llvm/ADT/StringExtras.h>

#include "generator/frontend/host_code/summarizer.h"

namespace heddle::frontend {
namespace {

constexpr size_t deepest_inlining = 40;

bool has_own_allocator(const clang::FunctionDecl& allocator) {
  return !allocator.isReplaceableGlobalAllocationFunction() || allocator.hasBody();
}

// Null unless the call goes by the object's table.
const clang::CXXMethodDecl* dispatched(const clang::CallExpr& call, const clang::Expr* object) {
  const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(call.getDirectCallee());
  const auto* member = dyn_cast<clang::MemberExpr>(call.getCallee()->IgnoreParens());
  if (method == nullptr || !method->isVirtual() || (member != nullptr && member->hasQualifier()))
    return nullptr;
  return method->getDevirtualizedMethod(object, /*IsAppleKext=*/false) == method ? nullptr : method;
}

}  // namespace

std::string link_name_of(const clang::FunctionDecl& function) {
  return clang::ASTNameGenerator(function.getASTContext()).getName(&function);
}

std::string marker_of(const clang::FunctionDecl& function) {
  std::string name = link_name_of(function);
  std::ranges::replace_if(name, [](char it) { return !llvm::isAlnum(it); }, '_');
  return "heddle_sees_" + name;
}

std::vector<Summarizer::Value> Summarizer::values_of(Arguments arguments) {
  std::vector<Value> values;
  for (const clang::Expr* it : arguments) values.push_back(evaluate(it));
  return values;
}

// `target` is for a result that is an aggregate.
Summarizer::Value Summarizer::call(const clang::CallExpr& call, const Value& target) {
  using namespace clang;
  const size_t first_step = script_.steps.size();
  Arguments arguments(call.getArgs(), call.getNumArgs());
  const FunctionDecl* callee = call.getDirectCallee();
  if (isa<CXXPseudoDestructorExpr>(call.getCallee()->IgnoreParens()))
    return evaluate(call.getCallee());
  if (call.isUnevaluatedBuiltinCall(context_)) return {};
  if (callee == nullptr) {
    const Value address = evaluate(call.getCallee());
    values_of(arguments);
    return call_by_address(call.getCallee()->getType()->isPointerType() ? address : Value{},
                           first_step);
  }
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  const Expr* object = nullptr;
  if (const auto* member = dyn_cast<MemberExpr>(call.getCallee()->IgnoreParenImpCasts())) {
    object = member->getBase();
  } else if (isa<CXXOperatorCallExpr>(call) && method != nullptr &&
             !method->isExplicitObjectMemberFunction()) {
    object = arguments.front();
    arguments = arguments.drop_front();
  }
  const Value self = evaluate(object);
  const std::vector<Value> values = values_of(arguments);
  if (dispatched(call, object) != nullptr)
    return call_by_address(slot_of(*method, self), first_step);
  if (isa<CXXDestructorDecl>(callee)) {
    destroy(self, context_.getRecordType(method->getParent()));
    return {};
  }
  if (method != nullptr && method->isTrivial()) {
    copy(self, values.front(), context_.getRecordType(method->getParent()));
    return self;
  }
  if (const auto value = call_c_library(*callee, arguments, values)) return *value;
  if (const auto value = call_cxx_library(*callee, self, arguments, values, target)) return *value;
  return call_function(*callee, self, values, target, first_step);
}

Summarizer::Value Summarizer::call_function(const clang::FunctionDecl& callee, const Value& self,
                                            const std::vector<Value>& arguments,
                                            const Value& target, size_t first_step) {
  const clang::FunctionDecl* definition = callee.getDefinition();
  // A body that came from another input has no tokens here.
  const bool is_elsewhere = definition == nullptr || definition->getBody() == nullptr ||
                            (!is_in_system_header(*definition) &&
                             !around_.transcript.token_at(definition->getLocation()));
  // Initializers run before the body can announce anything, and the members' destructors after.
  const bool is_special = isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(callee);
  if (is_elsewhere && !is_special && !is_in_system_header(callee) && callee.getBuiltinID() == 0) {
    summary_.markers.insert(marker_of(callee));
    return call_seen(first_step);
  }
  const Following how =
      is_elsewhere || callee.isWeak() ? Following::Unseen : around_.following(*definition);
  const bool can_inline =
      activations_.size() < deepest_inlining && !callee.isVariadic() &&
      llvm::none_of(activations_, [&](auto& it) { return it.function == definition; });
  if (can_inline && (how == Following::Inline || (how == Following::Either && inlines_))) {
    summary_.enters_frames |= how == Following::Either;
    return inline_call(*definition, self, arguments, target);
  }
  if (how == Following::Inline || how == Following::Unseen || is_special) {
    unseen();
    return {};
  }
  summary_.may_reach_device |= how == Following::Call;
  return call_seen(first_step);
}

Summarizer::Value Summarizer::call_by_address(const Value& address, size_t first_step) {
  may_be_unseen("jump", address);
  return call_seen(first_step);
}

Summarizer::Value Summarizer::slot_of(const clang::CXXMethodDecl& method, const Value& self) {
  if (isa<clang::CXXDestructorDecl>(method)) return {};
  auto* tables = cast<clang::ItaniumVTableContext>(method.getASTContext().getVTableContext());
  const auto slot = static_cast<int64_t>(tables->getMethodVTableIndex(&method));
  return fetch(moved(fetch(self, 8), Term::of(8 * slot)), 8, /*is_announced=*/true);
}

Summarizer::Value Summarizer::call_seen(size_t first_step) {
  summary_.calls_seen = true;
  first_step_of_call_ = first_step;
  ++calls_;
  step("call");
  for (size_t object = 0; object < objects_.size(); ++object) {
    if (objects_[object].home != Home::Private) forget(object);
  }
  return {};
}

Summarizer::Value Summarizer::inline_call(const clang::FunctionDecl& callee, const Value& self,
                                          const std::vector<Value>& arguments,
                                          const Value& target) {
  using namespace clang;
  const Type returned = callee.getReturnType();
  const Cells before = cells_;
  const size_t objects = objects_.size();
  const Value result = returned->isRecordType() ? target : new_object(Home::Private);
  activations_.push_back({&callee, self, result});
  const auto* method = dyn_cast<CXXMethodDecl>(&callee);
  if (method != nullptr && method->getParent()->isLambda()) {
    llvm::DenseMap<const ValueDecl*, FieldDecl*> fields;
    FieldDecl* field_of_this = nullptr;
    method->getParent()->getCaptureFields(fields, field_of_this);
    const auto captured = [&](const FieldDecl& field, bool is_address) {
      return is_address ? fetch(field_of(self, field), 8) : field_of(self, field);
    };
    for (const FieldDecl* field : method->getParent()->fields()) {
      if (field == field_of_this)
        activations_.back().self = captured(*field, field->getType()->isPointerType());
      for (const auto& [variable, its_field] : fields) {
        if (its_field == field)
          activations_.back().addresses[variable] =
              captured(*field, field->getType()->isReferenceType());
      }
    }
  }
  for (const auto& [parameter, value] : llvm::zip(callee.parameters(), arguments)) {
    const Type type = parameter->getType();
    evaluate_extents(parameter->getOriginalType());
    const bool is_address = type->isReferenceType() || type->isRecordType();
    const Value address = is_address ? value : new_variable(*parameter);
    if (!is_address) write(address, type, value);
    activations_.back().addresses[parameter] = address;
  }
  if (const auto* constructor = dyn_cast<CXXConstructorDecl>(&callee))
    run_initializers(*constructor, self);
  run(callee.getBody());
  if (activations_.back().returns_anywhere) {
    for (const size_t object : changed_since(before, objects)) forget(object);
    if (result.object) forget(*result.object);
  }
  activations_.pop_back();
  return returned->isRecordType() || returned->isVoidType() ? Value{} : read(result, returned);
}

void Summarizer::run_initializers(const clang::CXXConstructorDecl& constructor, const Value& self) {
  const clang::CXXRecordDecl& record = *constructor.getParent();
  if (record.isDynamicClass()) touch("write", self, bytes_of(context_.getRecordType(&record)));
  for (const clang::CXXCtorInitializer* it : constructor.inits()) {
    const clang::FieldDecl* field = it->getMember();
    if (field != nullptr && !field->isBitField()) {
      initialize(field_of(self, *field), field->getType(), it->getInit());
    } else if (it->isDelegatingInitializer()) {
      initialize(self, it->getInit()->getType(), it->getInit());
    } else if (it->isBaseInitializer() && !it->isBaseVirtual()) {
      const clang::CharUnits offset = context_.getASTRecordLayout(&record).getBaseClassOffset(
          it->getBaseClass()->getAsCXXRecordDecl());
      initialize(moved(self, Term::of(offset.getQuantity())), Type(it->getBaseClass(), 0),
                 it->getInit());
    } else {
      initialize({Term{}, self.object}, it->getInit()->getType(), it->getInit());
    }
  }
}

void Summarizer::construct(const Value& target, const clang::CXXConstructExpr& construction) {
  const clang::CXXConstructorDecl& constructor = *construction.getConstructor();
  const Type type = construction.getType();
  const Arguments arguments(construction.getArgs(), construction.getNumArgs());
  if (construction.isElidable()) {
    const auto* source = dyn_cast<clang::MaterializeTemporaryExpr>(arguments[0]->IgnoreImpCasts());
    if (source != nullptr) return initialize(target, type, source->getSubExpr());
  }
  const std::vector<Value> values = values_of(arguments);
  // An empty base shares its address with something else.
  if (constructor.isTrivial() && constructor.getParent()->isEmpty()) return;
  if (construction.requiresZeroInitialization()) touch("write", target, bytes_of(type));
  if (constructor.isTrivial()) {
    if (!values.empty()) copy(target, values.front(), type);
    return;
  }
  const auto make = [&](const Value& object) {
    if (!call_cxx_library(constructor, object, arguments, values, {}))
      call_function(constructor, object, values, {}, 0);
  };
  if (!type->isArrayType()) return make(target);
  repeat([&] { make({Term{}, target.object}); });
}

void Summarizer::destroy(const Value& address, Type type) {
  const clang::CXXRecordDecl* record = context_.getBaseElementType(type)->getAsCXXRecordDecl();
  if (type.isDestructedType() == Type::DK_none || record == nullptr) return;
  if (type->isArrayType())
    return repeat([&] { destroy({Term{}, address.object}, context_.getRecordType(record)); });
  const clang::CXXDestructorDecl* destructor = record->getDestructor();
  if (destructor == nullptr || call_cxx_library(*destructor, address, {}, {}, {})) return;
  if (record->getNumVBases() > 0) return unseen();
  if (!destructor->isDefaulted()) call_function(*destructor, address, {}, {}, 0);
  if (!record->isUnion()) destroy_parts(address, *record);
}

void Summarizer::destroy_parts(const Value& self, const clang::CXXRecordDecl& record) {
  if (record.isDynamicClass()) touch("write", self, Term::of(8));
  const std::vector<const clang::FieldDecl*> fields(record.field_begin(), record.field_end());
  for (const clang::FieldDecl* field : llvm::reverse(fields))
    destroy(field_of(self, *field), field->getType());
  for (const clang::CXXBaseSpecifier& base : llvm::reverse(record.bases())) {
    const clang::CharUnits offset = context_.getASTRecordLayout(&record).getBaseClassOffset(
        base.getType()->getAsCXXRecordDecl());
    destroy(moved(self, Term::of(offset.getQuantity())), base.getType());
  }
}

void Summarizer::destroy_all(llvm::ArrayRef<Doomed> objects) {
  for (const Doomed& it : llvm::reverse(objects)) {
    branch(it.is_conditional ? Term::either_truth() : Term::of(1),
           [&] { destroy(it.address, it.type); });
  }
}

Summarizer::Value Summarizer::allocate(const clang::CXXNewExpr& expr) {
  evaluate(expr.getArraySize().value_or(nullptr));
  const std::vector<Value> places = values_of(
      std::vector<const clang::Expr*>(expr.placement_arg_begin(), expr.placement_arg_end()));
  const bool is_placed = expr.getOperatorNew()->isReservedGlobalPlacementOperator();
  if (is_placed ? expr.isArray() : has_own_allocator(*expr.getOperatorNew())) unseen();
  const Value object = is_placed ? places.front() : new_object(Home::Heap);
  if (const clang::Expr* value = expr.getInitializer())
    initialize(object, expr.isArray() ? value->getType() : expr.getAllocatedType(), value);
  return object;
}

void Summarizer::deallocate(const clang::CXXDeleteExpr& expr) {
  const Value address = evaluate(expr.getArgument());
  const Type type = expr.getDestroyedType();
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  branch(truth_of(address), [&] {
    if (has_own_allocator(*expr.getOperatorDelete()) || type->isIncompleteType() ||
        (record != nullptr && record->isPolymorphic()) ||
        (expr.isArrayForm() && type.isDestructedType() != Type::DK_none))
      return unseen();
    destroy(address, type);
    expr.isArrayForm() ? release("delete", address) : release("kill", address, bytes_of(type));
  });
}

// `word` is "free", "move" or "delete", for which the runtime finds the size, or "kill".
void Summarizer::release(std::string_view word, const Value& address, const Term& bytes) {
  if (word == "kill") return touch(may_live_on_ ? "write" : "kill", address, bytes);
  if (address.offset.constant == 0 && !address.object) return;
  if (is_in(address, Home::Heap) && calls_ == 0) return;
  if (may_live_on_) step("maybe");
  step(word, {as_number(address)});
}

}  // namespace heddle::frontend
