// Runs Clang on one file, finds the functions to translate, and sees where a call can go in each.
#include "generator/frontend/parse.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>
#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <set>

#include "generator/frontend/compiler_flags.h"
#include "generator/frontend/translator.h"

namespace heddle::frontend {
namespace {

using llvm::dyn_cast;
using llvm::isa;
using Where = clang::SourceLocation;

// Turns Clang's locations into ones that outlive it.
class Locator {
 public:
  ir::SourceLocation locate(const clang::SourceManager& sources, Where where) {
    if (where.isInvalid()) return {};
    const auto [id, offset] = sources.getDecomposedLoc(sources.getFileLoc(where));
    return {file(sources, id), static_cast<int>(sources.getLineNumber(id, offset)),
            static_cast<int>(sources.getColumnNumber(id, offset))};
  }

  std::shared_ptr<const ir::SourceFile> file(const clang::SourceManager& sources,
                                             clang::FileID id) {
    auto& file = files_[id];
    if (!file) {
      file = std::make_shared<const ir::SourceFile>(
          ir::SourceFile{sources.getBufferName(sources.getLocForStartOfFile(id)).str(),
                         sources.getBufferData(id).str()});
    }
    return file;
  }

 private:
  std::map<clang::FileID, std::shared_ptr<const ir::SourceFile>> files_;
};

// What the callbacks of one run of Clang share.
struct Reading {
  const FrontendRequest& request;
  Locator locator;
  std::vector<Where> heddle_pragmas, scop_pragmas;
  std::vector<Diagnostic> errors;
  ParsedFile parsed;
  std::exception_ptr failure;  // Clang's frames cannot be unwound.
};

class ErrorCollector : public clang::DiagnosticConsumer {
 public:
  explicit ErrorCollector(Reading& reading) : reading_(reading) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& info) override {
    llvm::SmallString<128> message;
    info.FormatDiagnostic(message);
    const ir::SourceLocation location =
        info.hasSourceManager()
            ? reading_.locator.locate(info.getSourceManager(), info.getLocation())
            : ir::SourceLocation{};
    if (level >= clang::DiagnosticsEngine::Error) {
      reading_.errors.push_back({Severity::Error, location, message.str().str()});
    } else if (level == clang::DiagnosticsEngine::Note && !reading_.errors.empty()) {
      reading_.errors.back().notes.push_back({location, message.str().str()});
    }
  }

 private:
  Reading& reading_;
};

class PragmaRecorder : public clang::PragmaHandler {
 public:
  PragmaRecorder(llvm::StringRef name, std::vector<Where>& places, Reading& reading)
      : PragmaHandler(name), places_(places), reading_(reading) {}

  void HandlePragma(clang::Preprocessor& preprocessor, clang::PragmaIntroducer introducer,
                    clang::Token& token) override {
    const clang::SourceManager& sources = preprocessor.getSourceManager();
    places_.push_back(sources.getExpansionLoc(introducer.Loc));
    preprocessor.LexUnexpandedToken(token);
    if (token.is(clang::tok::eod) || getName() != "heddle") return;
    reading_.errors.push_back(
        {Severity::Error, reading_.locator.locate(sources, token.getLocation()),
         fmt::format("unknown word '{}' in '#pragma heddle'", preprocessor.getSpelling(token))});
  }

 private:
  std::vector<Where>& places_;
  Reading& reading_;
};

// In source order, with the members of namespaces and classes after them.
void collect_declarations(const clang::DeclContext& context, const clang::SourceManager& sources,
                          std::vector<const clang::Decl*>& found) {
  for (const clang::Decl* decl : context.decls()) {
    if (decl->isImplicit() || sources.isInSystemHeader(decl->getLocation())) continue;
    found.push_back(decl);
    if (const auto* pattern = dyn_cast<clang::ClassTemplateDecl>(decl)) {
      decl = pattern->getTemplatedDecl();
    }
    if (isa<clang::NamespaceDecl, clang::LinkageSpecDecl, clang::RecordDecl>(decl)) {
      collect_declarations(*llvm::cast<clang::DeclContext>(decl), sources, found);
    }
  }
}

const clang::FunctionDecl* definition_in(const clang::Decl* decl) {
  const auto* linkage = dyn_cast<clang::LinkageSpecDecl>(decl);
  if (linkage != nullptr && !linkage->hasBraces() && !linkage->decls_empty()) {
    decl = *linkage->decls_begin();
  }
  const clang::FunctionDecl* function = decl->getAsFunction();
  const bool is_defined = function != nullptr && function->doesThisDeclarationHaveABody() &&
                          function->getBody() != nullptr;
  return is_defined ? function : nullptr;
}

bool holds_loop(const clang::Stmt* stmt) {
  return stmt != nullptr &&
         (isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(stmt) ||
          llvm::any_of(stmt->children(), holds_loop));
}

class Selector : public clang::ASTConsumer {
 public:
  Selector(clang::CompilerInstance& compiler, Reading& reading)
      : compiler_(compiler), sources_(compiler.getSourceManager()), reading_(reading) {}

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (!reading_.errors.empty()) return;
    try {
      describe_input();
      collect_declarations(*context.getTranslationUnitDecl(), sources_, declarations_);
      select_functions();
    } catch (...) {
      reading_.failure = std::current_exception();
    }
  }

