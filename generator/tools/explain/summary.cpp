#include "generator/tools/explain/summary.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

namespace heddle::explain {
namespace {

// How often each function and each loop's body runs, if a function that nothing calls runs once.
class Frequencies {
 public:
  explicit Frequencies(const std::vector<InputFile>& inputs) {
    for (const InputFile& input : inputs) {
      for (const WrittenCall& call : input.calls)
        calls_.emplace(call.callee, std::pair(&input, &call));
    }
  }

  double of(const InputFile& input, std::optional<size_t> loop, const std::string& function) {
    if (!loop) return of(function);
    return input.loops[*loop].trips * of(input, input.loops[*loop].outer, function);
  }

 private:
  // Several inputs may hold one header's call, so the commonest stands for all.
  double of(const std::string& function) {
    const auto [known, is_new] = functions_.try_emplace(function, 1);
    for (auto [it, end] = calls_.equal_range(function); is_new && it != end; ++it) {
      const auto [input, call] = it->second;
      known->second = std::max(known->second, of(*input, call->loop, call->caller));
    }
    return known->second;
  }

  std::multimap<std::string, std::pair<const InputFile*, const WrittenCall*>> calls_;
  std::map<std::string, double> functions_;
};

// A callee that a parallel loop holds is parallel there. Else the slowest part of a loop counts.
const LoopReport* deciding_report(const std::vector<LoopReport>& loops, const WrittenLoop& loop) {
  const LoopReport* found = nullptr;
  for (const LoopReport& it : loops) {
    if (place_of(it.location) != place_of(loop.begin) || it.runner == Runner::Nobody) continue;
    if (it.runner == Runner::EachThread) return &it;
    if (found == nullptr || it.runner > found->runner) found = &it;
  }
  return found;
}

Runner runner_of_nest(Runner runner) {
  return runner < Runner::OneThread ? Runner::Threads : runner;
}

Change change_for(const LoopReport& loop) {
  if (loop.if_selected && loop.if_selected != Verdict::Serial && loop.if_selected != Verdict::Host)
    return {loop.location, "nothing selects it", "put '#pragma heddle' before the loop"};
  const bool is_refused = loop.if_selected.value_or(loop.verdict) == Verdict::Host;
  Change change{loop.location};
  // A dependence has two notes, and a refusal's further ones only trace its calls.
  int wanted = is_refused ? 1 : 2;
  for (const Note& note : loop.notes) {
    if (!note.location.file) {
      if (is_refused && !change.reason.empty() && change.advice.empty())
        change.advice = note.message;
    } else if (wanted-- > 0) {
      if (place_of(change.location) == place_of(loop.location)) change.location = note.location;
      change.reason += (change.reason.empty() ? "" : ", ") + note.message;
    }
  }
  if (change.reason.empty() && !loop.notes.empty()) change.reason = loop.notes.front().message;
  if (loop.verdict == Verdict::Serial && !loop.counter.empty() && wanted <= 0)
    change.advice =
        "if the iterations are independent, put '#pragma heddle parallel' before the loop";
  return change;
}

}  // namespace

std::vector<NestReport> summary_of(const Report& report) {
  Frequencies frequencies(report.inputs);
  std::vector<NestReport> nests;
  std::set<Place> seen;
  double all_work = 0;
  for (const InputFile& input : report.inputs) {
    std::map<size_t, size_t> nest_of;  // Of each loop.
    for (const auto& [number, loop] : llvm::enumerate(input.loops)) {
      const LoopReport* it = deciding_report(report.loops, loop);
      if (it == nullptr || !seen.insert(place_of(loop.begin)).second) continue;
      const Runner runner = runner_of_nest(it->runner);
      // A loop of launches leaves its work to them.
      const auto is_inside = [number = number](std::optional<size_t> outer) {
        return outer == number;
      };
      if (runner == Runner::Launcher &&
          (std::ranges::any_of(input.loops, is_inside, &WrittenLoop::outer) ||
           std::ranges::any_of(input.calls, is_inside, &WrittenCall::loop)))
        continue;
      const auto outer = loop.outer ? nest_of.find(*loop.outer) : nest_of.end();
      const auto change = runner == Runner::Threads ? std::nullopt : std::optional(change_for(*it));
      const bool joins =
          outer != nest_of.end() && nests[outer->second].runner == runner &&
          (runner != Runner::Host || nests[outer->second].change->reason == change->reason);
      nest_of[number] = joins ? outer->second : nests.size();
      if (!joins) nests.push_back({loop.begin, loop.function, runner, change});
      NestReport& nest = nests[nest_of[number]];
      for (const std::string& cause : it->one_thread_if) ir::append_once(nest.one_thread_if, cause);
      const double work = std::min(frequencies.of(input, number, loop.function), 1e200) *
                          std::max(loop.operations, 1);
      nest.share += work;
      all_work += work;
    }
  }
  for (NestReport& it : nests) it.share /= all_work;
  std::ranges::stable_sort(nests, std::greater(), &NestReport::share);
  return nests;
}

}  // namespace heddle::explain
