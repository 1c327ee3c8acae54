// Translates what is asked of one function: its launchers, and the pieces that drop-in calls.
#include <clang/Basic/CharInfo.h>
#include <fmt/core.h>

#include <memory>
#include <set>
#include <tuple>
#include <utility>

#include "generator/frontend/caller_writer.h"
#include "generator/frontend/expectations.h"
#include "generator/frontend/float_environment.h"
#include "generator/frontend/host/gcc_options.h"
#include "generator/frontend/pure_callees.h"
#include "generator/frontend/reading.h"
#include "generator/frontend/region_search.h"
#include "generator/target/settings.h"

namespace heddle::frontend {
namespace {

// Kernels are named after it, so an operator or a destructor keeps only its letters.
std::string plain_name(const clang::FunctionDecl& function) {
  std::string name = function.getNameAsString();
  name.erase(std::min(name.find('<'), name.size()));
  std::erase_if(name, [](char it) {
    return clang::isASCII(it) && !clang::isAsciiIdentifierContinue(it, /*AllowDollar=*/true);
  });
  return name;
}

bool is_overloaded(const clang::FunctionDecl& function) {
  const auto namesakes =
      function.getDeclContext()->getRedeclContext()->lookup(function.getDeclName());
  return llvm::any_of(namesakes, [&](const clang::NamedDecl* it) {
    const clang::FunctionDecl* other = it->getAsFunction();
    return other != nullptr && !other->isImplicit() &&
           other->getCanonicalDecl() != function.getCanonicalDecl() && !is_in_system_header(*other);
  });
}

// What the function is, if its own name does not make a C name for a launcher.
std::string kind_without_name(const clang::FunctionDecl& function) {
  if (function.isTemplated() || function.isFunctionTemplateSpecialization()) return "a template";
  if (llvm::isa<clang::CXXMethodDecl>(function)) return "a member function";
  if (function.getIdentifier() == nullptr) return "an operator";
  return is_overloaded(function) ? "an overloaded function" : "";
}

// "_float_3" for f<float, 3>, and likewise for the members of a class template.
std::string arguments_in_name(const clang::FunctionDecl& instance) {
  clang::PrintingPolicy policy = policy_of(instance.getASTContext());
  policy.AnonymousTagLocations = 0;
  policy.PrintCanonicalTypes = 1;
  std::string text;
  llvm::raw_string_ostream stream(text);
  instance.getNameForDiagnostic(stream, policy, /*Qualified=*/true);
  std::string name;
  int depth = 0;
  bool is_in_word = false;
  for (const char it : text) {
    depth += it == '<' ? 1 : it == '>' ? -1 : 0;
    const bool is_letter = depth > 0 && llvm::isAlnum(it);
    if (is_letter && !is_in_word) name += '_';
    if (is_letter) name += it;
    if (depth > 0 && (it == '*' || it == '-')) name += it == '*' ? "_ptr" : "_minus";
    is_in_word = is_letter;
  }
  return name;
}

// Instantiations share their text, in which two regions must nest or lie apart.
bool cross(const CallSite& first, const CallSite& second) {
  return first.end && second.end && first.begin < second.begin && second.begin < *first.end &&
         *first.end < *second.end;
}

class PieceFinder {
 public:
  PieceFinder(const Definition& definition, const CallGraph& graph, const Reading& reading)
      : definition_(definition),
        reading_(reading),
        policy_(definition, graph, reading),
        found_{plain_name(*definition.written)} {}

  Candidate find() && {
    if (definition_.instances.empty()) {
      found_.warnings.push_back(
          {Severity::Warning,
           reading_.locate(definition_.written->getLocation()),
           fmt::format("'{}' is never instantiated in this file", found_.name),
           {},
           "no-instantiation"});
    }
    for (const clang::FunctionDecl* instance : definition_.instances) add_instance(*instance);
    expect(definition_.expected, found_.pieces, !found_.refusals.empty());
    return std::move(found_);
  }

