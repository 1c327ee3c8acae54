#include "generator/tools/explain/survey.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "generator/tools/explain/piece_report.h"
#include "generator/tools/explain/summary.h"
#include "ir/rewrite.h"
#include "ir/text.h"

namespace heddle::explain {
namespace {

bool encloses(const WrittenLoop& loop, const ir::SourceLocation& location) {
  return place_of(loop.begin) <= place_of(location) && place_of(location) <= place_of(loop.end) &&
         location.file && location.file->name == loop.begin.file->name;
}

using Fates = std::map<Place, std::vector<LoopReport>>;

void add_fate(const LoopReport& loop, Fates& fates) {
  std::vector<LoopReport>& known = fates[place_of(loop.location)];
  const auto twin = std::ranges::find_if(known, [&](auto& it) { return say_the_same(it, loop); });
  if (twin == known.end()) return known.push_back(loop);
  for (const size_t it : loop.launchers) ir::append_once(twin->launchers, it);
  for (const std::string& it : loop.one_thread_if) ir::append_once(twin->one_thread_if, it);
}

LoopReport on_host(const LoopReport& loop, const Diagnostic& reason) {
  return {.location = loop.location,
          .counter = loop.counter,
          .notes = as_notes(reason),
          .launchers = loop.launchers};
}

// What becomes of the loops under one selection: under `heddle run`, and in launchers.
class Findings {
 public:
  // Given `only` some loops, it compiles just the code that holds one, and describes no launcher.
  explicit Findings(const Options& options, std::set<Place> only = {})
      : options_(options), only_(std::move(only)) {}

  // False if an input cannot be read.
  bool gather(FrontendRequest request, Diagnostics& diagnostics) {
    const bool is_partial = std::exchange(request.partial, true);
    request.wants_launchers = true;
    request.wants_calls = false;
    translation = translate(request, diagnostics);
    if (diagnostics.has_errors()) return false;
    for (const Diagnostic& it : diagnostics.all()) say(it);
    std::swap(request.wants_launchers, request.wants_calls);
    Diagnostics unheard;
    const Translation run = translate(request, unheard);

    for (const Piece& piece : translation.functions) report_for(piece);
    const auto fitness = [&](const Piece& piece, const Piece&) {
      return report_for(piece).fitness;
    };
    for (const ChosenPiece& it : choose_regions(run, fitness)) add_call(it);
    for (const Piece& piece : translation.functions) add_uncalled(piece, run.host_code);
    for (const Piece& piece : translation.functions) compare_with_launcher(piece);
    needs_partial = run.has_marks && !is_partial &&
                    (needs_partial || llvm::any_of(run.host_code, [](const HostCode& it) {
                       return it.reason.severity == Severity::Error;
                     }));
    translation.host_code.insert(translation.host_code.begin(), run.host_code.begin(),
                                 run.host_code.end());
    return true;
  }

  // Empty for a loop that nothing selects.
  std::vector<LoopReport> verdicts_on(const WrittenLoop& loop, size_t input) const {
    if (const auto found = loops.find(place_of(loop.begin)); found != loops.end())
      return found->second;
    const bool is_compiled =
        compiled_.contains(place_of(loop.function_location)) ||
        std::ranges::any_of(translation.inputs[input].loops, [&](const WrittenLoop& outer) {
          const auto found = loops.find(place_of(outer.begin));
          return encloses(outer, loop.begin) && found != loops.end() &&
                 found->second.front().verdict != Verdict::Host;
        });
    if (is_compiled) return {{.verdict = Verdict::Removed, .runner = Runner::Nobody}};
    if (const Diagnostic* reason = refusal_of(loop, input)) return {{.notes = as_notes(*reason)}};
    return {};
  }

  Translation translation;
  Fates loops;
  bool needs_partial = false;
  std::vector<LauncherReport> launchers;
  std::vector<Diagnostic> messages;

 private:
  void say(const Diagnostic& message) {
    if (said_.insert(render(message)).second) messages.push_back(message);
  }

  // A launcher and a call often have the same code, which is then compiled once.
  const PieceReport& report_for(const Piece& piece) {
    ir::Function function = piece.function.value_or(ir::Function());
    function.name.clear();
    const auto [entry, is_new] =
        reports_.try_emplace({place_of(function.location), ir::to_text(function)});
    PieceReport& report = entry->second;
    const auto is_wanted = [&](const ir::Stmt& it) {
      return only_.contains(place_of(it.location()));
    };
    if (!is_new || !piece.function ||
        (!only_.empty() && ir::count_stmts(function.body, is_wanted) == 0))
      return report;
    report = report_on(piece, options_, only_.empty());
    for (const Diagnostic& it : report.messages) say(it);
    if (!report.is_refused) compiled_.insert(place_of(function.location));
    if (!report.launcher) return report;
    for (LoopReport& loop : report.loops) loop.launchers = {launchers.size()};
    launchers.push_back(std::move(*report.launcher));
    return report;
  }

