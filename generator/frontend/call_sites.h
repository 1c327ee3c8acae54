// Works out where in the user's text a call to the device can go, and what it passes.
#pragma once

#include <fmt/core.h>
#include <llvm/Support/Regex.h>

#include <string>
#include <string_view>

#include "generator/frontend/imported.h"
#include "generator/frontend/instantiations.h"
#include "generator/frontend/reading.h"
#include "generator/frontend/syntax.h"

namespace heddle::frontend {

// Serves one instantiation. Every member throws Refusal where there can be no call.
class CallSites {
 public:
  CallSites(const Definition& definition, const clang::FunctionDecl& instance,
            const Reading& reading)
      : written_(*definition.written),
        owner_(instance),
        reading_(reading),
        sources_(reading.context.getSourceManager()),
        file_(sources_.getFileID(sources_.getExpansionLoc(written_.getBody()->getBeginLoc()))) {
    const Where name = written_.getLocation();
    if (file_ != sources_.getMainFileID()) common_.inclusion = inclusion();
    if (written_.isConstexpr()) refuse(name, "it is constexpr");
    const std::optional<std::string> test =
        InstantiationTests(written_).picking(instance, definition.instances);
    if (!test) {
      refuse(name,
             "two instantiations differ only in arguments that cannot be named in the template, "
             "such as lambdas or types that are declared after it");
    }
    note_declarations(*instance.getBody(), *instance.getBody());
    common_.instantiation = *test;
    common_.may_be_in_team = reaches_pragma(*instance.getBody(), reading.transcript,
                                            [](const Pragma& it) { return it.space == "omp"; });
  }

  // The host code between parts could not follow the device pointers of a user's own build, and
  // parts could cross the regions of another instantiation.
  bool may_have_parts(bool has_host_pointers) const {
    return (has_host_pointers || !reading_.request.wants_launchers) &&
           common_.instantiation.empty();
  }

  CallSite at_start(const TranslatedFunction& translated) const {
    const Where brace = owner_.getBody()->getBeginLoc();
    if (translated.skipped_call) refuse(*translated.skipped_call, "the host must make this call");
    if (brace.isMacroID() || !llvm::isa<clang::CompoundStmt>(owner_.getBody())) {
      refuse(written_.getLocation(), "its opening brace comes from a macro or follows 'try'");
    }
    CallSite site = common_;
    site.begin = offset_after(brace);
    site.returned = translated.returned;
    if (is_cxx() && site.returned != ir::void_type) {
      site.returned_as =
          InstantiationTests(written_).spelled(owner_.getReturnType().getUnqualifiedType());
      if (site.returned_as.empty()) refuse(brace, "the type that it returns has no name");
    }
    add_waits(*owner_.getBody(), site);
    add_arguments(translated, site);
    return site;
  }

  CallSite around(llvm::ArrayRef<const clang::Stmt*> run, bool is_in_block,
                  const TranslatedFunction& translated) const {
    const Transcript& transcript = reading_.transcript;
    const std::optional<TokenSpan> first = transcript.span_of(*run.front());
    const std::optional<TokenSpan> last = transcript.span_of(*run.back());
    if (!first || !last || !is_gap_before(first->first) || !is_gap_before(last->last + 1)) {
      refuse(run.front()->getBeginLoc(), "this code starts or ends inside a macro or a header");
    }
    CallSite site = common_;
    site.begin = *gap_before(first->first);
    site.end = gap_after(last->last);
    site.needs_braces = !is_in_block;
    for (const clang::Stmt* stmt : run) add_waits(*stmt, site);
    add_arguments(translated, site);
    return site;
  }

  const CallSite& common() const { return common_; }

  // Where text can go that is to come before this token, and after the one before.
  std::optional<size_t> gap_before(size_t token) const {
    if (!is_gap_before(token)) return std::nullopt;
    const size_t gap = offset_after(reading_.transcript.tokens[token - 1].where);
    const size_t start = offset_of(reading_.transcript.tokens[token].where);
    // A pragma must stay right before its statement, even one that only other compilers see.
    return sources_.getBufferData(file_).slice(gap, start).trim().empty() ? start : gap;
  }

  std::optional<size_t> gap_after(size_t token) const {
    if (!is_gap_before(token + 1)) return std::nullopt;
    return offset_after(reading_.transcript.tokens[token].where);
  }

  bool can_name(const clang::VarDecl& variable, size_t offset) const {
    return can_name(variable, sources_.getComposedLoc(file_, offset), is_cxx());
  }