 private:
  void add_instance(const clang::FunctionDecl& instance) {
    const bool is_caller = definition_.choice == Choice::AsCaller;
    if (is_caller && !reaches(*instance.getBody(), repeats)) return;
    of_earlier_instances_ = found_.pieces.size();
    statements_.clear();
    visit_all(definition_.blocks.empty() ? nullptr : instance.getBody(),
              [&](const clang::Stmt& it) {
                if (!llvm::isa<clang::Expr>(it)) statements_.try_emplace(it.getBeginLoc(), &it);
              });
    try {
      if (reading_.request.wants_launchers && !is_caller) {
        if (definition_.is_selected) add_launcher(instance);
        for (const MarkedBlock& block : definition_.blocks) add_launcher(instance, block);
      }
      if (reading_.request.wants_calls) add_calls(instance);
      const std::string condition = misreading_condition(instance);
      for (Piece& piece : llvm::drop_begin(found_.pieces, of_earlier_instances_))
        guard(piece, condition);
      const std::vector<ir::Function> callees = pure_callees(*instance.getBody(), reading_);
      for (ir::Function* it : functions_of(std::span(found_.pieces).subspan(of_earlier_instances_)))
        it->callees = callees;
    } catch (const PastLimit& past) {
      found_.pieces.resize(of_earlier_instances_);
      refuse({past.diagnostic});
    }
  }

  // A drop-in file may be built by another compiler than it was read for, or on another machine.
  std::string misreading_condition(const clang::FunctionDecl& instance) const {
    const bool widens_char = reaches(*instance.getBody(), [&](const clang::Stmt& it) {
      const auto* cast = llvm::dyn_cast<clang::CastExpr>(&it);
      return cast != nullptr && cast->getType()->isArithmeticType() &&
             !cast->getType()->isCharType() && !cast->getType()->isBooleanType() &&
             reading_.context.hasSameUnqualifiedType(cast->getSubExpr()->getType(),
                                                     reading_.context.CharTy);
    });
    const std::string& compiler = reading_.other_compiler;
    if (!widens_char) return compiler;
    return fmt::format("{}{}{}defined __CHAR_UNSIGNED__", compiler, compiler.empty() ? "" : " || ",
                       reading_.context.getLangOpts().CharIsSigned != 0 ? "" : "!");
  }

  static void guard(Piece& piece, const std::string& condition) {
    if (piece.call_site) piece.call_site->misread_if = condition;
    for (Piece& part : piece.parts) guard(part, condition);
  }

  // A name that the pieces lack may be a refused loop's, or that of a parameter which the host
  // uses.
  void expect(const std::vector<Expectation>& expected, std::span<Piece> pieces,
              bool has_refusals) {
    for (const Expectation& it : expected) {
      const bool is_parameter =
          llvm::any_of(definition_.written->parameters(), [&](auto* parameter) {
            return parameter->getName() == it.name && parameter->getType()->isIntegerType();
          });
      const bool may_use = has_refusals || is_parameter || pieces.empty();
      if (auto error = set_expectation(it, functions_of(pieces), may_use))
        found_.warnings.push_back(std::move(*error));
    }
  }

  // Several instantiations cannot share the name that a pragma gives.
  std::string name_for(const clang::FunctionDecl& instance, const std::string& given) const {
    return given.empty() || definition_.instances.size() == 1 ? given
                                                              : given + arguments_in_name(instance);
  }

  void add(Piece piece, const std::string& name) {
    piece.function->name = name.empty() ? found_.name : name;
    piece.tuning = filled_from(piece.tuning, definition_.tuning);
    found_.pieces.push_back(std::move(piece));
  }

  // Nested loops, and instantiations, often fail for one reason.
  void refuse(Untranslated refusal) {
    const ir::SourceLocation& at = refusal.reason.location;
    if (refused_.emplace(at.file.get(), at.line, at.column, refusal.reason.message).second)
      found_.refusals.push_back(std::move(refusal));
  }