  void add_call(const ChosenPiece& chosen) {
    const PieceReport& report = report_for(*chosen.piece);
    needs_partial |= report.is_refused;
    if (report.unknown_hull && !chosen.whole->is_quiet) say(*report.unknown_hull);
    for (LoopReport loop : report.loops) {
      loop.needs_drop_in = true;
      if (!chosen.gets_call && !report.is_refused) {
        loop.notes.push_back({{},
                              chosen.fitness.is_tiny
                                  ? "'heddle run' leaves so little work on the host"
                                  : "'heddle run' leaves it on the host, which is faster"});
      }
      add_fate(report.unknown_hull ? on_host(loop, *report.unknown_hull) : loop, loops);
    }
  }

  // The loops of a launcher that no call has. Code with no place for one is meant for a launcher.
  void add_uncalled(const Piece& piece, const std::vector<HostCode>& host_code) {
    const auto refusal = llvm::find_if(host_code, [&](const HostCode& it) {
      return it.function == piece.name && it.input == piece.input;
    });
    Fates more;
    for (LoopReport loop : report_for(piece).loops) {
      if (loops.contains(place_of(loop.location))) continue;
      if (refusal != host_code.end() && refusal->reason.code == "no-call-site") {
        loop.notes.push_back({{}, "only its launcher runs it, not 'heddle run'"});
        llvm::append_range(loop.notes, as_notes(refusal->reason));
      } else if (refusal != host_code.end()) {
        loop = on_host(loop, refusal->reason);
      }
      add_fate(loop, more);
    }
    loops.merge(more);
  }

  void compare_with_launcher(const Piece& piece) {
    Fates in_launcher;
    for (const LoopReport& loop : report_for(piece).loops) add_fate(loop, in_launcher);
    for (const auto& [place, fates] : in_launcher) {
      for (LoopReport& loop : loops[place]) {
        const bool is_same = llvm::any_of(fates, [&](auto& it) { return say_the_same(it, loop); });
        loop.needs_drop_in = false;
        if (!is_same && (loop.verdict != Verdict::Host || loop.in_launcher)) continue;
        for (const size_t it : fates.front().launchers) ir::append_once(loop.launchers, it);
        if (is_same) continue;
        loop.in_launcher = fates.front().verdict;
        loop.notes.push_back({{}, "in the launcher from 'heddle gen': " + headline(fates.front())});
      }
    }
  }

  // Nested loops that fail for one reason have one refusal, at the outermost.
  const Diagnostic* refusal_of(const WrittenLoop& loop, size_t input) const {
    const auto is_around = [&](const HostCode& it) {
      return std::ranges::any_of(translation.inputs[input].loops, [&](const WrittenLoop& outer) {
        return place_of(outer.begin) == place_of(it.loop) && encloses(outer, loop.begin);
      });
    };
    const auto distance = [&](const HostCode& it) {
      if (place_of(it.loop) == place_of(loop.begin)) return 0;
      if (encloses(loop, it.reason.location)) return 1;
      if (is_around(it)) return 2;
      return !it.loop.file && it.function == loop.function && it.input == input ? 3 : 4;
    };
    const auto nearest = std::ranges::min_element(translation.host_code, {}, distance);
    if (nearest != translation.host_code.end() && distance(*nearest) < 4) return &nearest->reason;
    const auto unused = std::ranges::find_if(messages, [&](const Diagnostic& it) {
      return it.code == "no-instantiation" &&
             place_of(it.location) == place_of(loop.function_location);
    });
    return unused == messages.end() ? nullptr : &*unused;
  }

