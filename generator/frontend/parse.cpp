// Runs Clang on each file, and records the tokens and pragmas on the way.
#include "generator/frontend/parse.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Tooling/Tooling.h>
#include <fmt/core.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <exception>
#include <map>
#include <memory>
#include <utility>

#include "generator/frontend/host/compiler_flags.h"
#include "generator/frontend/host/host_macros.h"
#include "generator/frontend/import_callees.h"
#include "generator/frontend/loop_census.h"
#include "generator/frontend/pragma_recorder.h"
#include "generator/frontend/reading.h"
#include "generator/frontend/row_pointer_casts.h"
#include "generator/support/files.h"

#if LLVM_ADDRESS_SANITIZER_BUILD
// Clang's libraries use memory that the inline code of their headers has poisoned.
extern "C" const char* __asan_default_options() { return "allow_user_poisoning=0"; }
#endif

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

// A file's tree, and what that refers to. It outlives the run of Clang, for the other inputs.
struct Tree {
  std::shared_ptr<clang::CompilerInvocation> invocation;
  llvm::IntrusiveRefCntPtr<clang::DiagnosticsEngine> diagnostics;
  llvm::IntrusiveRefCntPtr<clang::FileManager> files;
  llvm::IntrusiveRefCntPtr<clang::SourceManager> sources;
  llvm::IntrusiveRefCntPtr<clang::TargetInfo> target;
  std::shared_ptr<clang::Preprocessor> preprocessor;
  llvm::IntrusiveRefCntPtr<clang::ASTContext> context;
};

// What the readings of one file in one language share.
struct Host {
  Compilation compilation;
  std::string path;
  HostCompiler compiler{host_command(compilation), path};
  HostMacros macros{compiler};
  RowPointerCasts casts;
};

// What the callbacks of one run of Clang share.
struct Run {
  const FrontendRequest& request;
  std::shared_ptr<Host> host;
  Locator locator;
  Transcript transcript;
  std::vector<Diagnostic> errors;  // Clang's.
  ParsedFile parsed;
  bool needs_another_reading = false;
  std::exception_ptr failure;  // Clang's frames cannot be unwound.
  std::optional<Tree> tree;
  std::unique_ptr<Reading> reading;
  Exports exports;
};

Diagnostic invalid_source(ir::SourceLocation location, std::string message,
                          std::string advice = {}) {
  return error_at(std::move(location), "invalid-source", std::move(message), std::move(advice));
}

Diagnostic cannot_ask_host(ir::SourceLocation location, const std::string& subject,
                           const std::string& why) {
  return {Severity::Error,
          std::move(location),
          fmt::format("'{}' depends on the host compiler, which cannot be asked", subject),
          {{{}, llvm::StringRef(why).rtrim().str()},
           {{}, "the host compiler is the one in CC or CXX, or in the database of -p"}},
          "host-compiler"};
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
      run_.needs_another_reading |= run_.host->casts.learn_from(info);
    } else if (level == clang::DiagnosticsEngine::Note && !run_.errors.empty()) {
      run_.errors.back().notes.push_back({location, message.str().str()});
    }
  }

 private:
  Run& run_;
};

// Unlike headers, these files get no place in the source manager.
class EmbedRecorder : public clang::PPCallbacks {
 public:
  explicit EmbedRecorder(std::vector<std::string>& paths) : paths_(paths) {}

  void EmbedDirective(Where /*where*/, llvm::StringRef /*name*/, bool /*is_angled*/,
                      clang::OptionalFileEntryRef file,
                      const clang::LexEmbedParametersResult& /*parameters*/) override {
    if (file) paths_.push_back(file->getName().str());
  }

  // It tells an empty file from another.
  void HasEmbed(Where /*where*/, llvm::StringRef /*name*/, bool /*is_angled*/,
                clang::OptionalFileEntryRef file) override {
    if (file) paths_.push_back(file->getName().str());
  }

 private:
  std::vector<std::string>& paths_;
};