  void check_launcher(const clang::FunctionDecl& instance, const clang::Stmt& code) const {
    check_wrapping(instance, code);
    check_byte_order(code, reading_);
    const ModeUse mode = find_gcc_option(instance, code, "-frounding-math", reading_) != nullptr
                             ? ModeUse::Required
                             : ModeUse::ByFlags;
    if (const auto refusal = float_refusal(code, reading_, mode)) throw Refusal{*refusal};
  }

  void check_wrapping(const clang::FunctionDecl& instance, const clang::Stmt& code) const {
    if (const clang::FunctionDecl* function =
            find_gcc_option(instance, code, "-fwrapv", reading_)) {
      throw Refusal{error_at(reading_.locate(function->getLocation()), "signed-wrap",
                             "signed arithmetic cannot be made to wrap on the device",
                             "use unsigned types, and drop the option 'wrapv'")};
    }
  }

  void add_launcher(const clang::FunctionDecl& instance) {
    const std::string name = name_for(instance, definition_.launcher);
    const std::string kind = name.empty() ? kind_without_name(*definition_.written) : "";
    // Beside calls, a launcher that was not asked for by name is a bonus. One for a static
    // function could collide with another file's.
    const bool is_optional = reading_.request.wants_calls && name.empty();
    if (is_optional && (!kind.empty() || !instance.isExternallyVisible() || instance.isInlined())) {
      return;
    }
    try {
      const TranslatedFunction whole = translator_for(reading_).translate(instance);
      check_launcher(instance, *instance.getBody());
      Piece piece{.function = whole.function, .needs_name = kind};
      if (reading_.request.wants_callers) {
        piece.caller = std::make_shared<const Caller>(CallerWriter(instance).write(whole));
      }
      add(std::move(piece), name);
    } catch (const Refusal& refusal) {
      if (!is_optional) refuse({with_ways_out(refusal.diagnostic, instance)});
    }
  }

  Diagnostic with_ways_out(Diagnostic refusal, const clang::FunctionDecl& instance) const {
    Regions regions;
    try {
      regions = RegionSearch(instance, nullptr, policy_, reading_).in_body();
    } catch (const PastLimit&) {
      return refusal;
    }
    if (regions.pieces.empty()) return refusal;
    const bool needs_partial =
        !reading_.is_partial && llvm::any_of(regions.host_loops, [](auto& it) {
          return it.reason.severity == Severity::Error;
        });
    refusal.notes.push_back({regions.pieces.front().function->location,
                             "the code that starts here can run on the device without the rest"});
    refusal.notes.push_back(
        {{},
         fmt::format("to keep host code in '{}', use --drop-in or 'heddle run'{}", found_.name,
                     needs_partial ? ", with --partial" : "")});
    refusal.notes.push_back({{},
                             "for a launcher, mark the loop or a block with '#pragma heddle "
                             "name(NAME)' in place of the function"});
    return refusal;
  }

  void add_launcher(const clang::FunctionDecl& instance, const MarkedBlock& block) {
    const clang::Stmt* stmt = statement_of(block);
    if (stmt == nullptr || (reading_.request.wants_calls && block.launcher.empty())) return;
    const ir::SourceLocation location = reading_.locate(stmt->getBeginLoc());
    try {
      ir::Function function = translator_for(reading_).translate_region(instance, {stmt}).function;
      check_launcher(instance, *stmt);
      function.location = location;
      add({.function = std::move(function),
           .needs_name = block.launcher.empty() ? "a block" : "",
           .tuning = block.tuning},
          name_for(instance, block.launcher));
      expect(block.expected, std::span(found_.pieces).last(1), false);
    } catch (const Refusal& refusal) {
      refuse({refusal.diagnostic, location});
    }
  }

  // Null where `if constexpr` has discarded it.
  const clang::Stmt* statement_of(const MarkedBlock& block) const {
    return statements_.lookup(reading_.transcript.tokens[block.first_token].where);
  }

