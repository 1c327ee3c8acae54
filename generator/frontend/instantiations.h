// One text serves every instantiation of a template, so a call that is put in it must tell them
// apart when it is compiled:  if constexpr (__is_same(T, float)) ..
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/QualTypeNames.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <optional>
#include <string>
#include <vector>

namespace heddle::frontend {

// Spells types and template arguments for the body of one function.
class InstantiationTests {
 public:
  explicit InstantiationTests(const clang::FunctionDecl& written)
      : written_(written), context_(written.getASTContext()) {}

  // A constant expression that holds in `instance` and in no other, or nothing if there is none.
  // It is empty if there is nothing to test.
  std::optional<std::string> picking(const clang::FunctionDecl& instance,
                                     llvm::ArrayRef<const clang::FunctionDecl*> all) const {
    const std::vector<std::string> own = tests_of(instance);
    const auto differs = [](const auto& pair) {
      return !std::get<0>(pair).empty() && std::get<0>(pair) != std::get<1>(pair);
    };
    for (const clang::FunctionDecl* other : all) {
      const std::vector<std::string> others = tests_of(*other);
      if (other != &instance && llvm::none_of(llvm::zip(own, others), differs)) return std::nullopt;
    }
    return llvm::join(llvm::make_filter_range(own, [](auto& it) { return !it.empty(); }), " && ");
  }

  // Empty if the type has no name that the body could use.
  std::string spelled(clang::QualType type) const {
    clang::PrintingPolicy policy = context_.getPrintingPolicy();
    policy.SuppressUnwrittenScope = 1;
    policy.SuppressDefaultTemplateArgs = 0;
    type = type.getCanonicalType();
    return has_name(type) ? clang::TypeName::getFullyQualifiedName(type, context_, policy,
                                                                   /*WithGlobalNsPrefix=*/true)
                          : "";
  }

 private:
  // One for the class and one for each template parameter; empty where none can be written.
  std::vector<std::string> tests_of(const clang::FunctionDecl& instance) const {
    std::vector<std::string> tests;
    const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&instance);
    if (method != nullptr && written_.getDeclContext()->isDependentContext()) {
      // Inside a class template, its bare name stands for the instantiation.
      tests.push_back(
          is_same(method->getParent()->getName(), context_.getRecordType(method->getParent())));
    }
    const clang::FunctionTemplateDecl* pattern = written_.getDescribedFunctionTemplate();
    const clang::TemplateArgumentList* arguments = instance.getTemplateSpecializationArgs();
    if (pattern == nullptr || arguments == nullptr) return tests;
    for (const auto& [parameter, argument] :
         llvm::zip(pattern->getTemplateParameters()->asArray(), arguments->asArray())) {
      tests.push_back(parameter->isImplicit() ? "" : has_value(parameter->getName(), argument));
    }
    return tests;
  }

  std::string has_value(llvm::StringRef name, const clang::TemplateArgument& argument) const {
    if (argument.getKind() == clang::TemplateArgument::Type) {
      return is_same(name, argument.getAsType());
    }
    if (name.empty() || argument.getKind() != clang::TemplateArgument::Integral ||
        argument.getAsIntegral().getBitWidth() > 64) {
      return "";
    }
    return fmt::format("(unsigned long){} == {}UL", name.str(),
                       argument.getAsIntegral().extOrTrunc(64).getZExtValue());
  }

  std::string is_same(llvm::StringRef name, clang::QualType type) const {
    const std::string spelling = spelled(type);
    return name.empty() || spelling.empty()
               ? ""
               : fmt::format("__is_same({}, {})", name.str(), spelling);
  }

  bool has_name(clang::QualType type) const {
    if (type->isPointerType() || type->isReferenceType()) return has_name(type->getPointeeType());
    if (const clang::ConstantArrayType* array = context_.getAsConstantArrayType(type)) {
      return has_name(array->getElementType());
    }
    const clang::TagDecl* tag = type->getAsTagDecl();
    return tag != nullptr ? has_name(*tag) : type->isBuiltinType() && !type->isNullPtrType();
  }

  bool has_name(const clang::TagDecl& tag) const {
    const clang::NamedDecl* named = tag.getCanonicalDecl();
    if (const auto* instance = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&tag)) {
      const auto is_named = [&](const clang::TemplateArgument& it) { return has_name(it); };
      if (!llvm::all_of(instance->getTemplateArgs().asArray(), is_named)) return false;
      named = instance->getSpecializedTemplate()->getCanonicalDecl();
    } else if (tag.getIdentifier() == nullptr) {
      named = tag.getTypedefNameForAnonDecl();
    }
    const auto* outer = llvm::dyn_cast<clang::TagDecl>(tag.getDeclContext());
    return named != nullptr && named->getLocation().isValid() &&
           tag.getParentFunctionOrMethod() == nullptr &&
           (outer == nullptr || (named->getAccess() == clang::AS_public && has_name(*outer))) &&
           context_.getSourceManager().isBeforeInTranslationUnit(named->getLocation(),
                                                                 written_.getBody()->getBeginLoc());
  }

  bool has_name(const clang::TemplateArgument& argument) const {
    switch (argument.getKind()) {
      case clang::TemplateArgument::Type: return has_name(argument.getAsType());
      case clang::TemplateArgument::Integral: return argument.getIntegralType()->isBuiltinType();
      default: return false;
    }
  }

  const clang::FunctionDecl& written_;
  const clang::ASTContext& context_;
};

}  // namespace heddle::frontend
