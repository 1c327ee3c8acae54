#include "generator/frontend/import_callees.h"

#include <clang/AST/ASTImporter.h>
#include <clang/AST/ASTImporterSharedState.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>
#include <fmt/core.h>
#include <llvm/Support/xxhash.h>

#include <memory>
#include <set>
#include <utility>

#include "generator/frontend/byte_order.h"
#include "generator/frontend/float_environment.h"
#include "generator/frontend/host/gcc_options.h"
#include "generator/frontend/imported.h"
#include "generator/frontend/region_search.h"

namespace heddle::frontend {
namespace {

// A note stays with its declaration, so the translator needs no table of them.
void leave_note(const clang::Decl& decl, const std::string& text) {
  const_cast<clang::Decl&>(decl).addAttr(
      clang::AnnotateAttr::CreateImplicit(decl.getASTContext(), text, nullptr, 0));
}

std::optional<std::string> note_on(const clang::Decl& decl) {
  for (const auto* it : decl.specific_attrs<clang::AnnotateAttr>()) {
    if (it->isImplicit()) return it->getAnnotation().str();
  }
  return std::nullopt;
}

// A call names the type of a container, whose header the calling file may not include.
bool holds_library_class(clang::QualType type, llvm::DenseSet<const clang::Decl*>& seen) {
  while (type->isPointerType() || type->isReferenceType() || type->isArrayType()) {
    type = type->isArrayType() ? type->getAsArrayTypeUnsafe()->getElementType()
                               : type->getPointeeType();
  }
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || !seen.insert(record).second) return false;
  const auto holds_one = [&](clang::QualType part) { return holds_library_class(part, seen); };
  return record->isInStdNamespace() ||
         llvm::any_of(record->fields(), [&](auto* it) { return holds_one(it->getType()); }) ||
         llvm::any_of(record->bases(), [&](auto& it) { return holds_one(it.getType()); });
}

// As the end of its own file can name it. Empty if that cannot.
std::string name_at_end(const clang::VarDecl& global) {
  llvm::DenseSet<const clang::Decl*> seen;
  if (llvm::all_of(global.redecls(), [](const auto* it) { return it->isLocalExternDecl(); }) ||
      global.getIdentifier() == nullptr || global.isImplicit() ||
      global.getTemplateSpecializationKind() != clang::TSK_Undeclared ||
      holds_library_class(global.getType(), seen))
    return {};
  for (const clang::Decl* it = &global; it->getDeclContext()->isRecord();
       it = cast<clang::Decl>(it->getDeclContext())) {
    if (it->getAccess() != clang::AS_public) return {};
  }
  const clang::ASTContext& context = global.getASTContext();
  if (!context.getLangOpts().CPlusPlus) return global.getNameAsString();
  std::string name = "::";
  llvm::raw_string_ostream stream(name);
  global.getNameForDiagnostic(stream, policy_of(context), /*Qualified=*/true);
  return name;
}

class Importer : public clang::ASTImporter {
 public:
  Importer(clang::ASTContext& to, const Reading& from, size_t input,
           std::shared_ptr<clang::ASTImporterSharedState> state,
           std::vector<ImportedGlobal>& globals)
      : ASTImporter(to, to.getSourceManager().getFileManager(), from.context,
                    from.context.getSourceManager().getFileManager(), /*MinimalImport=*/false,
                    std::move(state)),
        input_(input),
        globals_(globals) {
    // In C, two files may give one name to different types and enumerators.
    setODRHandling(ODRHandlingType::Liberal);
  }

  void Imported(clang::Decl* from, clang::Decl* to) override {
    const auto* global = dyn_cast<clang::VarDecl>(from);
    if (!is_global(global) || note_on(*to) ||
        to->getLocation() != llvm::expectedToOptional(Import(from->getLocation())))
      return;
    const std::string name = name_at_end(*global);
    if (name.empty()) return leave_note(*to, "");
    const clang::SourceManager& sources = getFromContext().getSourceManager();
    const std::string accessor = fmt::format(
        "heddle_address_{:016x}",
        llvm::xxh3_64bits(fmt::format("{} {} {}", input_, name,
                                      sources.getBufferData(sources.getMainFileID()).str())));
    leave_note(*to, accessor);
    globals_.push_back({input_, name, accessor});
  }

