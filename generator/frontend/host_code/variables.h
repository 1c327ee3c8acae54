// Which of the host's variables a pointer could reach, and which may be left on the device.
#pragma once

#include <clang/AST/Decl.h>
#include <llvm/ADT/DenseSet.h>

#include "generator/frontend/flow/function_accesses.h"
#include "generator/frontend/syntax.h"

namespace heddle::frontend {

// The runtime leaves nothing smaller on the device; see templates/runtime/residence.h.
constexpr int64_t least_resident_bytes = 64;

inline std::optional<int64_t> constant_bytes(clang::QualType type,
                                             const clang::ASTContext& context) {
  if (type->isVoidType() || type->isFunctionType()) return 1;
  if (type->isIncompleteType() || !type->isConstantSizeType()) return std::nullopt;
  return context.getTypeSizeInChars(type).getQuantity();
}

// Whether it names an array whose subscripts stay within its type. The last of a struct may be
// longer.
inline bool has_true_length(const clang::Expr& array) {
  const auto* member = dyn_cast<clang::MemberExpr>(array.IgnoreParenImpCasts());
  const auto* field =
      member != nullptr ? dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
  const auto* type =
      field != nullptr ? field->getASTContext().getAsConstantArrayType(field->getType()) : nullptr;
  if (type == nullptr || field->getParent()->isUnion()) return false;
  const clang::VarDecl* root = variable_named(variable_in(member));
  return (root != nullptr && !root->getType()->isReferenceType()) ||
         llvm::any_of(field->getParent()->fields(), [&](const clang::FieldDecl* it) {
           return it->getFieldIndex() > field->getFieldIndex();
         });
}

// The variables of a function whose address it takes, or binds a reference to.
class Escapes {
 public:
  explicit Escapes(const clang::FunctionDecl& function) {
    scan(function.getBody(), false);
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(&function)) {
      for (const clang::CXXCtorInitializer* it : constructor->inits()) scan(it->getInit(), true);
    }
  }

  bool has(const clang::VarDecl& variable) const { return escaped_.contains(&variable); }

 private:
  // `is_kept`: the parent wants an lvalue for more than one read or write.
  void scan(const clang::Stmt* stmt, bool is_kept) {
    if (stmt == nullptr || is_unevaluated(*stmt)) return;
    if (const clang::VarDecl* variable = variable_named(stmt); variable != nullptr && is_kept)
      escaped_.insert(variable);
    const auto* cast = dyn_cast<clang::CastExpr>(stmt);
    const auto* unary = dyn_cast<clang::UnaryOperator>(stmt);
    const auto* binary = dyn_cast<clang::BinaryOperator>(stmt);
    const auto* expr = dyn_cast<clang::Expr>(stmt);
    const bool passes_on = is_kept && expr != nullptr && expr->isGLValue();
    if (binary != nullptr && (binary->isAssignmentOp() || binary->isCommaOp())) {
      scan(binary->getLHS(), passes_on && !binary->isCommaOp());
      scan(binary->getRHS(), passes_on);
      return;
    }
    bool keeps = expr != nullptr || isa<clang::DeclStmt, clang::ReturnStmt, clang::AsmStmt>(stmt);
    if (isa<clang::ParenExpr, clang::ConditionalOperator, clang::FullExpr>(stmt) ||
        (unary != nullptr && unary->isIncrementDecrementOp()))
      keeps = passes_on;
    if (cast != nullptr &&
        llvm::is_contained({clang::CK_LValueToRValue, clang::CK_ToVoid}, cast->getCastKind()))
      keeps = false;
    for (const clang::Stmt* child : stmt->children()) scan(child, keeps);
  }

  llvm::DenseSet<const clang::VarDecl*> escaped_;
};

// Whether an automatic variable is worth telling the runtime of, so that it can stay on the device.
inline bool is_large_array(const clang::VarDecl& variable) {
  constexpr int64_t least_bytes = 256, least_text_bytes = 4097;
  const clang::ASTContext& context = variable.getASTContext();
  const clang::QualType cell = context.getBaseElementType(variable.getType());
  if (cell->isReferenceType() || cell.isVolatileQualified()) return false;
  const clang::RecordDecl* record = cell->getAsRecordDecl();
  if (record != nullptr && is_in_system_header(*record) &&
      !llvm::is_contained({"array", "complex"}, record->getName()))
    return false;
  return constant_bytes(variable.getType(), context).value_or(least_text_bytes) >=
         (cell->isCharType() ? least_text_bytes : least_bytes);
}

}  // namespace heddle::frontend
