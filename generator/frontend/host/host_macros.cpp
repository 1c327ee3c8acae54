#include "generator/frontend/host/host_macros.h"

#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/core.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <memory>
#include <stdexcept>

#include "generator/frontend/host/compiler_flags.h"

namespace heddle::frontend {
namespace {

using clang::IdentifierInfo;
using clang::MacroDefinition;
using clang::MacroInfo;
using clang::SourceRange;
using clang::Token;
using llvm::StringRef;

// Under this prefix, the host's definitions are among Clang's predefined macros.
constexpr const char* host_prefix = "__heddle_host_";

// `__has_builtin(..)` and its kin expand to this macro, which is defined anew for each.
constexpr const char* answer_macro = "__heddle_answer";

// Code that looks at one of these tends to look at the rest, which would take a reading each.
constexpr std::array identity_macros = {
    "__GNUC__",  "__GNUC_MINOR__",  "__GNUC_PATCHLEVEL__", "__GNUG__",
    "__clang__", "__clang_major__", "__clang_minor__",     "__clang_patchlevel__"};

constexpr std::array flag_macros = {"_OPENMP",          "__OPTIMIZE__",  "__OPTIMIZE_SIZE__",
                                    "__NO_INLINE__",    "__FAST_MATH__", "__FINITE_MATH_ONLY__",
                                    "__NO_MATH_ERRNO__"};

constexpr std::array instruction_macros = {"__AVX", "__SSE",  "__SSSE",   "__FMA",  "__FP_FAST",
                                           "__BMI", "__F16C", "__POPCNT", "__LZCNT"};

// Of the macros that are built into Clang.
bool is_feature_test(StringRef name) {
  return (name.starts_with("__has_") || name.starts_with("__is_")) && name != "__has_include_next";
}

std::optional<std::string> without_spaces(std::optional<std::string> text) {
  if (text) std::erase(*text, ' ');
  return text;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
class MacroWatcher : public clang::PPCallbacks {
 public:
  MacroWatcher(clang::Preprocessor& preprocessor, HostMacros& host)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), host_(host) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID includer,
                        clang::SourceLocation where) override {
    if (reason == LexedFileChangeReason::EnterFile) {
      // The predefined macros come first, as if the main file included them.
      if (file == sources_.getMainFileID()) return;
      const auto entry = sources_.getFileEntryRefForID(file);
      if (entry && (library_files_.contains(includer) ||
                    (isSystem(kind) && is_library_header(entry->getName().str())))) {
        library_files_.insert(file);
      }
      where = sources_.getLocForStartOfFile(file);
    }
    const bool is_users =
        !library_files_.contains(file) && file != preprocessor_.getPredefinesFileID();
    if (std::exchange(is_in_users_text_, is_users) != is_users) swap_definitions(where);
  }

  void MacroDefined(const Token& name, const clang::MacroDirective* definition) override {
    if (!is_in_users_text_) clangs_[name.getIdentifierInfo()] = definition->getMacroInfo();
  }

  void MacroUndefined(const Token& name, const MacroDefinition& /*definition*/,
                      const clang::MacroDirective* /*directive*/) override {
    if (!is_in_users_text_) clangs_.erase(name.getIdentifierInfo());
  }

  void MacroExpands(const Token& name, const MacroDefinition& definition, SourceRange /*range*/,
                    const clang::MacroArgs* arguments) override {
    if (!is_in_users_text_) return;
    const MacroInfo& macro = *definition.getMacroInfo();
    if (arguments != nullptr && macro.getNumTokens() == 1 &&
        macro.getReplacementToken(0).getIdentifierInfo() == named(answer_macro)) {
      answer(name, *arguments);
    } else if (preprocessor_.isParsingIfOrElifDirective() || may_tell_compilers_apart(macro)) {
      note(name, Use::Value);
    }
  }

  void HasInclude(clang::SourceLocation where, StringRef /*name*/, bool is_angled,
                  clang::OptionalFileEntryRef file,
                  clang::SrcMgr::CharacteristicKind /*kind*/) override {
    // Each compiler has some headers of its own.
    if (is_in_users_text_ && (file ? is_clangs_header(file->getName()) : is_angled))
      looks_.insert({named("__has_include"), {where, Use::Value}});
  }