 private:
  size_t input_;
  std::vector<ImportedGlobal>& globals_;
};

bool means_the_same(const clang::ASTContext& one, const clang::ASTContext& other) {
  const auto meaning = [](const clang::ASTContext& context) {
    const clang::LangOptions& it = context.getLangOpts();
    return std::tuple(it.isSignedOverflowDefined(), +it.CharIsSigned, +it.ShortEnums, +it.WCharSize,
                      +it.PackStruct, +it.MSBitfields, context.getTypeSize(context.LongTy));
  };
  return meaning(one) == meaning(other);
}

bool keeps_static_local(const clang::Stmt& stmt) {
  const clang::VarDecl* variable = variable_named(&stmt);
  return variable != nullptr && variable->isStaticLocal() &&
         !variable->getType().isConstant(variable->getASTContext());
}

// Empty if the function can be imported.
std::string obstacle_to(const clang::FunctionDecl& function, const Reading& from,
                        const Reading& to) {
  if (from.context.getLangOpts().CPlusPlus != to.context.getLangOpts().CPlusPlus)
    return "one file is C and the other C++";
  if (!means_the_same(from.context, to.context))
    return "the two files are built with flags that give code different meanings";
  const clang::Stmt& body = *function.getBody();
  const auto is_obeyed = [&](const Pragma& it) { return from.transcript.obeyed.has(it.space); };
  if (reaches_pragma(body, from.transcript, is_obeyed) ||
      llvm::any_of(from.transcript.pragmas, [&](const Pragma& it) {
        return is_obeyed(it) && it.has_any({"threadprivate", "variant"});
      }))
    return "a directive of OpenMP or OpenACC bears on it";
  for (const char* option : {"-fwrapv", "-frounding-math"}) {
    if (find_gcc_option(function, body, option, from) != nullptr)
      return fmt::format("it is built with {}", option);
  }
  if (reaches(body, keeps_static_local)) return "it has a static variable";
  if (const auto refusal = float_refusal(body, from, ModeUse::ByFlags)) return refusal->message;
  try {
    check_byte_order(body, from);
  } catch (const Refusal& refusal) {
    return refusal.diagnostic.message;
  }
  // Other refusals may not hold for a call. Host code would only bring in much of the library.
  try {
    translator_for(from).translate(function);
  } catch (const Refusal& refusal) {
    if (refusal.diagnostic.code == "host-only-code") return refusal.diagnostic.message;
  } catch (const PastLimit& past) {
    return past.diagnostic.message;
  }
  return {};
}

class CalleeFinder {
 public:
  CalleeFinder(Reading& reading, const OtherInputs& others) : reading_(reading), others_(others) {}

  std::optional<std::vector<ImportedGlobal>> run(std::vector<const clang::Stmt*> code) && {
    while (!code.empty()) {
      std::vector<const clang::FunctionDecl*> lacking;
      reaches(*code.back(), [&](const clang::Stmt& stmt) {
        const clang::FunctionDecl* callee = callee_of(stmt);
        if (callee != nullptr && !callee->hasBody() && callee->getBuiltinID() == 0 &&
            asked_.insert(callee->getCanonicalDecl()).second)
          lacking.push_back(callee);
        return false;
      });
      code.pop_back();
      for (const clang::FunctionDecl* callee : lacking) {
        if (!callee->hasBody()) import(*callee);
        if (callee->hasBody()) code.push_back(callee->getBody());
      }
    }
    if (importers_.empty()) return std::nullopt;
    return std::move(globals_);
  }

 private:
  void import(const clang::FunctionDecl& callee) {
    const std::string symbol = symbols_.getName(&callee);
    const auto definers = others_.definers.find(symbol);
    if (definers == others_.definers.end() || callee.isWeak()) return;
    const auto note = [&](const std::string& why) { leave_note(*callee.getCanonicalDecl(), why); };
    if (definers->second.size() > 1) return note("several inputs define it");
    const size_t input = definers->second.front();
    const std::optional<Exporter> exporter = others_.open(input);
    if (!exporter || !exporter->exports->contains(symbol)) return;
    const Reading& from = *exporter->reading;
    const clang::FunctionDecl& definition = *exporter->exports->at(symbol);
    std::string why = obstacle_to(definition, from, reading_);
    if (why.empty()) {
      if (llvm::Error error = importer_for(input, from).Import(&definition).takeError()) {
        llvm::consumeError(std::move(error));
        why = "Clang cannot copy it";
      } else if (!callee.hasBody()) {
        why = "the two files give it different types";
      }
      if (!from.other_compiler.empty()) reading_.other_compiler = from.other_compiler;
    }
    const ir::SourceLocation at = from.locate(definition.getLocation());
    if (!why.empty()) note(fmt::format("it is at {}:{}, but {}", at.file->name, at.line, why));
  }

  Importer& importer_for(size_t input, const Reading& from) {
    if (!state_) {
      state_ = std::make_shared<clang::ASTImporterSharedState>(
          *reading_.context.getTranslationUnitDecl());
    }
    return importers_.try_emplace(input, reading_.context, from, input, state_, globals_)
        .first->second;
  }

  Reading& reading_;
  const OtherInputs& others_;
  clang::ASTNameGenerator symbols_{reading_.context};
  llvm::DenseSet<const clang::FunctionDecl*> asked_;
  std::shared_ptr<clang::ASTImporterSharedState> state_;
  std::vector<ImportedGlobal> globals_;
  std::map<size_t, Importer> importers_;
};

}  // namespace

std::optional<std::string> accessor_of(const clang::VarDecl& declaration) {
  return note_on(declaration);
}

std::string why_no_body(const clang::FunctionDecl& function) {
  return note_on(*function.getCanonicalDecl())
      .value_or("define it here, in a header or in another input");
}

Exports exports_of(clang::ASTContext& context) {
  clang::ASTNameGenerator symbols(context);
  Exports exports;
  for (const clang::FunctionDecl* it : declared_functions(context)) {
    if (!it->doesThisDeclarationHaveABody() || it->getBody() == nullptr ||
        it->isDependentContext() || it->isWeak())
      continue;
    const clang::GVALinkage linkage = context.GetGVALinkageForFunction(it);
    if (linkage == clang::GVA_StrongExternal || linkage == clang::GVA_StrongODR)
      exports.emplace(symbols.getName(it), it);
  }
  return exports;
}

std::optional<std::vector<ImportedGlobal>> import_callees(llvm::ArrayRef<const clang::Stmt*> code,
                                                          Reading& reading,
                                                          const OtherInputs& others) {
  if (others.definers.empty()) return std::nullopt;
  return CalleeFinder(reading, others).run(code.vec());
}

}  // namespace heddle::frontend