  void add_calls(const clang::FunctionDecl& instance) {
    if (auto reason = float_refusal(*instance.getBody(), reading_, ModeUse::Tested)) {
      reason->severity = Severity::Warning;
      refuse({std::move(*reason)});
      return;
    }
    if (reading_.context.getTypeSize(reading_.context.LongTy) != 64) {
      refuse({error_at(reading_.locate(instance.getLocation()), "no-call-site",
                       "only a 64-bit program can call the device")});
      return;
    }
    try {
      check_wrapping(instance, *instance.getBody());
      const CallSites sites(definition_, instance, reading_);
      if (definition_.is_selected) {
        add_function(instance, sites);
      } else {
        add_blocks(instance, sites);
      }
    } catch (Refusal& refusal) {
      if (refusal.diagnostic.code == needs_team) refusal.diagnostic.severity = Severity::Warning;
      refuse({refusal.diagnostic});
    }
  }

  void add_function(const clang::FunctionDecl& instance, const CallSites& sites) {
    const clang::Stmt* body = instance.getBody();
    if (definition_.choice == Choice::AsCaller || !policy_.may_be_region(body))
      return add_regions(RegionSearch(instance, &sites, policy_, reading_).in_body());
    try {
      TranslatedFunction whole = translator_for(reading_).translate(instance);
      check_byte_order(*instance.getBody(), reading_);
      Piece piece{.call_site = sites.at_start(whole)};
      piece.function = whole.function;
      policy_.describe(piece, body, whole);
      if (sites.may_have_parts(policy_.is_free())) {
        Regions regions = RegionSearch(instance, &sites, policy_, reading_).in_body();
        if (regions.host_loops.empty() || piece.is_free) piece.parts = std::move(regions.pieces);
      }
      add(std::move(piece), "");
    } catch (const Refusal&) {
      Regions regions = RegionSearch(instance, &sites, policy_, reading_).in_body();
      if (regions.pieces.empty() && regions.host_loops.empty()) throw;
      add_regions(std::move(regions));
    }
  }

  void add_blocks(const clang::FunctionDecl& instance, const CallSites& sites) {
    size_t searched = 0;  // Up to this token.
    for (const MarkedBlock& block : definition_.blocks) {
      const clang::Stmt* stmt = statement_of(block);
      if (stmt == nullptr || block.first_token <= searched) continue;
      searched = reading_.transcript.token_at(stmt->getEndLoc()).value_or(block.first_token);
      Regions regions = RegionSearch(instance, &sites, policy_, reading_).in_statement(*stmt);
      for (Piece& region : regions.pieces) region.tuning = block.tuning;
      expect(block.expected, regions.pieces, !regions.host_loops.empty());
      add_regions(std::move(regions));
    }
  }

  void add_regions(Regions regions) {
    for (Untranslated& loop : regions.host_loops) refuse(std::move(loop));
    for (Piece& region : regions.pieces) {
      const auto crosses = [&](const Piece& it) {
        return it.call_site &&
               (cross(*it.call_site, *region.call_site) || cross(*region.call_site, *it.call_site));
      };
      if (llvm::none_of(llvm::ArrayRef(found_.pieces).take_front(of_earlier_instances_), crosses)) {
        add(std::move(region), "");
        continue;
      }
      const ir::SourceLocation location = region.function->location;
      refuse({error_at(location, "no-call-site",
                       fmt::format("the instantiations of '{}' have host code in different places",
                                   found_.name),
                       "put each loop in a function of its own"),
              location});
    }
  }

  const Definition& definition_;
  const Reading& reading_;
  const RegionPolicy policy_;
  Candidate found_;
  size_t of_earlier_instances_ = 0;  // How many of its pieces.
  std::set<std::tuple<const ir::SourceFile*, int, int, std::string>> refused_;
  llvm::DenseMap<clang::SourceLocation, const clang::Stmt*> statements_;  // Of one instance.
};

}  // namespace

Candidate translate_definition(const Definition& definition, const CallGraph& graph,
                               const Reading& reading) {
  return PieceFinder(definition, graph, reading).find();
}

}  // namespace heddle::frontend