  const Options& options_;
  std::set<Place> only_;
  std::set<Place> compiled_;  // Functions and regions.
  std::set<std::string> said_;
  std::map<std::pair<Place, std::string>, PieceReport> reports_;
};

LoopReport unselected(const WrittenLoop& loop, const std::vector<LoopReport>& if_selected) {
  LoopReport report{.notes = {{{}, fmt::format("nothing selects it in '{}'", loop.function)}}};
  if (if_selected.empty()) return report;
  const LoopReport& it = if_selected.front();
  report.if_selected = it.verdict;
  report.notes.push_back({{}, fmt::format("with --function {}: {}", loop.function, headline(it))});
  llvm::append_range(report.notes, it.notes);
  return report;
}

// The loops of the inputs themselves, with each one's input.
std::vector<std::pair<WrittenLoop, size_t>> own_loops(const Translation& translation) {
  std::vector<std::pair<WrittenLoop, size_t>> loops;
  std::set<Place> seen;  // A macro may hold several.
  for (size_t input = 0; input < translation.inputs.size(); ++input) {
    for (const WrittenLoop& loop : translation.inputs[input].loops) {
      if (loop.begin.file == translation.inputs[input].source &&
          seen.insert(place_of(loop.begin)).second)
        loops.emplace_back(loop, input);
    }
  }
  return loops;
}

void add_own_loops(const Findings& findings, const Options& options,
                   std::vector<LoopReport>& loops) {
  const auto own = own_loops(findings.translation);
  FrontendRequest rest = options.input;
  rest.functions.clear();
  std::set<Place> unseen;
  for (const auto& [loop, input] : own) {
    if (!loop.is_selectable || !findings.verdicts_on(loop, input).empty()) continue;
    rest.functions.push_back(loop.function);
    unseen.insert(place_of(loop.begin));
  }
  Findings would(options, unseen);
  Diagnostics unheard;
  const bool has_rest = !rest.functions.empty() && would.gather(rest, unheard);

  for (const auto& [loop, input] : own) {
    std::vector<LoopReport> verdicts = findings.verdicts_on(loop, input);
    if (verdicts.empty())
      verdicts = {unselected(
          loop, has_rest && loop.is_selectable ? would.verdicts_on(loop, input) : verdicts)};
    for (LoopReport& it : verdicts) {
      it.location = loop.begin;
      it.last_line =
          std::max(loop.begin.line, loop.end.file == loop.begin.file ? loop.end.line : 0);
      it.function = loop.function;
      loops.push_back(std::move(it));
    }
  }
}

// Those in headers, and those that a call such as memset stands for.
void add_other_loops(const Findings& findings, std::vector<LoopReport>& loops) {
  std::map<Place, WrittenLoop> written;
  for (const InputFile& input : findings.translation.inputs) {
    for (const WrittenLoop& loop : input.loops) written.emplace(place_of(loop.begin), loop);
  }
  std::set<Place> listed;
  for (const LoopReport& loop : loops) listed.insert(place_of(loop.location));
  for (const auto& [place, verdicts] : findings.loops) {
    const auto source = written.find(place);
    for (LoopReport loop : verdicts) {
      const bool is_implied = source == written.end();
      if (listed.contains(place) || !loop.location.file) continue;
      // The short loops of an initializer or a struct's copy would only be noise.
      const auto is_here = [&](const Diagnostic& it) {
        return place_of(it.location) == place_of(loop.location);
      };
      if (is_implied && loop.runner > Runner::Team && llvm::none_of(findings.messages, is_here))
        continue;
      loop.last_line = is_implied ? loop.location.line : source->second.end.line;
      if (!is_implied) loop.function = source->second.function;
      if (is_implied) loop.counter.clear();
      loops.push_back(std::move(loop));
    }
  }
}

// Headers come after the inputs.
std::vector<LoopReport> in_source_order(const std::vector<LoopReport>& loops,
                                        const std::vector<std::string>& inputs) {
  std::multimap<std::pair<ptrdiff_t, Place>, LoopReport> sorted;
  for (const LoopReport& it : loops) {
    const ptrdiff_t input = std::ranges::find(inputs, it.location.file->name) - inputs.begin();
    sorted.emplace(std::pair(input, place_of(it.location)), it);
  }
  const auto values = llvm::make_second_range(sorted);
  return {values.begin(), values.end()};
}

}  // namespace

Report survey(const Options& options, Diagnostics& diagnostics) {
  Findings findings(options);
  Diagnostics said;
  if (!findings.gather(options.input, said)) {
    for (const Diagnostic& it : said.all()) diagnostics.report(it);
    return {};
  }
  Report report{options.target};
  report.inputs = findings.translation.inputs;
  add_own_loops(findings, options, report.loops);
  add_other_loops(findings, report.loops);
  report.loops = in_source_order(report.loops, options.input.files);
  report.launchers = std::move(findings.launchers);
  report.messages = std::move(findings.messages);
  report.needs_partial = findings.needs_partial;
  report.summary = summary_of(report);
  return report;
}

}  // namespace heddle::explain
