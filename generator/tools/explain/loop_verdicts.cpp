#include "generator/tools/explain/loop_verdicts.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "generator/analysis/dependences.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/reductions/mark_scans.h"
#include "generator/parallelize/reductions/mark_sweeps.h"
#include "generator/parallelize/reductions/scatters.h"
#include "generator/parallelize/reorder_nest.h"
#include "generator/tools/explain/loop_sightings.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle::explain {
namespace {

using namespace ir;
using Sightings = std::vector<Sighting>;

std::string operation_name(ReduceOp op) {
  switch (op) {
    case ReduceOp::Add: return "+";
    case ReduceOp::Multiply:
    case ReduceOp::MultiplyNormals: return "*";
    case ReduceOp::BitAnd: return "&";
    case ReduceOp::BitOr: return "|";
    case ReduceOp::BitXor: return "^";
    case ReduceOp::Last: return "last";
    case ReduceOp::FloatMax:
    case ReduceOp::UnlessGreater:
    case ReduceOp::UnlessGreaterEqual: return "max";
    default: return seeks_greatest(op) ? "max" : "min";
  }
}

std::string name_in(const Expr& cell) {
  return cell.as<Address>() ? cell.as<Address>()->array.name : cell.as<Var>()->name;
}

std::set<Place> places_in(const Block& block) {
  std::set<Place> places;
  visit_stmts(block, [&](const Stmt& it) { places.insert(place_of(it.location())); });
  visit_exprs(block, [&](const Expr& it) {
    if (it.as<Load>()) places.insert(place_of(it.as<Load>()->location));
  });
  places.erase(place_of({}));
  return places;
}

// The first statement that leaves the loop around `block`.
SourceLocation way_out_of(const Block& block, bool counts_breaks) {
  for (const Stmt& stmt : block) {
    const auto* exit = stmt.as<Exit>();
    if (exit &&
        (exit->kind == ExitKind::Return || (counts_breaks && exit->kind == ExitKind::Break)))
      return stmt.location();
    for (const Block* body : bodies_of(stmt)) {
      SourceLocation inner = way_out_of(*body, counts_breaks && stmt.as<IfThenElse>());
      if (inner.file) return inner;
    }
  }
  return {};
}

bool are_nested(const Sighting& a, const Sighting& b) {
  return llvm::is_contained(a.around, b.counter()) || llvm::is_contained(b.around, a.counter());
}

Sightings with_counter(const Sightings& all, const std::string& counter) {
  Sightings chosen = all;
  std::erase_if(chosen, [&](const Sighting& it) { return it.counter() != counter; });
  return chosen;
}

const Sighting& most_parallel(const Sightings& some) {
  return *std::ranges::min_element(some, {}, &Sighting::runner);
}

class Judge {
 public:
  Judge(const Stages& stages, bool strict_fp)
      : stages_(stages),
        strict_fp_(strict_fp),
        written_(sightings_in(stages.normal.body)),
        formed_(sightings_in(stages.formed)),
        promoted_(sightings_in(stages.promoted)),
        swept_(sightings_in(stages.swept)),
        filled_(sightings_in(stages.filled)),
        users_names_(declared_vars(stages.normal.body)) {
    for (const Parameter& it : stages.normal.parameters) users_names_.emplace(it.var.name, it.var);
  }

  std::vector<LoopReport> run() && {
    std::vector<LoopReport> loops;
    for (const Sighting& written : written_) {
      std::vector<LoopReport> parts =
          written.loop.as<While>() ? judge_while(written) : judge_counted(written);
      if (is_reordered(written)) parts = {reordered_report()};
      if (parts.empty()) parts = judge_restated(written);
      if (parts.empty()) parts = {{.verdict = Verdict::Removed, .runner = Runner::Nobody}};
      for (LoopReport& part : parts) {
        part.location = written.loop.location();
        if (const auto* loop = written.loop.as<ForLoop>())
          part.counter = counter_name(loop->counter);
        if (parts.size() > 1)
          part.notes.push_back({{}, "the loop is split, and this is one part of it"});
        add_notices(part);
        loops.push_back(std::move(part));
      }
    }
    return loops;
  }

