// The launcher's parameters: what a function or a region takes from outside, and gives back.
#include <clang/AST/ExprCXX.h>
#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "generator/frontend/operations.h"
#include "generator/frontend/translator.h"
#include "generator/frontend/variable_flow.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/text.h"
#include "ir/uses.h"

namespace heddle::frontend {
namespace {

using llvm::dyn_cast;
using llvm::isa;

// A larger array is more likely to pass values between loops than to serve one iteration.
constexpr int64_t most_private_bytes = 1024;

bool is_global(const clang::VarDecl* variable) {
  return variable != nullptr && variable->hasGlobalStorage() && !variable->isStaticLocal();
}

clang::PrintingPolicy policy_of(const clang::ASTContext& context) {
  clang::PrintingPolicy policy(context.getLangOpts());
  policy.SuppressUnwrittenScope = 1;
  return policy;
}

// `this`, then the function's own variables as they are declared, then globals by name.
auto rank_of(const Outer& outer) {
  const clang::VarDecl* root = outer.root;
  const auto* parameter = llvm::dyn_cast_or_null<clang::ParmVarDecl>(root);
  const int group = root == nullptr ? 0 : parameter != nullptr ? 1 : is_global(root) ? 3 : 2;
  unsigned position = 0;
  if (group == 1) position = parameter->getFunctionScopeIndex();
  if (group == 2) position = root->getLocation().getRawEncoding();
  return std::tuple(group, position, group == 3 ? root->getNameAsString() : "",
                    group == 3 ? root->getQualifiedNameAsString() : "", outer.path);
}

std::string guarded(const Outer& outer, const std::string& text) {
  return outer.guard.empty() ? text : fmt::format("({} ? {} : 0)", outer.guard, text);
}

// Whether C lets a pointer to one type reach a value of the other.
bool may_alias(const ir::Type& pointer, const ir::Type& value) {
  return pointer.element_bytes() == 1 || (pointer.element_bytes() == value.element_bytes() &&
                                          pointer.element().is_float() == value.is_float());
}

// Whether declaring the variable again, later, gives it the same first value.
bool starts_the_same(const clang::VarDecl& variable) {
  const clang::Expr* initializer = variable.getInit();
  if (initializer == nullptr) return true;
  const auto* construction = dyn_cast<clang::CXXConstructExpr>(initializer);
  if (construction != nullptr && construction->getNumArgs() == 0 &&
      construction->getConstructor()->isTrivial())
    return true;
  return initializer->isConstantInitializer(variable.getASTContext(), /*ForRef=*/false);
}

Outer target_of(const Outer& pointer) {
  Outer target = pointer;
  target.type = pointer.type->getPointeeType();
  target.text = fmt::format("(*{}{})", pointer.is_untyped ? "(char*)" : "", pointer.text);
  target.guard += (pointer.guard.empty() ? "" : " && ") + pointer.text;
  target.pointer = pointer.text;
  target.is_indirect = true;
  target.is_computed = false;
  return target;
}

}  // namespace

TranslatedFunction Translator::translate(const clang::FunctionDecl& function) && {
  return settle([&](Translator& attempt) { return attempt.whole_function(function); });
}

TranslatedFunction Translator::translate_region(const clang::FunctionDecl& owner,
                                                Statements run) && {
  begin(owner);
  const VariableFlow flow(owner, run);
  flow_ = &flow;
  return settle([&](Translator& attempt) {
    attempt.begin(owner);
    return attempt.region(run);
  });
}

// Each restart adds a fact, and a function has only so many.
TranslatedFunction Translator::settle(
    const std::function<TranslatedFunction(Translator&)>& attempt) const {
  for (Facts facts;;) {
    Translator translator(context_, locate_, is_promised_);
    translator.facts_ = facts;
    translator.flow_ = flow_;
    try {
      return attempt(translator);
    } catch (const Restart&) {
      facts = translator.facts_;
    }
  }
}

void Translator::begin(const clang::FunctionDecl& owner) {
  const Where where = owner.getLocation();
  if (owner.isTemplated()) {
    refuse("unsupported-construct", where,
           "a template can be translated only where it is instantiated");
  }
  if (context_.getLangOpts().isSignedOverflowDefined()) {
    refuse("signed-wrap", where, "signed arithmetic cannot be made to wrap on the device",
           "use unsigned types, and drop -fwrapv and -fno-strict-overflow");
  }
  if (facts_.compares_pointers) builder_.assume_fixed_pointers();
  open_functions_.push_back(&owner);
  builder_.move_to(locate_(where));
}

TranslatedFunction Translator::whole_function(const clang::FunctionDecl& function) {
  begin(function);
  const Where where = function.getLocation();
  const Type returned = function.getReturnType();
  if (function.isVariadic()) {
    refuse("unsupported-construct", where, "a variadic function cannot have a launcher");
  }
  if (returned->isPointerType() || returned->isReferenceType() || returned->isRecordType() ||
      returned->isFloat16Type()) {
    refuse("unsupported-type", where,
           "a launcher cannot return a pointer, a reference, a struct or a _Float16",
           "return an index, or write through a pointer");
  }
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    const Type type = parameter->getType();
    if (type->isReferenceType() || is_struct(element_of(plain(type))) || type->isVoidPointerType())
      continue;
    read(outer_variable(*parameter, parameter->getLocation()));
    inputs_.back().is_required = true;
  }
  std::optional<ir::Parameter> result;
  if (!returned->isVoidType()) {
    result = {builder_.fresh("result", ir::pointer_to(scalar_of(returned, where))),
              spelling_of(returned)};
    jumps_.result = {result->var, ir::constant(ir::index_type, 0), returned, where};
  }
  jumps_.on_return = ir::make(ir::Exit{ir::ExitKind::Return});
  ir::Block body = builder_.nested([&] {
    fix_parameter_extents(function);
    for (const clang::ParmVarDecl* parameter : function.parameters()) prepare_outer(*parameter);
    statement(function.getBody());
  });
  if (!body.empty() && body.back().as<ir::Exit>() != nullptr) body.pop_back();
  TranslatedFunction translated = finish(std::move(body));
  if (result) {
    translated.function.parameters.push_back(*result);
    translated.returned = result->var.type.element();
  }
  return translated;
}

