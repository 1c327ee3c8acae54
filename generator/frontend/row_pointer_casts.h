// g++ takes two pointers to rows of variable length for one type, and Clang does not. So where
// Clang has refused such a declaration, the next reading casts its value:
//
//   double (*u)[n] = (double (*)[n])p;    =>    double (*u)[n] = (__typeof__(u))(double (*)[n])p;
#pragma once

#include <clang/AST/Type.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Lex/Preprocessor.h>

#include <optional>
#include <set>
#include <string>
#include <utility>

namespace heddle::frontend {

class RowPointerCasts {
 public:
  // Tells whether another reading would now get past this error.
  bool learn_from(const clang::Diagnostic& error) {
    if (error.getID() != clang::diag::err_init_conversion_failed) return false;
    const auto type_at = [&](unsigned at) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): that is how a diagnostic holds a type.
      return clang::QualType::getFromOpaquePtr(reinterpret_cast<void*>(error.getRawArg(at)));
    };
    const auto is_row_pointer = [&](unsigned at) {
      return error.getArgKind(at) == clang::DiagnosticsEngine::ak_qualtype &&
             type_at(at)->isPointerType() && type_at(at)->isVariablyModifiedType();
    };
    const auto cell_at = [&](unsigned at) {
      return type_at(at)->getPointeeType()->getBaseElementTypeUnsafe()->getCanonicalTypeInternal();
    };
    return is_row_pointer(1) && is_row_pointer(3) && cell_at(1) == cell_at(3) &&
           names_.insert(place_of(error.getLocation(), error.getSourceManager())).second;
  }

  // Takes each token that the parser gets.
  void follow(const clang::Token& token, clang::Preprocessor& preprocessor) {
    if (names_.empty()) return;
    if (token.is(clang::tok::identifier) &&
        names_.contains(place_of(token.getLocation(), preprocessor.getSourceManager())))
      name_ = token;
    if (token.isOneOf(clang::tok::semi, clang::tok::l_brace)) name_.reset();
    if (!name_ || token.isNot(clang::tok::equal)) return;
    using namespace clang::tok;
    // Each goes before those that were entered earlier.
    for (const TokenKind kind : {r_paren, r_paren, identifier, l_paren, kw_typeof, l_paren}) {
      clang::Token added = kind == identifier ? *name_ : token;
      added.setKind(kind);
      if (kind == kw_typeof) added.setIdentifierInfo(preprocessor.getIdentifierInfo("__typeof__"));
      added.setFlag(clang::Token::IsReinjected);
      preprocessor.EnterToken(added, /*IsReinject=*/true);
    }
    name_.reset();
  }

 private:
  using Place = std::pair<std::string, unsigned>;

  static Place place_of(clang::SourceLocation where, const clang::SourceManager& sources) {
    const clang::SourceLocation spelled = sources.getSpellingLoc(where);
    return {sources.getFilename(spelled).str(), sources.getFileOffset(spelled)};
  }

  std::set<Place> names_;  // Of the variables.
  std::optional<clang::Token> name_;
};

}  // namespace heddle::frontend