  void Defined(const Token& name, const MacroDefinition& /*definition*/,
               SourceRange /*range*/) override {
    note(name, Use::Presence);
  }
  void Ifdef(clang::SourceLocation /*where*/, const Token& name,
             const MacroDefinition& /*definition*/) override {
    note(name, Use::Presence);
  }
  void Ifndef(clang::SourceLocation /*where*/, const Token& name,
              const MacroDefinition& /*definition*/) override {
    note(name, Use::Presence);
  }
  using PPCallbacks::Elifdef;
  void Elifdef(clang::SourceLocation /*where*/, const Token& name,
               const MacroDefinition& /*definition*/) override {
    note(name, Use::Presence);
  }
  using PPCallbacks::Elifndef;
  void Elifndef(clang::SourceLocation /*where*/, const Token& name,
                const MacroDefinition& /*definition*/) override {
    note(name, Use::Presence);
  }
  // NOLINTEND(readability-identifier-naming)

  void see_inner_token(const Token& token) {
    if (!is_in_users_text_) return;
    const IdentifierInfo* name =
        token.is(clang::tok::identifier) ? token.getIdentifierInfo() : nullptr;
    const IdentifierInfo* previous = std::exchange(last_inner_name_, name);
    if (name == nullptr) return;
    if (previous != nullptr && previous->isStr("GCC")) follow_gcc_pragma(name->getName());
    // No callback tells of the names that an `#if` takes for 0.
    if (preprocessor_.isParsingIfOrElifDirective() && !name->hasMacroDefinition() &&
        !name->isStr("defined"))
      note(token, Use::Presence);
  }

  MacroFindings compare() {
    looks_.remove_if([&](const auto& it) { return !may_differ(*it.first, it.second); });
    MacroFindings findings{.unanswered = unanswered_};
    const size_t known = host_.differing.size();
    try {
      // Which library headers are included depends on the compiler's own macros.
      learn([](StringRef name) { return name.starts_with("__") || name == "_OPENMP"; });
      if (host_.differing.size() == known) learn([](StringRef /*name*/) { return true; });
      if (set_by_pragma_ && !host_.compiler.definition_of("__clang__"))
        findings.unanswered = set_by_pragma_;
      if (tells_gcc_from_clang_) {
        findings.other_compiler =
            host_.compiler.definition_of("__clang__") ? "!defined __clang__" : "defined __clang__";
      }
    } catch (const std::runtime_error& error) {
      const auto* needed =
          llvm::find_if(looks_, [&](const auto& it) { return needs_host(*it.first, it.second); });
      if (needed != looks_.end())
        findings.unanswered = {needed->second.where, needed->first->getName().str(), error.what()};
    }
    findings.needs_another_reading = !findings.unanswered && host_.differing.size() != known;
    for (const char* name : flag_macros) {
      const auto differing = host_.differing.find(name);
      if (differing == host_.differing.end() && !looks_.contains(named(name))) continue;
      const auto text = differing == host_.differing.end() ? clang_text(name) : differing->second;
      findings.flag_macros += fmt::format("#undef {}\n", name);
      if (text) findings.flag_macros += fmt::format("#define {}{}\n", name, *text);
    }
    return findings;
  }

 private:
  enum class Use : uint8_t { Presence, Value };

  struct Look {
    clang::SourceLocation where;
    Use use{};
  };

  struct GccPragmas {
    bool has_target = false;
    bool has_optimize = false;
  };

  static bool tells_gcc_from_clang(StringRef name, Use use) {
    if (name.starts_with("__clang") || name == "__llvm__") return true;
    return use == Use::Value && (name.starts_with("__GNU") || name == "__VERSION__" ||
                                 (is_feature_test(name) && name != "__has_include"));
  }

  IdentifierInfo* named(StringRef name) const { return preprocessor_.getIdentifierInfo(name); }

  bool is_clangs_header(StringRef path) const {
    return path.starts_with(
               preprocessor_.getHeaderSearchInfo().getHeaderSearchOpts().ResourceDir) ||
           path.starts_with(stand_in_folder);
  }

  void swap_definitions(clang::SourceLocation where) {
    for (const auto& [name, text] : host_.differing) {
      IdentifierInfo* macro = named(name);
      MacroInfo*& hidden =
          hidden_.try_emplace(macro, preprocessor_.getMacroInfo(named(host_prefix + name)))
              .first->second;
      MacroInfo* shown = std::exchange(hidden, preprocessor_.getMacroInfo(macro));
      if (shown != nullptr) {
        preprocessor_.appendDefMacroDirective(macro, shown, where);
      } else if (hidden != nullptr) {
        auto* place =
            preprocessor_.getPreprocessorAllocator().Allocate<clang::UndefMacroDirective>();
        preprocessor_.appendMacroDirective(macro, std::construct_at(place, where));
      }
    }
  }

