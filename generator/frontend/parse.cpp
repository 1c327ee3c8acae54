// Runs Clang on one file, and records the tokens and pragmas on the way.
#include "generator/frontend/parse.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Tooling/Tooling.h>
#include <fmt/core.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <exception>
#include <map>

#include "generator/frontend/compiler_flags.h"
#include "generator/frontend/loop_census.h"
#include "generator/frontend/reading.h"

namespace heddle::frontend {
namespace {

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
struct Run {
  const FrontendRequest& request;
  Diagnostics& diagnostics;
  Locator locator;
  Transcript transcript;
  std::vector<Diagnostic> errors;  // Clang's.
  ParsedFile parsed;
  std::exception_ptr failure;  // Clang's frames cannot be unwound.
};

Diagnostic invalid_source(ir::SourceLocation location, std::string message) {
  return {Severity::Error, std::move(location), std::move(message), {}, "invalid-source"};
}

class ErrorCollector : public clang::DiagnosticConsumer {
 public:
  explicit ErrorCollector(Run& run) : run_(run) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& info) override {
    llvm::SmallString<128> message;
    info.FormatDiagnostic(message);
    const ir::SourceLocation location =
        info.hasSourceManager() ? run_.locator.locate(info.getSourceManager(), info.getLocation())
                                : ir::SourceLocation{};
    if (level >= clang::DiagnosticsEngine::Error) {
      run_.errors.push_back(invalid_source(location, message.str().str()));
    } else if (level == clang::DiagnosticsEngine::Note && !run_.errors.empty()) {
      run_.errors.back().notes.push_back({location, message.str().str()});
    }
  }

 private:
  Run& run_;
};

// Reads ahead with a lexer of its own, since the parser already has a handler for "omp".
class PragmaRecorder : public clang::PPCallbacks {
 public:
  PragmaRecorder(clang::Preprocessor& preprocessor, Transcript& transcript)
      : preprocessor_(preprocessor), transcript_(transcript) {}

  void PragmaDirective(Where where, clang::PragmaIntroducerKind introducer) override {
    const clang::SourceManager& sources = preprocessor_.getSourceManager();
    if (introducer == clang::PIK___pragma || sources.isInSystemHeader(where)) return;
    std::vector<Clause> clauses =
        clauses_ahead(*static_cast<clang::Lexer*>(preprocessor_.getCurrentLexer()));
    if (clauses.empty()) return;
    transcript_.pragmas.push_back({clauses.front().name,
                                   sources.getExpansionLoc(where),
                                   {clauses.begin() + 1, clauses.end()},
                                   transcript_.tokens.size()});
  }

 private:
  std::vector<Clause> clauses_ahead(const clang::Lexer& current) const {
    const clang::SourceManager& sources = preprocessor_.getSourceManager();
    clang::Lexer ahead(sources.getLocForStartOfFile(sources.getMainFileID()),
                       preprocessor_.getLangOpts(), current.getBuffer().begin(),
                       current.getBufferLocation(), current.getBuffer().end());
    ahead.setParsingPreprocessorDirective(true);
    std::vector<Clause> clauses;
    int depth = 0;
    while (true) {
      clang::Token token{};
      ahead.LexFromRawLexer(token);
      if (token.isOneOf(clang::tok::eod, clang::tok::eof)) return clauses;
      const char* start = ahead.getBufferLocation() - token.getLength();
      // A token that follows a line's backslash starts with it.
      const llvm::StringRef text = llvm::StringRef(start, token.getLength()).ltrim("\\\r\n");
      const bool opens = token.is(clang::tok::l_paren) && !clauses.empty();
      const bool closes = token.is(clang::tok::r_paren) && depth > 0;
      if (opens) ++depth;
      if (closes) --depth;
      if ((opens && depth == 1) || (closes && depth == 0)) continue;
      if (depth == 0) {
        clauses.push_back({text.str(), current.getSourceLocation(start)});
      } else {
        clauses.back().arguments.push_back(text.str());
      }
      const bool is_operator = depth > 0 && (text == "min" || text == "max");
      if (token.is(clang::tok::raw_identifier) && !is_operator) {
        clauses.back().has_macro |= preprocessor_.isMacroDefined(text);
      }
    }
  }