 private:
  bool is_reordered(const Sighting& written) const {
    return std::ranges::any_of(written_, [&](const Sighting& top) {
      const bool holds_it = &top == &written || llvm::is_contained(written.around, top.counter());
      return holds_it && std::ranges::any_of(stages_.said, [&](const Diagnostic& it) {
               return it.code == reordered_code &&
                      place_of(it.location) == place_of(top.loop.location());
             });
    });
  }

  static LoopReport reordered_report() {
    return {
        .verdict = Verdict::Reordered,
        .runner = Runner::Threads,
        .notes = {
            {{},
             "its nest runs in another order, in which independent iterations share a kernel"}}};
  }

  // A restatement makes new loops. They hold the old one's accesses, and may keep its counter's
  // stem.
  std::vector<LoopReport> judge_restated(const Sighting& written) const {
    const std::set<Place> own = places_in({written.loop});
    const auto* uncounted = written.loop.as<While>();
    std::set<std::string> stems = {stem_of(written.counter())};
    for (const auto& [name, var] : assigned_vars(uncounted ? uncounted->next : Block{}))
      stems.insert(stem_of(name));
    Sightings heirs;
    bool is_parallel = false;
    for (const Sighting& it : formed_) {
      if (!it.loop.as<ForLoop>() || !with_counter(written_, it.counter()).empty() ||
          llvm::none_of(places_in({it.loop}), [&](const Place& at) { return own.contains(at); }))
        continue;
      is_parallel |= it.runner <= Runner::Team;
      if (stems.contains(stem_of(it.counter()))) heirs.push_back(it);
    }
    const bool is_inner = llvm::any_of(written_, [&](const Sighting& it) {
      return &it != &written && places_in({it.loop}).contains(place_of(written.loop.location()));
    });
    // An outermost loop that threads run in order has been cut into parts for them.
    if (heirs.empty() || (most_parallel(heirs).runner == Runner::EachThread && !is_inner))
      return is_parallel ? std::vector{reordered_report()} : std::vector<LoopReport>{};
    LoopReport report = judge_part(most_parallel(heirs), written);
    if (uncounted) report.counter = stem_of(most_parallel(heirs).counter());
    report.notes.push_back({{}, "it is put in other terms, so that more of its nest is parallel"});
    return {report};
  }

  std::vector<LoopReport> judge_while(const Sighting& written) const {
    const SourceLocation& location = written.loop.location();
    const auto seen = std::ranges::find_if(formed_, [&](const Sighting& it) {
      return it.loop.as<While>() && place_of(it.loop.location()) == place_of(location);
    });
    if (seen == formed_.end()) return {};
    LoopReport report{.verdict = Verdict::Serial,
                      .runner = seen->runner,
                      .notes = {{location, "its iterations cannot be counted before it starts"}}};
    const SourceLocation exit = way_out_of(written.loop.as<While>()->body, true);
    if (exit.file && place_of(exit) != place_of(location))
      report.notes.push_back({exit, "it may be left here"});
    return {report};
  }

  // One report for each way in which a part of the loop is run.
  std::vector<LoopReport> judge_counted(const Sighting& written) {
    const std::string counter = heir_of(written);
    heirs_[written.counter()] = counter;
    std::vector<LoopReport> parts;
    for (const Sighting& formed : with_counter(formed_, counter)) {
      LoopReport report = judge_part(formed, written);
      if (counter != written.counter())
        report.notes.push_back({{}, "it is fused with another loop"});
      if (llvm::none_of(parts, [&](const LoopReport& it) { return say_the_same(it, report); }))
        parts.push_back(std::move(report));
    }
    return parts;
  }

  LoopReport judge_part(const Sighting& formed, const Sighting& written) const {
    LoopReport report{.location = written.loop.location(),
                      .verdict = Verdict::Parallel,
                      .runner = final_runner(formed)};
    if (report.runner >= Runner::OneThread) {
      explain_order(written.loop.as<ForLoop>() ? written.loop : formed.loop, report);
      return report;
    }
    if (formed.runner <= Runner::Team) {
      add_accumulations(formed.loop, written, report);
    } else if (const auto sweep = as_sweep_or_scan(formed)) {
      add_accumulations(*sweep, written, report);
    }
    if (report.verdict == Verdict::Parallel && report.runner > Runner::Lanes)
      explain_order(formed.loop, report);
    return report;
  }