TranslatedFunction Translator::region(Statements run) {
  builder_.move_to(locate_(run.front()->getBeginLoc()));
  return finish(builder_.nested([&] {
    for (const clang::VarDecl* variable : flow_->outer_variables()) {
      capture_extents(*variable);
      prepare_outer(*variable);
    }
    statements(run);
  }));
}

// Makes a local of an outer variable that only the translated code needs.
void Translator::prepare_outer(const clang::VarDecl& variable) {
  const Where where = variable.getLocation();
  const Type type = variable.getType();
  const VariableUse use =
      flow_ != nullptr ? flow_->use_of(variable) : VariableUse{.is_read_first = true};
  if (use.is_live || type->isReferenceType() || known_value(variable) != nullptr) return;
  if (!type->isArrayType() && !is_struct(type)) {
    if (!use.is_read_first && use.is_written) {
      define(variable, {});
    } else if (facts_.moved.contains(&variable)) {
      define(variable, read(outer_variable(variable, where)));
    }
    return;
  }
  if (flow_ == nullptr || type->isVariablyModifiedType() || bytes_of(type) > most_private_bytes ||
      isa<clang::DecompositionDecl>(variable)) {
    return;
  }
  if (!use.is_used_outside && !isa<clang::ParmVarDecl>(variable) && starts_the_same(variable)) {
    declare(variable);
  } else if (!use.is_read_first && use.is_written) {
    scope_.variables[&variable] = new_local(name_of(variable), type, where);
  }
}

// The extents of a variable-length array that was declared before the region.
void Translator::capture_extents(const clang::VarDecl& variable) {
  std::string text = variable.getNameAsString();
  for (Type type = variable.getType();
       type->isVariablyModifiedType() && (type->isPointerType() || type->isArrayType());
       text += "[0]") {
    const clang::VariableArrayType* array = context_.getAsVariableArrayType(type);
    type = type->isPointerType() ? type->getPointeeType()
                                 : context_.getAsArrayType(type)->getElementType();
    const clang::Expr* size = array != nullptr ? array->getSizeExpr() : nullptr;
    if (size == nullptr || scope_.extents.contains(size)) continue;
    const Outer measured{.root = &variable,
                         .type = context_.LongTy,
                         .name = name_of(variable) + "_extent",
                         .text = fmt::format("(long)(sizeof({0}) / sizeof({0}[0]))", text),
                         .guard = fmt::format("sizeof({}[0])", text),
                         .path = {text.size()},
                         .is_computed = true};
    scope_.extents[size] = is_unchanging(*size)
                               ? convert(ir::index_type, value(size))
                               : input_for(measured, ir::index_type, /*is_copy=*/true);
  }
}