  clang::Preprocessor& preprocessor_;
  Transcript& transcript_;
};

class Consumer : public clang::ASTConsumer {
 public:
  Consumer(clang::Preprocessor& preprocessor, Run& run)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), run_(run) {}

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (!run_.errors.empty()) return;
    try {
      describe_input();
      const auto locate = [this](Where where) { return run_.locator.locate(sources_, where); };
      run_.parsed.input.loops = LoopCensus(locate).take(context);
      run_.parsed.candidates = select_functions(
          {run_.request, context, preprocessor_, run_.transcript, locate}, run_.diagnostics);
    } catch (...) {
      run_.failure = std::current_exception();
    }
  }

 private:
  void describe_input() {
    InputFile& input = run_.parsed.input;
    input.source = run_.locator.file(sources_, sources_.getMainFileID());
    input.language = preprocessor_.getLangOpts().CPlusPlus != 0 ? Language::Cxx : Language::C;
    for (unsigned i = 0; i < sources_.local_sloc_entry_size(); ++i) {
      const clang::SrcMgr::SLocEntry& entry = sources_.getLocalSLocEntry(i);
      if (!entry.isFile()) continue;
      const clang::SrcMgr::FileInfo& file = entry.getFile();
      if (file.getIncludeLoc().isInvalid() || !file.getContentCache().OrigEntry) continue;
      if (!clang::SrcMgr::isSystem(file.getFileCharacteristic())) {
        input.headers.push_back(file.getName().str());
      } else if (!file.getName().starts_with(stand_in_folder)) {
        input.system_headers.push_back(file.getName().str());
      }
    }
  }

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  Run& run_;
};

class ReadAction : public clang::ASTFrontendAction {
 public:
  explicit ReadAction(Run& run) : run_(run) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    Transcript& transcript = run_.transcript;
    preprocessor.addPPCallbacks(std::make_unique<PragmaRecorder>(preprocessor, transcript));
    preprocessor.setTokenWatcher(
        [&transcript, &sources = compiler.getSourceManager()](const clang::Token& token) {
          if (token.isAnnotation() || sources.isInSystemHeader(token.getLocation())) return;
          transcript.token_numbers[token.getLocation()] = transcript.tokens.size();
          transcript.tokens.push_back(
              {token.getLocation(), token.getKind(),
               token.is(clang::tok::identifier) ? token.getIdentifierInfo() : nullptr});
        });
    return std::make_unique<Consumer>(preprocessor, run_);
  }

 private:
  Run& run_;
};

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files_with_stand_ins() {
  auto files =
      llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  const auto stand_ins = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  files->pushOverlay(stand_ins);
  for (const StandInHeader& header : stand_in_headers()) {
    stand_ins->addFile(header.path, 0, llvm::MemoryBuffer::getMemBufferCopy(header.text));
  }
  return files;
}

}  // namespace

ParsedFile parse(const std::string& path, const FrontendRequest& request,
                 Diagnostics& diagnostics) {
  const std::optional<Language> language = language_of(path);
  if (!language) {
    diagnostics.report(invalid_source({}, fmt::format("'{}' is not a C or C++ file", path)));
    return {};
  }
  Run run{request, diagnostics};
  ErrorCollector collector(run);
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions{},
                                                                   files_with_stand_ins());
  clang::tooling::ToolInvocation invocation(clang_command(path, *language, request.flags_of(path)),
                                            std::make_unique<ReadAction>(run), files.get());
  invocation.setDiagnosticConsumer(&collector);
  invocation.run();
  if (run.failure) std::rethrow_exception(run.failure);
  if (run.errors.empty() && !run.parsed.input.source) {
    run.errors.push_back(
        invalid_source({}, fmt::format("cannot parse '{}' with these flags", path)));
  }
  for (Diagnostic& error : run.errors) diagnostics.report(std::move(error));
  return std::move(run.parsed);
}

}  // namespace heddle::frontend
