// Translates a function or a region, and starts again whenever the code proves a reading wrong.
#include <clang/AST/ExprCXX.h>

#include <fmt/core.h>

#include "generator/frontend/translator/translator.h"

namespace heddle::frontend {
namespace {

// A larger array is more likely to pass values between loops than to serve one iteration.
constexpr int64_t most_private_bytes = 1024;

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

// Nothing unless it is a complex type of C or C++.
std::optional<clang::QualType> complex_part_of(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record != nullptr && record->isInStdNamespace() && record->getName() == "complex" &&
      !record->field_empty())
    type = record->field_begin()->getType();
  const auto* complex = type->getAs<clang::ComplexType>();
  return complex != nullptr ? std::optional(complex->getElementType()) : std::nullopt;
}

}  // namespace

TranslatedFunction Translator::translate(const clang::FunctionDecl& function) && {
  return settle([&](Translator& attempt) { return attempt.whole_function(function); });
}

TranslatedFunction Translator::translate_region(const clang::FunctionDecl& owner, Statements run,
                                                const clang::Stmt* left_out) && {
  begin(owner);
  const VariableFlow flow(owner, run, directives_, accesses_);
  flow_ = &flow;
  return settle([&](Translator& attempt) {
    attempt.begin(owner);
    attempt.left_out_ = left_out;
    return attempt.region(run);
  });
}

// Each restart adds a fact, and a function has only so many.
TranslatedFunction Translator::settle(
    const std::function<TranslatedFunction(Translator&)>& attempt) const {
  for (Facts facts;;) {
    Translator translator(context_, accesses_, directives_, locate_, is_partial_);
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
  directives_.read(owner);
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
  const std::optional<Type> parts = complex_part_of(returned);
  if (returned->isPointerType() || returned->isReferenceType() || (is_struct(returned) && !parts) ||
      half_of(returned)) {
    refuse("unsupported-type", where,
           "a launcher cannot return a pointer, a reference, a struct or a float of 16 bits",
           "return an index, or write through a pointer");
  }
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    const Type type = parameter->getType();
    if (type->isReferenceType() || is_record(element_of(plain(type))) || type->isVoidPointerType())
      continue;
    read(outer_variable(*parameter, parameter->getLocation()));
    inputs_.back().is_required = true;
  }
  std::optional<ir::Parameter> result;
  if (parts) {
    result = {builder_.fresh("result", ir::pointer_to(scalar_of(*parts, where)))};
    const Records cells{"result", {{result->var.type.scalar, result->var}}};
    jumps_.result = {new_object(cells, returned, where).var, ir::constant(ir::index_type, 0),
                     returned, where};
  } else if (!returned->isVoidType()) {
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
    translated.returned =
        parts ? ir::vector_of(result->var.type.scalar, 2) : result->var.type.element();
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
  if (use.is_live || type->isReferenceType() || known_value(variable) != nullptr ||
      table_for(variable))
    return;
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

void Translator::refuse(std::string_view code, Where where, std::string message,
                        std::string advice) const {
  Diagnostic diagnostic = error_at(where.isValid() ? locate_(where) : builder_.location(),
                                   std::string(code), std::move(message), std::move(advice));
  diagnostic.notes.insert(diagnostic.notes.begin(), open_calls_.rbegin(), open_calls_.rend());
  throw Refusal{std::move(diagnostic)};
}

std::string Translator::ways_out() const {
  return fmt::format("move the call out of the selected function{}",
                     is_partial_ ? "" : ", or pass --partial to leave it on the host");
}

int Translator::one_more(int count, const Limit& limit, Where where) const {
  if (count < limit.most) return count + 1;
  std::vector<Note> notes;
  if (!open_calls_.empty()) notes.push_back(open_calls_.front());
  notes.push_back({{}, "split the function, or select only some of its loops"});
  throw PastLimit{{Severity::Error, where.isValid() ? locate_(where) : builder_.location(),
                   fmt::format("this is past the limit of {} {}", limit.most, limit.what),
                   std::move(notes), "past-limit"}};
}

Translator::Level Translator::deeper(int& depth, const Limit& limit, Where where) const {
  return {depth, one_more(depth, limit, where)};
}

void Translator::count_operation(Where where) {
  tally_.operations = one_more(tally_.operations, limits::operations, where);
}

}  // namespace heddle::frontend