// Also stops Clang, which has no limits of its own, before it runs out of stack or memory.
class TokenRecorder {
 public:
  TokenRecorder(const clang::Preprocessor& preprocessor, Run& run)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), run_(run) {}

  void operator()(const clang::Token& token) {
    if (!is_cut_off_ && !token.isAnnotation()) record(token);
    // The parser sees the token after this does, and winds up at the end of a file.
    if (is_cut_off_) {
      auto& end = const_cast<clang::Token&>(token);
      const Where where = end.getLocation();
      end.startToken();
      end.setKind(clang::tok::eof);
      end.setLocation(where);
    }
  }

 private:
  // Twice what Clang gives itself. Its time to look up a name grows with the depth.
  static constexpr uintptr_t most_stack_bytes = 16U << 20U;
  static constexpr int most_macro_tokens = 4'000'000;

  static uintptr_t stack_place() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

  // Quicker than following a token back through all the macros that it came from.
  Where place_in_file(Where where) const {
    clang::PreprocessorLexer* lexer =
        where.isMacroID() ? preprocessor_.getCurrentFileLexer() : nullptr;
    return lexer ? static_cast<clang::Lexer*>(lexer)->getSourceLocation() : where;
  }

  void record(const clang::Token& token) {
    const Where where = token.getLocation();
    if (stack_place() + most_stack_bytes < stack_start_)
      cut_off(where, "this nests too deeply to be parsed");
    if (sources_.isInSystemHeader(place_in_file(where)) && !run_.transcript.ends_in_directive())
      return;
    if (where.isMacroID() && ++macro_tokens_ > most_macro_tokens) {
      cut_off(where,
              fmt::format("this is past the limit of {} tokens from macros", most_macro_tokens));
    }
    Transcript& transcript = run_.transcript;
    transcript.token_numbers[where] = transcript.tokens.size();
    transcript.tokens.push_back(
        {where, token.getKind(),
         token.is(clang::tok::identifier) ? token.getIdentifierInfo() : nullptr});
  }

  void cut_off(Where where, std::string message) {
    is_cut_off_ = true;
    run_.errors.push_back(
        error_at(run_.locator.locate(sources_, where), "past-limit", std::move(message)));
    sources_.getDiagnostics().setSuppressAllDiagnostics(true);
  }

  const clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  Run& run_;
  uintptr_t stack_start_ = stack_place();
  int macro_tokens_ = 0;
  bool is_cut_off_ = false;
};

class Consumer : public clang::ASTConsumer {
 public:
  Consumer(clang::CompilerInstance& compiler, MacroWatcher& macros, Run& run)
      : compiler_(compiler),
        preprocessor_(compiler.getPreprocessor()),
        sources_(compiler.getSourceManager()),
        run_(run),
        macros_(macros) {}

  void HandleTranslationUnit(clang::ASTContext& context) override {
    try {
      const MacroFindings findings = check_macros();
      if (run_.needs_another_reading || !run_.errors.empty()) return;
      describe_input();
      const auto locate = [&run = run_, &sources = sources_](Where where) {
        return run.locator.locate(sources, where);
      };
      LoopCensus(locate).take(context, run_.parsed.input);
      run_.tree = Tree{compiler_.getInvocationPtr(),
                       &compiler_.getDiagnostics(),
                       &compiler_.getFileManager(),
                       &compiler_.getSourceManager(),
                       &compiler_.getTarget(),
                       compiler_.getPreprocessorPtr(),
                       &context};
      run_.reading = std::make_unique<Reading>(
          run_.request, context, preprocessor_, run_.transcript, locate, run_.host->compiler,
          has_x87_floats(run_.host->compilation), findings.other_compiler);
      if (run_.request.files.size() > 1) run_.exports = exports_of(context);
    } catch (...) {
      run_.failure = std::current_exception();
    }
  }

 private:
  MacroFindings check_macros() {
    MacroFindings findings = compare_with_host(macros_);
    run_.needs_another_reading |= findings.needs_another_reading;
    run_.parsed.input.flag_macros = findings.flag_macros;
    if (const auto& it = findings.unanswered)
      run_.errors = {cannot_ask_host(run_.locator.locate(sources_, it->where), it->macro, it->why)};
    return findings;
  }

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

  clang::CompilerInstance& compiler_;
  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  Run& run_;
  MacroWatcher& macros_;
};