  // What has become of one part of a loop at a later stage.
  Sightings later(const Sightings& stage, const Sighting& formed) const {
    Sightings same = with_counter(stage, formed.counter());
    if (with_counter(formed_, formed.counter()).size() > 1)
      std::erase_if(same,
                    [&](const Sighting& it) { return !intersect(it.outputs, formed.outputs); });
    return same;
  }

  // The counter of the loop that does this one's work. Fusion keeps one counter of several.
  std::string heir_of(const Sighting& written) const {
    if (!with_counter(formed_, written.counter()).empty()) return written.counter();
    const ForLoop& loop = *written.loop.as<ForLoop>();
    const std::set<Place> own = places_in(loop.body);
    std::string heir;
    for (const Sighting& other : written_) {
      const auto inherits = [&](const std::string& outer) {
        return heirs_.at(outer) == other.counter();
      };
      if (!other.loop.as<ForLoop>() || are_nested(written, other) ||
          std::ranges::any_of(written.around, inherits)) {
        continue;
      }
      for (const Sighting& it : with_counter(formed_, other.counter())) {
        const auto is_own = [&](const Place& place) { return own.contains(place); };
        if (std::ranges::none_of(places_in({it.loop}), is_own)) continue;
        const ForLoop& twin = *other.loop.as<ForLoop>();
        if (twin.begin == loop.begin && twin.end == loop.end) return other.counter();
        if (heir.empty()) heir = other.counter();
      }
    }
    return heir.empty() ? written.counter() : heir;
  }

  Runner final_runner(const Sighting& formed) const {
    if (formed.runner == Runner::EachThread && is_in_dot(formed)) return Runner::Tiles;
    if (formed.runner == Runner::EachThread && is_in_lanes(formed)) return Runner::Lanes;
    const Sightings swept = later(swept_, formed);
    if (!swept.empty() && most_parallel(swept).runner == Runner::OneThread)
      return Runner::OneThread;
    if (formed.runner == Runner::Threads) {
      const bool is_demoted = !swept.empty() && most_parallel(swept).runner == Runner::EachThread;
      return is_demoted ? Runner::EachThread : Runner::Threads;
    }
    if (formed.runner != Runner::EachThread) return formed.runner;
    if (!swept.empty()) return most_parallel(swept).runner;
    // Sweeps whose rows run on into one another keep the inner one's counter.
    const Block& body = formed.loop.as<ForLoop>()->body;
    const bool is_merged =
        body.size() == 1 && body.front().as<ForLoop>() &&
        final_runner({body.front(), formed.runner, {}, formed.outputs}) == Runner::Team;
    return is_merged ? Runner::Team : formed.runner;
  }

  // It is marked for the vectorizer, or a loop over lanes of partial results takes its counter.
  bool is_in_lanes(const Sighting& formed) const {
    const auto is_marked = [](const Sighting& it) { return it.runner == Runner::Threads; };
    return std::ranges::any_of(later(filled_, formed), is_marked) ||
           std::ranges::any_of(filled_, [&](const Sighting& it) {
             return it.runner == Runner::Team &&
                    declared_vars(it.loop.as<ForLoop>()->body).contains(formed.counter());
           });
  }

  // A dot has the place of the outermost of its loops.
  bool is_in_dot(const Sighting& formed) const {
    const auto is_dot = [&](const Sighting& it) {
      return it.runner == Runner::EachThread &&
             std::ranges::any_of(swept_, [&](const Sighting& dot) {
               const bool is_split = with_counter(formed_, it.counter()).size() > 1;
               return dot.loop.as<Dot>() && (!is_split || intersect(dot.outputs, formed.outputs)) &&
                      (dot.counter() == it.counter() ||
                       (with_counter(written_, dot.counter()).empty() && it.loop.location().file &&
                        place_of(dot.loop.location()) == place_of(it.loop.location())));
             });
    };
    return is_dot(formed) || std::ranges::any_of(formed_, [&](const Sighting& outer) {
             return llvm::is_contained(formed.around, outer.counter()) && is_dot(outer);
           });
  }