 private:
  using Where = clang::SourceLocation;

  struct Declared {
    const clang::NamedDecl* decl = nullptr;
    Where begin, end;  // Of its statement, and of its scope.
  };

  [[noreturn]] void refuse(Where where, std::string_view why) const {
    throw Refusal{error_at(reading_.locate(where), "no-call-site",
                           fmt::format("cannot add a call to the device to '{}': {}",
                                       written_.getNameAsString(), why))};
  }

  bool is_cxx() const { return reading_.context.getLangOpts().CPlusPlus != 0; }

  bool is_in_file(Where where) const {
    return sources_.getFileID(sources_.getExpansionLoc(where)) == file_;
  }

  // The text of a source file in the input's folder means the same in place of its #include.
  Inclusion inclusion() const {
    const Where name = written_.getLocation();
    const auto file = reading_.locate(sources_.getLocForStartOfFile(file_)).file;
    static const llvm::Regex source_name(R"(\.(c|cc|cpp|cxx|c\+\+)$)", llvm::Regex::IgnoreCase);
    if (!source_name.match(file->name)) refuse(name, "it is in a header");

    const auto [includer, offset] = sources_.getDecomposedIncludedLoc(file_);
    const clang::FileID input = sources_.getMainFileID();
    const llvm::StringRef text = sources_.getBufferData(input);
    const size_t line = text.take_front(offset).rfind('\n') + 1;
    static const llvm::Regex directive("^(\xEF\xBB\xBF)?([ \t]*#[ \t]*include[ \t]*\"[^\"/]*\")");
    static const llvm::Regex pragma_once("pragma[ \t]+once");
    llvm::SmallVector<llvm::StringRef> found;
    if (includer != input || !directive.match(text.substr(line), &found) ||
        sources_.getFileEntryRefForID(file_)->getDir() !=
            sources_.getFileEntryRefForID(input)->getDir()) {
      refuse(name, "the input does not itself include its file, from the same folder");
    }
    if (pragma_once.match(file->text)) refuse(name, "its file has '#pragma once'");
    return {file, line + found[1].size(), line + found[0].size(),
            sources_.getLineNumber(input, offset)};
  }

  size_t offset_of(Where token) const {
    return sources_.getFileOffset(sources_.getExpansionLoc(token));
  }

  size_t offset_after(Where token) const {
    const Where last = sources_.getExpansionRange(token).getEnd();
    return sources_.getFileOffset(last) +
           clang::Lexer::MeasureTokenLength(last, sources_, reading_.context.getLangOpts());
  }

  // Whether text can go between this token and the one before.
  bool is_gap_before(size_t token) const {
    const std::vector<SeenToken>& tokens = reading_.transcript.tokens;
    return token > 0 && token < tokens.size() && is_in_file(tokens[token - 1].where) &&
           is_in_file(tokens[token].where) &&
           offset_after(tokens[token - 1].where) <= offset_of(tokens[token].where);
  }

  // Deferred work may as well end before the call as at a directive inside it.
  void add_waits(const clang::Stmt& code, CallSite& site) const {
    const Transcript& transcript = reading_.transcript;
    for (const std::string_view wait : {"omp taskwait", "acc wait"}) {
      const auto needs_it = [&](const Pragma& it) {
        return wait.starts_with(it.space + ' ') && may_wait(it, transcript.obeyed);
      };
      if (!llvm::is_contained(site.waits, wait) && reaches_pragma(code, transcript, needs_it))
        site.waits.emplace_back(wait);
    }
  }

  void add_arguments(const TranslatedFunction& translated, CallSite& site) const {
    const Where call = sources_.getComposedLoc(file_, site.begin);
    for (const auto& [capture, parameter] :
         llvm::zip(translated.captures, translated.function.parameters)) {
      site.arguments.push_back({capture.text, parameter.var.type, capture.source_address});
      for (const auto& read : capture.doubtful_reads) ir::append_once(site.doubtful_reads, read);
      if (capture.root == nullptr || capture.root->getIdentifier() == nullptr) continue;
      const clang::VarDecl& root = *capture.root;
      if (!can_name(root, call, capture.text.find("::") != std::string::npos)) {
        refuse(call, fmt::format("'{}' cannot be named here", root.getNameAsString()));
      }
      if (root.getStorageClass() == clang::SC_Register &&
          (capture.text.starts_with('&') || !capture.source_address.empty())) {
        site.register_keywords.push_back(register_keyword_of(root));
      }
    }
  }