bool Translator::is_unchanging(const clang::VarDecl& variable) const {
  if (variable.getType()->isReferenceType()) return false;
  return (variable.getType().isConstQualified() && !is_struct(variable.getType())) ||
         (flow_ != nullptr && !flow_->use_of(variable).is_written);
}

bool Translator::is_unchanging(const clang::Stmt& expr) const {
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(&expr)) {
    const auto* variable = dyn_cast<clang::VarDecl>(name->getDecl());
    return variable == nullptr || is_unchanging(*variable);
  }
  return isa<clang::IntegerLiteral, clang::ParenExpr, clang::CastExpr, clang::BinaryOperator>(
             expr) &&
         llvm::all_of(expr.children(), [&](const clang::Stmt* it) { return is_unchanging(*it); });
}

TranslatedFunction Translator::finish(ir::Block body) {
  if (cursor_cleared_ && cursor_tested_) {
    refuse("pointer-use", *cursor_cleared_,
           "this pointer cannot be null in code that compares or tests pointers",
           "keep an index, with -1 for none");
  }
  body = write_back(without_needless_extents(std::move(body)));
  drop_unused_inputs(body);
  if (flow_ != nullptr) drop_doubtful_restricts();
  std::ranges::sort(inputs_, {}, [](const Input& input) {
    return std::tuple(rank_of(input.origin), input.parameter.view_of, input.parameter.var.name);
  });
  TranslatedFunction translated{.function = {.name = name_of(*open_functions_.front()),
                                             .body = std::move(body),
                                             .location = builder_.location()}};
  if (open_functions_.front()->getIdentifier() != nullptr) {
    translated.function.name = open_functions_.front()->getNameAsString();
  }
  for (const Input& input : inputs_) {
    translated.function.parameters.push_back(input.parameter);
    translated.captures.push_back(capture_of(input));
  }
  return translated;
}

// Stores each outer scalar that was assigned, if anything may read it later.
ir::Block Translator::write_back(const ir::Block& body) {
  const ir::VarSet assigned = ir::assigned_vars(body);
  const size_t known = facts_.in_memory.size();
  ir::Block loads;
  ir::Block stores;
  std::vector<Input> kept;
  for (const Input& input : inputs_) {
    kept.push_back(input);
    const ir::Var& var = input.parameter.var;
    const Outer& origin = input.origin;
    if (!assigned.contains(var.name)) continue;
    const bool is_private = !is_reachable(origin);
    const VariableUse use =
        is_private && flow_ != nullptr ? flow_->use_of(*origin.root) : VariableUse{};
    if (is_private && !use.is_live) continue;
    if (var.type.is_pointer() || origin.is_computed) {
      ir::visit_stmts(body, [&](const ir::Stmt& stmt) {
        const auto* assign = stmt.as<ir::Assign>();
        if (assign != nullptr && assign->var == var) builder_.move_to(stmt.location());
      });
      refuse("outer-variable", {},
             fmt::format("the new value of '{}' cannot be given back from the device", origin.text),
             "change a local copy of it");
    }
    if (needs_memory(input)) facts_.in_memory.insert(origin.key());
    const ir::Var home = builder_.fresh(origin.name + "_home", ir::pointer_to(var.type.scalar));
    const ir::Expr first = ir::constant(ir::index_type, 0);
    // A value that comes as an argument can bound a loop.
    if (!use.is_read_first) {
      kept.pop_back();
      loads.push_back(ir::make(ir::Declare{var, ir::load(home, {first}, builder_.location())},
                               builder_.location()));
    }
    kept.push_back({{home, input.parameter.spelling}, origin});
    stores.push_back(ir::make(ir::Store{home, {first}, var}, builder_.location()));
  }
  if (facts_.in_memory.size() != known) throw Restart{};
  inputs_ = std::move(kept);
  ir::append(loads, ir::rewrite_stmts(body, [&](const ir::Stmt& stmt) {
               const auto* exit = stmt.as<ir::Exit>();
               ir::Block replaced =
                   exit != nullptr && exit->kind == ir::ExitKind::Return ? stores : ir::Block{};
               replaced.push_back(stmt);
               return replaced;
             }));
  ir::append(loads, stores);
  return loads;
}

