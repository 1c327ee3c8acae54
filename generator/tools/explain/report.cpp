#include "generator/tools/explain/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace heddle::explain {
namespace {

struct Term {
  std::string_view name, description;
};

// Each is in the order of its enumeration.
constexpr std::array verdicts = {"parallel", "reduction", "scan",     "serial",
                                 "host",     "removed",   "reordered"};
constexpr std::array actions = {"load", "store", "atomic", "prefetch"};

constexpr auto runners = std::to_array<Term>({
    {"threads", "its iterations are spread over the threads"},
    {"team", "teams of threads share its iterations"},
    {"lanes", "each thread readies it for the lanes of its vectors"},
    {"tiles", "it gives the steps of a tiled product"},
    {"each_thread", "it stays a loop inside a parallel kernel"},
    {"one_thread", "it runs on one thread"},
    {"launcher", "it stays in the launcher"},
    {"host", "it is not translated"},
    {"nobody", "the result does not need it, or is worked out without it"},
});

constexpr auto routes = std::to_array<Term>({
    {"public", "a public launcher"},
    {"needs_name", "public only with '#pragma heddle name(NAME)'"},
    {"drop_in", "a region among host code, for --drop-in and 'heddle run'"},
});

std::string text_of(const SizeList& sizes) {
  std::string text;
  for (const auto& [name, value] : sizes) text += fmt::format(" {}={:.0f}", name, value);
  return text.empty() ? "" : " for" + text;
}

std::string text_of(const Forecast& it) {
  const auto [amount, unit] = it.seconds < 1e-3 ? std::pair(it.seconds * 1e6, "us")
                              : it.seconds < 1  ? std::pair(it.seconds * 1e3, "ms")
                                                : std::pair(it.seconds, "s");
  return fmt::format("{:.{}f} {}{}, limited by {}", amount, amount < 10 ? 1 : 0, unit,
                     it.guesses_trips ? " (a guess: data decides a loop's length)" : "", it.limit);
}

}  // namespace

Place place_of(const ir::SourceLocation& location) {
  return {location.file ? location.file->name : "", location.line, location.column};
}

std::string_view name_of(Verdict verdict) { return verdicts[static_cast<size_t>(verdict)]; }
std::string_view name_of(Action action) { return actions[static_cast<size_t>(action)]; }
std::string_view name_of(Runner runner) { return runners[static_cast<size_t>(runner)].name; }
std::string_view name_of(Route route) { return routes[static_cast<size_t>(route)].name; }

std::string_view describe(Runner runner) {
  return runners[static_cast<size_t>(runner)].description;
}

std::string_view describe(Route route) { return routes[static_cast<size_t>(route)].description; }

bool say_the_same(const LoopReport& a, const LoopReport& b) {
  return a.counter == b.counter && a.verdict == b.verdict && a.runner == b.runner &&
         a.accumulations == b.accumulations;
}

std::string headline(const LoopReport& loop) {
  std::string text(loop.verdict == Verdict::Host ? "left on the host" : name_of(loop.verdict));
  for (const Accumulation& it : loop.accumulations) {
    text += fmt::format("{} of '{}' by {}{}", &it == &loop.accumulations.front() ? "" : ", and",
                        it.into, it.is_atomic ? "atomic " : "", it.operation);
  }
  return text;
}

std::string describe(const Sectors& sectors) {
  if (!sectors.most) return "sectors unknown: " + sectors.why;
  const std::string unit = fmt::format("sector{}{}", *sectors.most == 1 ? "" : "s",
                                       sectors.is_clamped ? " away from the edges" : "");
  if (!sectors.least) return fmt::format("at most {} {}: {}", *sectors.most, unit, sectors.why);
  const std::string from =
      sectors.least == sectors.most ? "" : fmt::format("{} to ", *sectors.least);
  const std::string waste =
      *sectors.least > sectors.needed ? fmt::format(", where {} would do", sectors.needed) : "";
  return fmt::format("{}{} {}{}", from, *sectors.most, unit, waste);
}

std::string describe(const BankUse& use) {
  if (!use.degree) return "conflicts unknown: its cells depend on values known only at run time";
  return *use.degree == 1 ? "no conflict" : fmt::format("{}-way conflict", *use.degree);
}

std::vector<std::string> describe(const std::optional<PlanReport>& plan) {
  if (!plan) return {};
  std::vector<std::string> lines;
  for (const LoopShare& it : plan->loops) {
    if (!it.text.empty() && std::ranges::count(lines, it.text) == 0) lines.push_back(it.text);
  }
  for (const ArrayRoute& it : plan->arrays) lines.push_back(it.text);
  if (plan->stages > 1)
    lines.push_back(fmt::format("{} stages of loads are in flight", plan->stages));
  return lines;
}

std::vector<std::string> describe_cost(const KernelReport& kernel) {
  std::vector<std::string> lines;
  if (kernel.forecast) {
    const std::string sizes = text_of(kernel.forecast->sizes);
    lines.push_back(text_of(*kernel.forecast) + (sizes.empty() ? "" : "," + sizes));
  }
  for (const ir::Rival& it : kernel.rivals) {
    lines.push_back(fmt::format("the plan '{}' would take {:.2f} times as long, limited by {}",
                                it.name, it.slowdown, it.limit));
  }
  return lines;
}

std::vector<std::string> describe_call(const LauncherReport& launcher) {
  if (!launcher.arguments) return {};
  std::vector<std::string> lines = {"A call" + text_of(*launcher.arguments) + " launches"};
  for (const KernelReport& it : launcher.kernels) {
    if (it.launches == 0) continue;
    const std::string times = !it.launches       ? ", depending on what the launcher finds"
                              : it.launches == 1 ? ""
                                                 : fmt::format(", {:.0f} times", *it.launches);
    lines.push_back(it.name + times + (it.forecast ? ": " + text_of(*it.forecast) : ""));
  }
  if (lines.size() == 1) lines.emplace_back("nothing");
  return lines;
}

std::string describe_block(const KernelReport& kernel) {
  std::string text = kernel.launch.block + (kernel.threads == 1 ? " thread" : " threads");
  if (kernel.launch.is_shaped_at_run_time) {
    text = fmt::format("'{}', shaped at launch; the figures are for {} by 1", kernel.launch.block,
                       kernel.threads);
  }
  if (kernel.shared_bytes == 0) return text;
  return fmt::format("{}; {} bytes of shared memory", text, kernel.shared_bytes);
}

std::vector<Note> as_notes(const Diagnostic& refusal) {
  std::vector<Note> notes = refusal.notes;
  notes.insert(notes.begin(),
               {refusal.location, fmt::format("{} [{}]", refusal.message, refusal.code)});
  return notes;
}

}  // namespace heddle::explain