  // Outside an `#if`. A library's other macros mean the same, however it spells them.
  bool may_tell_compilers_apart(const MacroInfo& macro) const {
    if (macro.isBuiltinMacro()) return true;
    if (macro.getNumTokens() == 1 &&
        macro.getReplacementToken(0).is(clang::tok::numeric_constant)) {
      const Token& number = macro.getReplacementToken(0);
      if (llvm::all_of(StringRef(number.getLiteralData(), number.getLength()), llvm::isDigit))
        return true;
    }
    return sources_.isInFileID(macro.getDefinitionLoc(), preprocessor_.getPredefinesFileID());
  }

  void follow_gcc_pragma(StringRef word) {
    if (word == "target") gcc_pragmas_.back().has_target = true;
    if (word == "optimize") gcc_pragmas_.back().has_optimize = true;
    if (word == "push_options") gcc_pragmas_.push_back(gcc_pragmas_.back());
    if (word == "pop_options" && gcc_pragmas_.size() > 1) gcc_pragmas_.pop_back();
  }

  // g++ has preprocessed the whole file before it obeys a pragma.
  bool may_be_set_by_pragma(StringRef name) const {
    if (preprocessor_.getLangOpts().CPlusPlus != 0 || !name.starts_with("__")) return false;
    const auto starts_name = [&](StringRef start) { return name.starts_with(start); };
    return (gcc_pragmas_.back().has_optimize && llvm::is_contained(flag_macros, name)) ||
           (gcc_pragmas_.back().has_target && llvm::any_of(instruction_macros, starts_name));
  }

  void note(const Token& token, Use use) {
    if (!is_in_users_text_) return;
    const IdentifierInfo* name = token.getIdentifierInfo();
    tells_gcc_from_clang_ |= tells_gcc_from_clang(name->getName(), use);
    if (const MacroInfo* macro = preprocessor_.getMacroInfo(name)) {
      if (macro->isBuiltinMacro()) {
        if (!is_feature_test(name->getName()) || name->isStr("__has_include")) return;
      } else if (clangs_.lookup(name) != macro) {
        return;
      }
    }
    // Clang's <float.h> and <limits.h> spell the same limits in their own way.
    const clang::SourceLocation where = token.getLocation();
    if (is_clangs_header(sources_.getFilename(sources_.getSpellingLoc(where)))) return;
    if (!set_by_pragma_ && !name->hasMacroDefinition() && may_be_set_by_pragma(name->getName())) {
      set_by_pragma_ = {where, name->getName().str(),
                        "gcc may define it for a '#pragma GCC', but does not as it preprocesses; "
                        "give the pragma's options as flags too"};
    }
    Look& look = looks_.insert({name, {where, use}}).first->second;
    if (use > look.use) look = {where, use};
  }

  void answer(const Token& test, const clang::MacroArgs& arguments) {
    const Token* token = arguments.getUnexpArgument(0);
    if (token->isNot(clang::tok::less))
      token = const_cast<clang::MacroArgs&>(arguments).getPreExpArgument(0, preprocessor_).data();
    std::string condition = test.getIdentifierInfo()->getName().str() + "(";
    for (; token->isNot(clang::tok::eof); ++token)
      condition += (token->hasLeadingSpace() ? " " : "") + preprocessor_.getSpelling(*token);
    condition += ")";

    const clang::SourceLocation where = sources_.getExpansionLoc(test.getLocation());
    std::string value = "0";
    try {
      value = host_.compiler.value_of(
          condition, absolute(Path(sources_.getFilename(where).str())).parent_path());
    } catch (const std::runtime_error& error) {
      if (!unanswered_) unanswered_ = {where, condition, error.what()};
    }
    Token number{};
    number.startToken();
    number.setKind(clang::tok::numeric_constant);
    preprocessor_.CreateString(value, number);
    MacroInfo* macro = preprocessor_.AllocateMacroInfo(number.getLocation());
    macro->setDefinitionEndLoc(number.getLocation());
    macro->setTokens(number, preprocessor_.getPreprocessorAllocator());
    preprocessor_.appendDefMacroDirective(named(answer_macro), macro, where);
  }