// Whether a scalar must be written at once, and not held in a variable until the end.
bool Translator::needs_memory(const Input& written) const {
  if (written.origin.is_indirect || written.origin.type->isFloat16Type()) return true;
  return is_reachable(written.origin) && std::ranges::any_of(inputs_, [&](const Input& other) {
           const ir::Type& type = other.parameter.var.type;
           return type.is_pointer() && (other.is_copy || other.origin.is_indirect) &&
                  may_alias(type, written.parameter.var.type);
         });
}

// A copy of a struct reads all its fields, though few may be needed.
void Translator::drop_unused_inputs(ir::Block& body) {
  ir::VarSet used = ir::free_vars(body);
  const auto is_unused = [&](const Input& it) {
    return !it.is_required && !used.contains(it.parameter.var.name);
  };
  std::erase_if(inputs_, is_unused);
  if (std::ranges::all_of(inputs_, [](const Input& it) { return it.origin.path.empty(); })) return;
  ir::Block simplified = ir::simplify(body);
  used = ir::free_vars(simplified);
  if (std::erase_if(inputs_, is_unused) != 0) body = std::move(simplified);
}

// Code before a region may have derived another pointer from a restricted one.
void Translator::drop_doubtful_restricts() {
  const bool is_doubtful = std::ranges::any_of(inputs_, [&](const Input& it) {
    const Outer& origin = it.origin;
    if (!it.parameter.var.type.is_pointer() || (!it.is_copy && !origin.is_indirect)) return false;
    return !llvm::isa_and_nonnull<clang::ParmVarDecl>(origin.root) || !origin.path.empty() ||
           !is_unchanging(*origin.root);
  });
  if (!is_doubtful) return;
  for (Input& input : inputs_) input.parameter.is_restrict = false;
}

// Whether a pointer in the translated code, or anything after it, could see the object.
bool Translator::is_reachable(const Outer& outer) const {
  if (outer.is_indirect || outer.root->hasGlobalStorage()) return true;
  if (outer.root->getDeclContext() != open_functions_.front() ||
      outer.root->getType().isDestructedType() != Type::DK_none) {
    return true;
  }
  return flow_ != nullptr && flow_->use_of(*outer.root).escapes;
}

Capture Translator::capture_of(const Input& input) const {
  const Outer& origin = input.origin;
  const std::string address = guarded(origin, "&" + origin.text);
  if (!input.is_copy) {
    const std::string text = origin.type->isArrayType() ? guarded(origin, origin.text) : address;
    return {text, {}, origin.root, origin};
  }
  std::string text = origin.text;
  if (const auto* enumeration = origin.type->getAs<clang::EnumType>()) {
    const Type integer = enumeration->getDecl()->getIntegerType().getCanonicalType();
    text = fmt::format("({}){}", integer.getAsString(policy_of(context_)), text);
  }
  const bool is_constant = !origin.is_indirect && origin.type.isConstQualified();
  const bool may_change = !origin.is_computed && !is_constant && is_reachable(origin);
  return {guarded(origin, text), may_change ? address : "", origin.root, origin, /*is_copy=*/true};
}

Place Translator::outer_variable(const clang::VarDecl& variable, Where where) {
  const Type type = variable.getType();
  Outer outer{is_global(&variable) ? variable.getCanonicalDecl() : &variable,
              type.getNonReferenceType(), name_of(variable), variable.getNameAsString()};
  outer.is_indirect = type->isReferenceType();
  if (is_global(&variable) && context_.getLangOpts().CPlusPlus) {
    outer.text = "::";
    llvm::raw_string_ostream stream(outer.text);
    variable.getNameForDiagnostic(stream, policy_of(context_), /*Qualified=*/true);
  }
  const auto* parameter = dyn_cast<clang::ParmVarDecl>(&variable);
  if (parameter != nullptr && outer.text.empty()) {
    outer.text = "0";
  } else if (outer.text.empty() || isa<clang::DecompositionDecl>(variable) ||
             (parameter != nullptr && llvm::count_if(open_functions_.front()->parameters(),
                                                     [&](const clang::ParmVarDecl* it) {
                                                       return it->getIdentifier() ==
                                                              variable.getIdentifier();
                                                     }) > 1)) {
    refuse("outer-variable", where, "this variable has no name of its own to pass it by");
  }
  return outer_place(std::move(outer), where);
}