  // A loop that got no team, being short or part of a dot, may be no less a reduction or a scan.
  std::optional<Stmt> as_sweep_or_scan(const Sighting& formed) const {
    const Sightings swept = later(swept_, formed);
    if (!swept.empty() && most_parallel(swept).runner == Runner::Team)
      return most_parallel(swept).loop;
    const Sightings promoted = later(promoted_, formed);
    const Stmt& stmt = promoted.empty() ? formed.loop : promoted.front().loop;
    Names names(Function{.parameters = stages_.normal.parameters,
                         .body = promoted.empty() ? stages_.formed : stages_.promoted});
    const Stmt sweep = sweep_or_loop(stmt, strict_fp_, names);
    if (as_sweep(sweep)) return sweep;
    if (!has_form_of_scan(*stmt.as<ForLoop>())) return {};
    const auto scan = as_scan(carry_cells(stmt, names), strict_fp_);
    return scan ? std::optional(*std::ranges::find_if(*scan, as_sweep)) : std::nullopt;
  }

  // What `written` calls a variable or an array. Empty if it is another loop's.
  std::string users_name(const std::string& name, const Sighting& written) const {
    VarSet changed = assigned_vars({written.loop});
    changed.merge(stored_arrays({written.loop}));
    if (changed.contains(name)) return stem_of(name);
    std::string origin;  // Passes name a variable after the array whose cell it holds.
    for (const auto& [candidate, var] : changed) {
      const std::string stem = stem_of(candidate);
      if (stem_of(name) == stem || name.starts_with(stem + "_")) origin = std::max(origin, stem);
    }
    return users_names_.contains(name) ? "" : origin;
  }

  void add_accumulations(const Stmt& loop, const Sighting& written, LoopReport& report) const {
    const auto add = [&](const Expr& cell, const std::string& operation, bool is_atomic) {
      const Accumulation it{users_name(name_in(cell), written), operation, is_atomic};
      if (it.into.empty() || llvm::is_contained(report.accumulations, it)) return;
      report.accumulations.push_back(it);
      const bool scans = as_sweep(loop) && is_scan(*as_sweep(loop));
      report.verdict = scans ? Verdict::Scan : Verdict::Reduction;
    };
    for (const Reduce& reduce : reductions_out_of({loop})) {
      const std::string operation = operation_name(reduce.op);
      for (const Expr& cell : reduce.cells)
        add(cell, &cell == &reduce.cells.front() ? operation : "arg" + operation, false);
    }
    for (const auto& [name, scatter] : scatters_in({loop})) add(scatter.array, "+", true);
  }

  void explain_order(const Stmt& loop, LoopReport& report) const {
    report.verdict = Verdict::Serial;
    for (const Diagnostic& it : stages_.said) {
      const bool gives_reasons = it.severity == Severity::Remark || it.code == "one-thread";
      if (!gives_reasons || it.notes.empty() || report.runner < Runner::OneThread) continue;
      if (place_of(it.location) != place_of(report.location)) continue;
      report.notes.insert(report.notes.end(), it.notes.begin(), it.notes.end());
      return;
    }
    const LoopVerdict verdict = judge_loop({loop}, loop);
    report.notes.insert(report.notes.end(), verdict.obstacles.begin(), verdict.obstacles.end());
    if (!verdict.is_parallel()) return;
    report.notes.push_back(
        {{},
         report.runner < Runner::OneThread
             ? "no dependence keeps it in order, but the threads go to other loops"
             : "no dependence of its own keeps it in order, but the code around it does"});
  }

  void add_notices(LoopReport& report) const {
    for (const Diagnostic& it : stages_.said) {
      if (it.severity == Severity::Notice && place_of(it.location) == place_of(report.location))
        report.notes.push_back({{}, it.message});
    }
  }

  const Stages& stages_;
  bool strict_fp_;
  Sightings written_, formed_, promoted_, swept_, filled_;
  VarSet users_names_;
  std::map<std::string, std::string> heirs_;
};

}  // namespace

std::vector<LoopReport> loop_verdicts(const Stages& stages, bool strict_fp) {
  return Judge(stages, strict_fp).run();
}

}  // namespace heddle::explain