  bool may_differ(const IdentifierInfo& name, const Look& look) const {
    if (host_.differing.contains(name.getName().str())) return false;
    if (name.isStr("__cplusplus")) return look.use == Use::Value && name.hasMacroDefinition();
    const MacroInfo* last = preprocessor_.getMacroInfo(&name);
    if (last != nullptr && last->isUsedForHeaderGuard()) return false;
    if (name.getName().starts_with("_")) return true;
    const MacroInfo* clangs = clangs_.lookup(&name);
    return clangs == nullptr ? !library_files_.empty()
                             : !sources_.isWrittenInCommandLineFile(clangs->getDefinitionLoc());
  }

  // Whether the name is a compiler's. For the others, such as DEBUG or M_PI, it is enough that
  // Clang has the same flags and libraries, so a machine with no compiler can still generate.
  bool needs_host(const IdentifierInfo& name, const Look& look) const {
    if (name.isStr("_OPENMP")) return look.use == Use::Value;
    return name.getName().starts_with("__") && !name.isStr("__has_include");
  }

  // In the form of HostCompiler::definition_of.
  std::optional<std::string> clang_text(StringRef name) const {
    const MacroInfo* macro = clangs_.lookup(named(name));
    if (macro == nullptr) return std::nullopt;
    const auto name_of = [](const IdentifierInfo* it) { return it->getName(); };
    std::string text = " ";
    if (macro->isFunctionLike())
      text = fmt::format("({}) ", llvm::join(llvm::map_range(macro->params(), name_of), ","));
    for (const Token& token : macro->tokens()) text += preprocessor_.getSpelling(token);
    return text;
  }

  void learn(llvm::function_ref<bool(StringRef)> is_due) {
    const size_t known = host_.differing.size();
    for (const auto& [name, look] : looks_) {
      if (is_due(name->getName())) learn(name->getName().str(), look.use);
    }
    if (host_.differing.size() == known) return;
    for (const char* name : identity_macros) learn(name, Use::Value);
  }

  void learn(const std::string& name, Use use) {
    if (host_.differing.contains(name)) return;
    if (is_feature_test(name) && is_built_in(name)) {
      const bool has_it = host_.compiler.value_of("defined(" + name + ")") != "0";
      if (!has_it) {
        host_.differing[name] = std::nullopt;
      } else if (use == Use::Value) {
        host_.differing[name] = fmt::format("(...) {}", answer_macro);
      }
      return;
    }
    const std::optional<std::string> hosts = host_.compiler.definition_of(name);
    const std::optional<std::string> clangs = clang_text(name);
    if (use == Use::Value ? without_spaces(hosts) != without_spaces(clangs)
                          : hosts.has_value() != clangs.has_value()) {
      host_.differing[name] = hosts;
    }
  }

  // Even if the user has defined it anew since.
  bool is_built_in(StringRef name) const {
    for (auto* it = preprocessor_.getLocalMacroDirectiveHistory(named(name)); it != nullptr;
         it = it->getPrevious()) {
      if (it->getMacroInfo() != nullptr && it->getMacroInfo()->isBuiltinMacro()) return true;
    }
    return false;
  }

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  HostMacros& host_;
  bool is_in_users_text_ = false;
  bool tells_gcc_from_clang_ = false;
  llvm::DenseSet<clang::FileID> library_files_;
  llvm::DenseMap<const IdentifierInfo*, const MacroInfo*> clangs_;  // Predefined, or a library's.
  llvm::DenseMap<const IdentifierInfo*, MacroInfo*> hidden_;  // What the other kind of text sees.
  llvm::MapVector<const IdentifierInfo*, Look> looks_;
  std::optional<Unanswered> unanswered_;
  const IdentifierInfo* last_inner_name_ = nullptr;
  std::vector<GccPragmas> gcc_pragmas_{1};  // The last is in force.
  std::optional<Unanswered> set_by_pragma_;
};

MacroWatcher& watch_macros(clang::Preprocessor& preprocessor, HostMacros& host) {
  std::string lines;
  for (const auto& [name, text] : host.differing) {
    if (text) lines += fmt::format("#define {}{}{}\n", host_prefix, name, *text);
  }
  preprocessor.setPredefines(lines + preprocessor.getPredefines());
  auto owned = std::make_unique<MacroWatcher>(preprocessor, host);
  MacroWatcher& watcher = *owned;
  preprocessor.addPPCallbacks(std::move(owned));
  return watcher;
}

void show_inner_token(MacroWatcher& watcher, const Token& token) { watcher.see_inner_token(token); }

MacroFindings compare_with_host(MacroWatcher& watcher) { return watcher.compare(); }

}  // namespace heddle::frontend