ir::Expr Translator::outer_this(Type pointer, Where where) {
  return address_of(outer_place({.type = pointer->getPointeeType(),
                                 .text = "(*this)",
                                 .pointer = "this",
                                 .is_indirect = true},
                                where));
}

Place Translator::outer_place(Outer outer, Where where) {
  if (library_kind(outer.type) == Library::Iterator) {
    outer.type = plain(outer.type);
    outer.text += ".base()";
    outer.is_computed = outer.points_to_many = true;
  }
  if (outer.type->isArrayType()) {
    // A launcher gets no copy of an array in a struct that is passed by value.
    if (flow_ == nullptr && !outer.is_indirect && isa<clang::ParmVarDecl>(outer.root))
      outer.type.addConst();
    if (is_struct(element_of(outer.type))) return outer_records(outer, where);
    return {input_for(outer, type_of(outer.type, where), /*is_copy=*/false),
            ir::constant(ir::index_type, 0), outer.type, where};
  }
  if (!outers_.contains(outer.key())) outers_[outer.key()] = new_object(outer, outer.type, where);
  return {outers_[outer.key()].var, {}, outer.type, where};
}

Place Translator::outer_part(const Outer& whole, const Part& part, size_t index, Where where) {
  Outer outer = whole;
  outer.type = part.type.getNonReferenceType();
  outer.path.push_back(index);
  outer.pointer.clear();
  outer.points_to_many = false;
  const std::string prefix = whole.pointer.empty() ? whole.text + "." : whole.pointer + "->";
  const Library kind = library_kind(whole.type);
  const bool is_data = kind != Library::None && index == 0;
  if (!is_data && !part.name.empty()) outer.name += (outer.name.empty() ? "" : "_") + part.name;
  if (kind != Library::None) {
    if (whole.is_untyped) {
      const Type container = whole.type.getCanonicalType();
      outer.text =
          fmt::format("(({}*)&{})->", container.getAsString(policy_of(context_)), whole.text);
    } else {
      outer.text = prefix;
    }
    const bool has_data = whole.type->getAsRecordDecl()->getName() != "initializer_list";
    outer.text += !is_data ? "size()" : has_data ? "data()" : "begin()";
    outer.is_computed = outer.points_to_many = true;
    outer.is_untyped = false;
    return outer_place(std::move(outer), where);
  }
  const Type cell = context_.getBaseElementType(part.type).getCanonicalType();
  const int64_t alignment = context_.getTypeAlignInChars(cell).getQuantity();
  if (part.offset % alignment != 0 || unit_of(whole.type) < alignment) {
    refuse("unsupported-type", where, fmt::format("'{}' is not aligned to its size", part.name),
           "do not pack the struct");
  }
  const bool is_own =
      part.declaration->getDeclContext() == open_functions_.front()->getDeclContext();
  const bool is_hidden = !is_own && (part.declaration->getAccess() == clang::AS_private ||
                                     part.declaration->getAccess() == clang::AS_protected);
  outer.is_indirect = outer.is_indirect || part.type->isReferenceType();
  outer.is_untyped = whole.is_untyped || is_hidden || part.name.empty();
  outer.text = prefix + part.name;
  if (outer.is_untyped) {
    const std::string bytes = fmt::format("((char*)&{} + {})", whole.text, part.offset);
    outer.text = seen_as(outer.type, part.type->isReferenceType() ? "*(void**)" + bytes : bytes);
  }
  return outer_place(std::move(outer), where);
}

// An lvalue of `type` at an address, in words that mean the same anywhere. Structs become bytes.
std::string Translator::seen_as(Type type, const std::string& address) const {
  // The compiler may assume that neither is read as anything else.
  if (library_kind(type) == Library::Iterator ||
      (type->isEnumeralType() && context_.getLangOpts().CPlusPlus)) {
    refuse("outer-variable", {},
           "a private or inherited iterator or enum cannot be passed to the device",
           "copy it to a variable first");
  }
  Type cell = element_of(type).getCanonicalType().getUnqualifiedType();
  if (const auto* enumeration = cell->getAs<clang::EnumType>()) {
    cell = enumeration->getDecl()->getIntegerType().getCanonicalType();
  }
  std::string name = cell.getAsString(policy_of(context_));
  if (cell->isRecordType()) name = type->isPointerType() ? "void" : "char";
  if (type->isArrayType()) return fmt::format("(({}*){})", name, address);
  return fmt::format("(*({}{}*){})", name, type->isPointerType() ? "*" : "", address);
}