 private:
  ir::SourceLocation locate(Where where) { return reading_.locator.locate(sources_, where); }
  bool is_cxx() const { return compiler_.getLangOpts().CPlusPlus != 0; }

  bool is_before(Where first, Where second) const {
    return sources_.isBeforeInTranslationUnit(sources_.getExpansionLoc(first),
                                              sources_.getExpansionLoc(second));
  }

  bool encloses(const clang::Decl& decl, Where where) const {
    return is_before(decl.getBeginLoc(), where) && is_before(where, decl.getEndLoc());
  }

  bool is_in_main_file(Where where) const {
    return sources_.isWrittenInMainFile(sources_.getExpansionLoc(where));
  }

  void describe_input() {
    InputFile& input = reading_.parsed.input;
    input.source = reading_.locator.file(sources_, sources_.getMainFileID());
    input.language = is_cxx() ? Language::Cxx : Language::C;
    for (unsigned i = 0; i < sources_.local_sloc_entry_size(); ++i) {
      const clang::SrcMgr::SLocEntry& entry = sources_.getLocalSLocEntry(i);
      if (!entry.isFile()) continue;
      const clang::SrcMgr::FileInfo& file = entry.getFile();
      if (file.getIncludeLoc().isValid() && file.getContentCache().OrigEntry &&
          !clang::SrcMgr::isSystem(file.getFileCharacteristic())) {
        input.headers.push_back(file.getName().str());
      }
    }
  }

  // The definition that starts right after the pragma, if one does.
  const clang::FunctionDecl* function_after(Where pragma) const {
    const clang::Decl* next = nullptr;
    for (const clang::Decl* decl : declarations_) {
      const Where begin = decl->getBeginLoc();
      if (begin.isInvalid()) continue;
      if (decl->getAsFunction() != nullptr && encloses(*decl, pragma)) return nullptr;
      if (is_before(begin, pragma)) continue;
      if (next == nullptr || is_before(begin, next->getBeginLoc())) next = decl;
    }
    const bool is_in_same_file =
        next != nullptr &&
        sources_.isWrittenInSameFile(pragma, sources_.getExpansionLoc(next->getBeginLoc()));
    return is_in_same_file ? definition_in(next) : nullptr;
  }

  bool is_named_or_has_scop(const clang::FunctionDecl& function) const {
    const std::vector<std::string>& names = reading_.request.functions;
    return llvm::is_contained(names, function.getNameAsString()) ||
           llvm::is_contained(names, function.getQualifiedNameAsString()) ||
           llvm::any_of(reading_.scop_pragmas, [&](Where at) { return encloses(function, at); });
  }

  void select_functions() {
    std::set<const clang::FunctionDecl*> marked;
    for (const Where pragma : reading_.heddle_pragmas) {
      if (const clang::FunctionDecl* function = function_after(pragma)) {
        marked.insert(function);
        continue;
      }
      reading_.errors.push_back({Severity::Error, locate(pragma),
                                 "'#pragma heddle' must come right before a function definition"});
    }
    for (const clang::Decl* decl : declarations_) {
      const clang::FunctionDecl* function = definition_in(decl);
      if (function == nullptr || isa<clang::LinkageSpecDecl>(decl)) continue;
      const bool is_marked = marked.contains(function) || is_named_or_has_scop(*function);
      if (is_marked ||
          (marked.empty() && !function->isMain() && is_in_main_file(function->getLocation()) &&
           holds_loop(function->getBody()))) {
        add_candidate(*function, is_marked);
      }
    }
  }

  void add_candidate(const clang::FunctionDecl& function, bool is_marked) {
    Candidate candidate{
        {function.getNameAsString()}, function.getQualifiedNameAsString(), is_marked};
    try {
      TranslatedFunction translated = Translator(compiler_.getASTContext(), [this](Where where) {
                                        return locate(where);
                                      }).translate(function);
      candidate.selected.call_site = call_site(function, translated);
      candidate.selected.function = std::move(translated.function);
    } catch (const Refusal& refusal) {
      candidate.refusal = refusal.diagnostic;
    }
    reading_.parsed.candidates.push_back(std::move(candidate));
  }