  size_t register_keyword_of(const clang::VarDecl& variable) const {
    const Where start = variable.getBeginLoc();
    const std::optional<size_t> token = reading_.transcript.token_at(start);
    if (start.isMacroID() || !token ||
        reading_.transcript.kind_of(*token) != clang::tok::kw_register) {
      refuse(variable.getLocation(), "a register variable has no address");
    }
    return offset_of(start);
  }

  bool is_before(Where first, Where second) const {
    return sources_.isBeforeInTranslationUnit(sources_.getExpansionLoc(first),
                                              sources_.getExpansionLoc(second));
  }

  // Whether the variable's name means that variable at the call.
  bool can_name(const clang::VarDecl& variable, Where call, bool is_qualified) const {
    if (const auto accessor = accessor_of(variable)) return !accessor->empty();
    const clang::MacroInfo* macro =
        reading_.preprocessor.getMacroDefinitionAtLoc(variable.getIdentifier(), call)
            .getMacroInfo();
    if (macro != nullptr && macro->isObjectLike()) return false;
    if (variable.isLocalVarDeclOrParm() && !variable.isLocalExternDecl()) {
      const auto is_its_pack = [&](const clang::ParmVarDecl* it) {
        return it->isParameterPack() && it->getIdentifier() == variable.getIdentifier();
      };
      return variable.getDeclContext() == &owner_ && is_before(variable.getLocation(), call) &&
             llvm::none_of(written_.parameters(), is_its_pack) && !is_hidden(variable, call);
    }
    if (llvm::isa<clang::VarTemplateSpecializationDecl>(variable)) return false;
    if (variable.isStaticDataMember() && variable.getDeclContext() == owner_.getDeclContext()) {
      return true;
    }
    const auto is_visible = [&](const clang::VarDecl* it) {
      return !it->isLocalExternDecl() && !accessor_of(*it) && is_before(it->getLocation(), call) &&
             (!it->isStaticDataMember() || it->getAccess() == clang::AS_public);
    };
    const auto is_namesake = [&](const clang::ParmVarDecl* it) {
      return it->getIdentifier() == variable.getIdentifier();
    };
    return llvm::any_of(variable.redecls(), is_visible) &&
           (is_qualified ||
            (llvm::none_of(owner_.parameters(), is_namesake) && !is_hidden(variable, call)));
  }

  void note_declarations(const clang::Stmt& stmt, const clang::Stmt& scope) {
    const auto note = [&](const clang::NamedDecl* it) {
      declared_[it->getDeclName()].push_back({it, stmt.getBeginLoc(), scope.getEndLoc()});
    };
    if (const auto* declarations = llvm::dyn_cast<clang::DeclStmt>(&stmt)) {
      for (const clang::Decl* decl : declarations->decls()) {
        if (const auto* list = llvm::dyn_cast<clang::EnumDecl>(decl)) {
          llvm::for_each(list->enumerators(), note);
        } else if (const auto* named = llvm::dyn_cast<clang::NamedDecl>(decl)) {
          note(named);
        }
      }
    }
    const bool is_label = llvm::isa<clang::LabelStmt, clang::SwitchCase>(stmt);
    for (const clang::Stmt* child : stmt.children()) {
      if (child != nullptr && child->getBeginLoc().isValid() && child->getEndLoc().isValid())
        note_declarations(*child, is_label ? scope : stmt);
    }
  }

  // Whether the function has a nearer declaration of the variable's name, in force at the call.
  bool is_hidden(const clang::VarDecl& variable, Where call) const {
    const llvm::ArrayRef<Declared> namesakes = listed_for(declared_, variable.getDeclName());
    const auto later = llvm::partition_point(
        namesakes, [&](const Declared& it) { return is_before(it.begin, call); });
    for (const Declared& it : llvm::reverse(llvm::make_range(namesakes.begin(), later))) {
      if (!is_before(variable.getLocation(), it.decl->getLocation())) break;
      if (it.decl->getCanonicalDecl() != variable.getCanonicalDecl() && !is_before(it.end, call))
        return true;
    }
    return false;
  }

  const clang::FunctionDecl& written_;
  const clang::FunctionDecl& owner_;
  const Reading& reading_;
  const clang::SourceManager& sources_;
  const clang::FileID file_;  // That holds the function's text.
  CallSite common_;
  llvm::DenseMap<clang::DeclarationName, std::vector<Declared>> declared_;  // In the text's order.
};

}  // namespace heddle::frontend