// `origin` is an array of structs, or a pointer into one.
Place Translator::outer_records(const Outer& origin, Where where) {
  if (!outer_records_.contains(origin.key())) {
    std::string name = builder_.fresh(origin.name, ir::void_type).name;
    std::ranges::replace(name, '.', '_');
    outer_records_[origin.key()] = new_object(Records{name, {}, origin}, origin.type, where);
  }
  return {outer_records_[origin.key()].var, ir::constant(ir::index_type, 0), origin.type, where};
}

ir::Var Translator::input_for(const Outer& outer, const ir::Type& type, bool is_copy) {
  const auto known = std::ranges::find_if(
      inputs_, [&](const Input& it) { return it.origin.key() == outer.key(); });
  if (known != inputs_.end()) return known->parameter.var;
  const bool is_size = outer.is_computed && outer.type == context_.getSizeType();
  inputs_.push_back(
      {{builder_.fresh(outer.name, type), is_size ? "size_t" : spelling_of(element_of(outer.type)),
        outer.type.isRestrictQualified() && outer.path.empty() && !outer.is_indirect},
       outer,
       is_copy});
  return inputs_.back().parameter.var;
}

// The variable or the cell that stands for an outer scalar or pointer.
Place Translator::storage_of(const Outer& outer, Where where) {
  if (!facts_.in_memory.contains(outer.key())) {
    return {input_for(outer, type_of(outer.type, where), /*is_copy=*/true), {}, outer.type, where};
  }
  return {
      input_for(outer, ir::pointer_to(cell_of(outer.type, where), outer.type.isConstQualified()),
                /*is_copy=*/false),
      ir::constant(ir::index_type, 0), outer.type, where};
}

ir::Var Translator::view_of(Records& records, ir::Scalar scalar) {
  if (!records.views.contains(scalar)) {
    const Outer& origin = records.origin.value();
    const ir::Var view =
        builder_.fresh(records.name + "_" + ir::to_text(ir::Type{scalar}),
                       ir::pointer_to(scalar, element_of(origin.type).isConstQualified()));
    const bool is_restrict =
        origin.type.isRestrictQualified() && origin.path.empty() && !origin.is_indirect;
    inputs_.push_back(
        {{view, {}, is_restrict, records.name}, origin, origin.type->isPointerType()});
    records.views[scalar] = view;
  }
  return records.views[scalar];
}

ir::Expr Translator::read_outer(const Outer& outer, Where where) {
  const bool is_opaque = outer.type->isVoidPointerType() ||
                         (outer.type->isPointerType() && is_struct(element_of(outer.type)));
  if (!is_opaque) return read(storage_of(outer, where));
  if (outer.type.isVolatileQualified()) scalar_of(outer.type, where);
  const bool is_array = outer.points_to_many || facts_.indexed.contains(outer.key()) ||
                        outer.type->getPointeeType()->isArrayType();
  return address_of(is_array && !outer.type->isVoidPointerType()
                        ? outer_records(outer, where)
                        : outer_place(target_of(outer), where));
}

ir::Expr Translator::outer_is_set(const Outer& target) {
  if (target.guard.empty()) return ir::constant(ir::bool_type, 1);
  const Outer test{.root = target.root,
                   .type = context_.BoolTy,
                   .name = "has_" + target.name,
                   .text = fmt::format("!!({})", target.guard),
                   .path = target.path,
                   .is_indirect = true,
                   .is_computed = true};
  return input_for(test, ir::bool_type, /*is_copy=*/true);
}

// An outer void*, whose target is `target`, cast to another type of pointer.
ir::Expr Translator::retyped(const Outer& target, Type pointer, Where where) {
  Outer outer = target;
  outer.type = pointer;
  const Type cell = element_of(pointer);
  // The text is also the key, so it must differ with the type.
  outer.text = seen_as(context_.getIncompleteArrayType(cell, clang::ArraySizeModifier::Normal, 0),
                       target.pointer);
  if (is_struct(cell))
    outer.text += fmt::format("/* {} */", cell.getCanonicalType().getAsString(policy_of(context_)));
  if (cell.isConstQualified()) outer.text = "(" + outer.text + ")";
  outer.pointer.clear();
  outer.is_computed = outer.is_untyped = true;
  return read(outer_place(std::move(outer), where));
}

}  // namespace heddle::frontend