  CallSite call_site(const clang::FunctionDecl& function, const TranslatedFunction& translated) {
    CallSite site{.returned = translated.returned};
    const auto obstruct = [&](std::string_view why) {
      site.obstacle = {Severity::Error, translated.function.location,
                       fmt::format("cannot add a call to the device to '{}': {}",
                                   translated.function.name, why)};
    };
    const Where brace = function.getBody()->getBeginLoc();
    if (brace.isMacroID() || !is_in_main_file(brace)) {
      obstruct("its opening brace comes from a macro or a header");
      return site;
    }
    site.offset = sources_.getFileOffset(brace) +
                  clang::Lexer::MeasureTokenLength(brace, sources_, compiler_.getLangOpts());
    if (function.isConstexpr()) obstruct("it is constexpr");
    if (is_cxx() && function.getReturnType()->isEnumeralType()) obstruct("it returns an enum");
    for (size_t i = 0; i < translated.captures.size(); ++i) {
      if (translated.captures[i].root == nullptr) continue;
      const clang::VarDecl& origin = *translated.captures[i].root;
      site.arguments.push_back(argument_for(origin, translated.function.parameters[i].var.type));
      if (!can_name(origin, function)) {
        obstruct(fmt::format("'{}' cannot be named at its start", origin.getNameAsString()));
      }
    }
    return site;
  }

  CallArgument argument_for(const clang::VarDecl& origin, const ir::Type& type) const {
    if (isa<clang::ParmVarDecl>(origin)) {
      return {origin.getName().empty() ? "0" : origin.getNameAsString(), type};
    }
    std::string name = is_cxx() ? "::" : "";
    llvm::raw_string_ostream stream(name);
    clang::PrintingPolicy policy(compiler_.getLangOpts());
    policy.SuppressUnwrittenScope = 1;
    origin.printQualifiedName(stream, policy);
    const bool is_array = origin.getType()->isArrayType();
    return {name, type, is_array, !is_array && !origin.getType().isConstQualified()};
  }

  // Whether the variable's name means that variable just inside the function's opening brace.
  bool can_name(const clang::VarDecl& variable, const clang::FunctionDecl& function) const {
    if (variable.getIdentifier() == nullptr) return true;
    const Where brace = function.getBody()->getBeginLoc();
    const clang::MacroInfo* macro = compiler_.getPreprocessor()
                                        .getMacroDefinitionAtLoc(variable.getIdentifier(), brace)
                                        .getMacroInfo();
    if (macro != nullptr && macro->isObjectLike()) return false;
    if (isa<clang::ParmVarDecl>(variable)) return true;
    const auto hides = [&](const clang::ParmVarDecl* parameter) {
      return !is_cxx() && parameter->getIdentifier() == variable.getIdentifier();
    };
    const auto is_visible = [&](const clang::VarDecl* declaration) {
      return !declaration->isLocalExternDecl() && is_before(declaration->getLocation(), brace);
    };
    return !variable.isStaticDataMember() && !isa<clang::VarTemplateSpecializationDecl>(variable) &&
           llvm::none_of(function.parameters(), hides) &&
           llvm::any_of(variable.redecls(), is_visible);
  }

  clang::CompilerInstance& compiler_;
  const clang::SourceManager& sources_;
  Reading& reading_;
  std::vector<const clang::Decl*> declarations_;
};

class ReadAction : public clang::ASTFrontendAction {
 public:
  explicit ReadAction(Reading& reading) : reading_(reading) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    // The preprocessor takes ownership of its handlers.
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    preprocessor.AddPragmaHandler(new PragmaRecorder("heddle", reading_.heddle_pragmas, reading_));
    preprocessor.AddPragmaHandler(new PragmaRecorder("scop", reading_.scop_pragmas, reading_));
    return std::make_unique<Selector>(compiler, reading_);
  }

 private:
  Reading& reading_;
};

}  // namespace

ParsedFile parse(const std::string& path, const FrontendRequest& request,
                 Diagnostics& diagnostics) {
  const std::optional<Language> language = language_of(path);
  if (!language) {
    diagnostics.report({Severity::Error, {}, fmt::format("'{}' is not a C or C++ file", path)});
    return {};
  }
  Reading reading{request};
  ErrorCollector collector(reading);
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions{});
  clang::tooling::ToolInvocation invocation(clang_command(path, *language, request.flags),
                                            std::make_unique<ReadAction>(reading), files.get());
  invocation.setDiagnosticConsumer(&collector);
  invocation.run();
  if (reading.failure) std::rethrow_exception(reading.failure);
  if (reading.errors.empty() && !reading.parsed.input.source) {
    reading.errors.push_back(
        {Severity::Error, {}, fmt::format("cannot parse '{}' with these flags", path)});
  }
  for (Diagnostic& error : reading.errors) diagnostics.report(std::move(error));
  return std::move(reading.parsed);
}

}  // namespace heddle::frontend
