// The extents of variable-length arrays.
#include <fmt/core.h>

#include "generator/frontend/semantics/operations.h"
#include "generator/frontend/translator/translator.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle::frontend {

namespace {

// For each level of a pointer or an array, outermost first, its extent if that is a variable one.
std::vector<const clang::Expr*> variable_extents(clang::QualType type,
                                                 const clang::ASTContext& context) {
  std::vector<const clang::Expr*> sizes;
  while (type->isPointerType() || type->isArrayType()) {
    const clang::VariableArrayType* array = context.getAsVariableArrayType(type);
    sizes.push_back(array != nullptr ? array->getSizeExpr() : nullptr);
    type = type->isPointerType() ? type->getPointeeType()
                                 : context.getAsArrayType(type)->getElementType();
  }
  return sizes;
}

}  // namespace

// C fixes an extent when control reaches the declarator, whatever later happens to its variables.
void Translator::fix_extents(Type type) {
  for (const clang::Expr* size : variable_extents(type, context_)) {
    if (size == nullptr || scope_.extents.contains(size)) continue;
    const ir::Expr extent = convert(ir::index_type, value(size));
    extent_copies_.push_back(builder_.fresh("extent", ir::index_type));
    builder_.add(ir::Declare{extent_copies_.back(), extent});
    scope_.extents[size] = extent_copies_.back();
  }
}

void Translator::fix_parameter_extents(const clang::FunctionDecl& function) {
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    for (const clang::Expr* size : variable_extents(parameter->getOriginalType(), context_)) {
      if (size != nullptr && size->HasSideEffects(context_)) {
        refuse("unsupported-construct", size->getExprLoc(),
               "the extent of an array parameter may have side effects",
               "pass the extent as a parameter of its own");
      }
    }
    fix_extents(parameter->getType());
  }
}

// The extents of a variable-length array that was declared before the region.
void Translator::capture_extents(const clang::VarDecl& variable) {
  std::string level = variable.getNameAsString();
  for (const clang::Expr* size : variable_extents(variable.getType(), context_)) {
    const std::string text = std::exchange(level, level + "[0]");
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

// Spells out each extent whose variables never change.
ir::Block Translator::without_needless_extents(ir::Block body) const {
  const ir::VarSet assigned = ir::assigned_vars(body);
  for (const ir::Var& copy : extent_copies_) {
    ir::Substitution extent;
    body = ir::rewrite_stmts(body, [&](const ir::Stmt& stmt) -> ir::Block {
      const auto* declare = stmt.as<ir::Declare>();
      if (declare == nullptr || declare->var != copy || ir::uses_any(declare->value, assigned) ||
          ir::contains_expr<ir::Load>(declare->value)) {
        return {stmt};
      }
      extent[copy.name] = declare->value;
      return {};
    });
    body = ir::substitute(body, extent);
  }
  return body;
}

ir::Expr Translator::in_cells(ir::Expr count, Type element, Where where) const {
  while (const clang::ArrayType* array = context_.getAsArrayType(element)) {
    const auto* variable = dyn_cast<clang::VariableArrayType>(array);
    if (const auto* fixed = dyn_cast<clang::ConstantArrayType>(array)) {
      count = count * fixed->getSExtSize();
    } else if (variable != nullptr && scope_.extents.contains(variable->getSizeExpr())) {
      count = count * scope_.extents.at(variable->getSizeExpr());
    } else {
      refuse("unsupported-type", where, "the length of this array's rows is not known here");
    }
    element = array->getElementType();
  }
  if (!is_struct(element)) return count;
  parts_of(element, where);
  return scaled(count, bytes_of(element) / unit_of(element));
}

}  // namespace heddle::frontend
