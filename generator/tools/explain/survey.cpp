#include "generator/tools/explain/survey.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "generator/tools/explain/piece_report.h"
#include "ir/rewrite.h"

namespace heddle::explain {
namespace {

bool encloses(const WrittenLoop& loop, const ir::SourceLocation& location) {
  return place_of(loop.begin) <= place_of(location) && place_of(location) <= place_of(loop.end) &&
         location.file && location.file->name == loop.begin.file->name;
}

// What becomes of the loops under one selection.
class Findings {
 public:
  // Given `only` some loops, it compiles just the code that holds one, and describes no launcher.
  explicit Findings(const Options& options, std::set<Place> only = {})
      : options_(options), only_(std::move(only)) {}

  // False if an input cannot be read.
  bool gather(FrontendRequest request, Diagnostics& diagnostics) {
    request.partial = request.wants_launchers = true;
    request.wants_calls = false;
    translation = translate(request, diagnostics);
    if (diagnostics.has_errors()) return false;
    for (const Diagnostic& it : diagnostics.all()) say(it);
    for (const Piece& piece : translation.functions) add(piece);
    if (!translation.host_code.empty()) gather_regions(request);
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
  std::map<Place, std::vector<LoopReport>> loops;
  std::vector<LauncherReport> launchers;
  std::vector<Diagnostic> messages;

 private:
  void gather_regions(FrontendRequest request) {
    request.wants_calls = true;
    Diagnostics said;
    const Translation regions = translate(request, said);
    const std::set<Place> done = compiled_;
    for (const Piece& piece : regions.functions) {
      const bool is_refused = std::ranges::any_of(translation.host_code, [&](const HostCode& it) {
        return it.function == piece.name && it.input == piece.input;
      });
      if (is_refused && piece.call_site && !done.contains(place_of(piece.function->location)))
        add(piece);
    }
    translation.host_code.insert(translation.host_code.begin(), regions.host_code.begin(),
                                 regions.host_code.end());
  }

  void say(const Diagnostic& message) {
    if (said_.insert(render(message)).second) messages.push_back(message);
  }

  void add(const Piece& piece) {
    if (!piece.function) return;
    bool is_wanted = only_.empty();
    ir::visit_stmts(piece.function->body, [&](const ir::Stmt& it) {
      is_wanted |= only_.contains(place_of(it.location()));
    });
    if (!is_wanted) return;
    PieceReport report = report_on(piece, options_, only_.empty());
    for (const Diagnostic& it : report.messages) say(it);
    if (!report.is_refused) compiled_.insert(place_of(piece.function->location));
    for (const LoopReport& loop : report.loops) {
      std::vector<LoopReport>& known = loops[place_of(loop.location)];
      auto twin = std::ranges::find_if(known, [&](auto& it) { return say_the_same(it, loop); });
      if (twin == known.end()) twin = known.insert(twin, loop);
      twin->needs_drop_in &= loop.needs_drop_in;
      if (report.launcher && !llvm::is_contained(twin->launchers, launchers.size()))
        twin->launchers.push_back(launchers.size());
    }
    if (report.launcher) launchers.push_back(std::move(*report.launcher));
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
  return report;
}

}  // namespace heddle::explain