class ReadAction : public clang::ASTFrontendAction {
 public:
  explicit ReadAction(Run& run) : run_(run) {}

 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    const Compilation& compilation = run_.host->compilation;
    preprocessor.addPPCallbacks(std::make_unique<PragmaRecorder>(
        preprocessor, compilation.compiler + compilation.flags, run_.transcript));
    preprocessor.addPPCallbacks(std::make_unique<EmbedRecorder>(run_.parsed.input.headers));
    MacroWatcher& macros = watch_macros(preprocessor, run_.host->macros);
    preprocessor.setPreprocessToken(true);
    // Only the parser's tokens are counted.
    preprocessor.setTokenWatcher([&preprocessor, &macros, &casts = run_.host->casts,
                                  record = TokenRecorder(preprocessor, run_),
                                  count = 0U](const clang::Token& token) mutable {
      if (std::exchange(count, preprocessor.getTokenCount()) != preprocessor.getTokenCount()) {
        record(token);
        casts.follow(token, preprocessor);
      } else {
        show_inner_token(macros, token);
      }
    });
    return std::make_unique<Consumer>(compiler, macros, run_);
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

// Clang skips NUL bytes, and then finds fault with all that is left.
void blame_encoding(std::vector<Diagnostic>& errors) {
  const auto file = errors.empty() ? nullptr : errors.front().location.file;
  const std::string_view why = file ? why_not_text(file->text) : "";
  if (why.empty()) return;
  errors = {invalid_source({}, fmt::format("'{}' {}", file->name, why),
                           "source files must be text; save them as UTF-8")};
}

void read(const Words& command, Run& run) {
  ErrorCollector collector(run);
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions{},
                                                                   files_with_stand_ins());
  clang::tooling::ToolInvocation invocation(command, std::make_unique<ReadAction>(run),
                                            files.get());
  invocation.setDiagnosticConsumer(&collector);
  invocation.run();
  if (run.tree) run.tree->diagnostics->setClient(new clang::IgnoringDiagConsumer);
  if (run.failure) std::rethrow_exception(run.failure);
}

std::unique_ptr<Run> parse_as(Language language, const std::string& path,
                              const FrontendRequest& request) {
  const auto host = std::make_shared<Host>(compilation_of(path, language, request), path);
  auto run = std::make_unique<Run>(request, host);
  Words command;
  try {
    command = clang_command(host->compilation, host->compiler);
  } catch (const std::runtime_error& error) {
    run->errors = {cannot_ask_host({}, path, error.what())};
    return run;
  }
  // Each reading but the last finds another of the host's macros, or a cast to add.
  for (read(command, *run); run->needs_another_reading; read(command, *run))
    run = std::make_unique<Run>(request, host);
  if (run->errors.empty() && !run->reading) {
    run->errors.push_back(
        invalid_source({}, fmt::format("cannot parse '{}' with these flags", path)));
  } else if (!run->errors.empty() && !host->macros.differing.empty()) {
    run->errors.front().notes.push_back(
        {{},
         fmt::format("Clang reads the branches of '#if' that '{}' takes", host->compiler.name())});
  }
  blame_encoding(run->errors);
  return run;
}

// Null if it reports an error.
std::unique_ptr<Run> parse_file(const std::string& path, const FrontendRequest& request,
                                Diagnostics& diagnostics) {
  std::vector<Diagnostic> errors;
  for (const Language language : languages_of(path, request.flags_of(path))) {
    std::unique_ptr<Run> run = parse_as(language, path, request);
    if (run->errors.empty()) return run;
    // The language that finds less fault is likelier to be the one that was meant.
    if (errors.empty() || run->errors.size() < errors.size()) errors = std::move(run->errors);
  }
  if (errors.empty()) {
    errors.push_back(invalid_source({}, fmt::format("'{}' is not a C or C++ file", path),
                                    "the name must end in .c, .cpp, .cc, .cxx, .h or .hpp"));
  }
  for (Diagnostic& error : errors) diagnostics.report(std::move(error));
  return nullptr;
}

}  // namespace

std::vector<ParsedFile> parse(const FrontendRequest& request, Diagnostics& diagnostics) {
  std::vector<std::unique_ptr<Run>> runs;
  OtherInputs others;
  for (const std::string& path : request.files) {
    const Run* run = runs.emplace_back(parse_file(path, request, diagnostics)).get();
    if (run == nullptr) continue;
    for (const auto& [symbol, function] : run->exports)
      others.definers[symbol].push_back(runs.size() - 1);
  }
  others.open = [&](size_t input) -> std::optional<Exporter> {
    std::unique_ptr<Run>& run = runs[input];
    if (!run) run = parse_file(request.files[input], request, diagnostics);
    if (!run) return std::nullopt;
    return Exporter{run->reading.get(), &run->exports};
  };
  std::vector<ParsedFile> files(runs.size());
  for (const auto& [run, file] : llvm::zip(runs, files)) {
    if (!run) continue;
    file = std::move(run->parsed);
    select_functions(*run->reading, others, file, diagnostics);
    if (file.imports) run.reset();  // As an exporter, it is read again.
  }
  return files;
}

}  // namespace heddle::frontend
