#include "generator/schedule/form_kernels.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "generator/analysis/bounds.h"
#include "generator/schedule/launch_guard.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Launcher code, and what the user is told if it is the code that is kept.
struct Placement {
  Block code;
  bool is_parallel = false;
  std::vector<Diagnostic> messages;
  std::vector<std::string> caveats;

  void add(const Placement& more) {
    append(code, more.code);
    is_parallel |= more.is_parallel;
    messages.insert(messages.end(), more.messages.begin(), more.messages.end());
    caveats.insert(caveats.end(), more.caveats.begin(), more.caveats.end());
  }
};

// Statements [first, last] of a block.
struct Run {
  size_t first, last;
  bool operator==(const Run&) const = default;
};

Block slice(const Block& block, Run run) {
  return {block.begin() + static_cast<ptrdiff_t>(run.first),
          block.begin() + static_cast<ptrdiff_t>(run.last) + 1};
}

bool touches_memory(const Block& block) {
  return contains_expr<Load>(block) || contains_stmt<Store, Allocate>(block);
}

// Variables and local arrays to which the block gives a value.
VarSet defined_vars(const Block& block) {
  VarSet defined = stored_arrays(block);
  std::erase_if(defined, [](const auto& entry) { return entry.second.type.is_pointer(); });
  defined.merge(assigned_vars(block));
  defined.merge(declared_vars(block));
  return defined;
}

bool is_self_contained(const Block& block) {
  return !intersect(defined_vars(block), free_vars(block)) && !exits_early(block);
}

// Grows a run until no value that it computes is needed outside it.
Run close_over_values(const Block& block, Run run) {
  for (Run before{1, 0}; before != run;) {
    before = run;
    const VarSet defined = defined_vars(slice(block, run));
    for (size_t at = 0; at < block.size(); ++at) {
      if (at < run.first && intersect(defined, declared_vars({block[at]}))) run.first = at;
      if (at > run.last && intersect(defined, free_vars({block[at]}))) run.last = at;
    }
    if (exits_early(slice(block, run))) run.last = block.size() - 1;
  }
  return run;
}

Stmt kernel_for(const Nest& nest, const SourceLocation& location) {
  const Block body = nest.to_block();
  std::vector<Expr> has_work;
  for (size_t at = 0; at < nest.loops.size(); ++at) {
    const Expr test = at_most(1, *most_trips(nest.loops, at, body));
    if (std::ranges::find(has_work, test) == has_work.end()) has_work.push_back(test);
  }
  return make(IfThenElse{simplify(all_of(has_work)),
                         {make(Kernel{.label = "kernel", .body = body}, location)}});
}

class Scheduler {
 public:
  explicit Scheduler(const Function& function) : function_(function), names_(function) {}

  // Nothing if a value or an exit would have to pass from the device to the code around `block`.
  std::optional<Placement> place(const Block& block, bool ends_function) {
    std::vector<std::optional<Placement>> alone;
    alone.reserve(block.size());
    for (const Stmt& stmt : block) alone.push_back(place_alone(stmt));

    std::vector<Run> runs;
    for (size_t at = 0; at < block.size(); ++at) {
      if (alone[at] || (!runs.empty() && at <= runs.back().last)) continue;
      Run run = close_over_values(block, {at, at});
      while (!runs.empty() && joins(block, runs.back(), run)) {
        run = close_over_values(block, {std::min(runs.back().first, run.first), run.last});
        runs.pop_back();
      }
      runs.push_back(run);
    }

    Placement placement;
    auto run = runs.begin();
    for (size_t at = 0; at < block.size(); ++at) {
      if (run == runs.end() || at < run->first) {
        placement.add(*alone[at]);
        continue;
      }
      const Block region = slice(block, *run);
      if (!ends_function && !is_self_contained(region)) return {};
      const auto parallel = region.size() > 1 ? place_in_parallel(region) : std::nullopt;
      placement.add(parallel ? *parallel : place_on_one_thread(region));
      at = (run++)->last;
    }
    return placement;
  }

 private:
  // Runs that overlap are one. So are neighbours without loops, which saves a launch.
  static bool joins(const Block& block, Run earlier, Run later) {
    if (later.first <= earlier.last) return true;
    return later.first == earlier.last + 1 &&
           !contains_stmt<ForLoop, While>(slice(block, {earlier.first, later.last}));
  }

  std::optional<Placement> place_alone(const Stmt& stmt) {
    if (!touches_memory({stmt})) return Placement{{stmt}};
    if (stmt.as<ForLoop>()) {
      if (auto parallel = place_in_parallel({stmt})) return parallel;
    }
    const auto* repeat = stmt.as<While>();
    if (bodies_of(stmt).empty() || (repeat && touches_memory(repeat->next)) ||
        std::ranges::any_of(operands_of(stmt), contains_expr<Load, Expr>)) {
      return {};
    }

    Placement inner;
    bool failed = false;
    const Stmt placed = map_bodies(stmt, [&](const Block& body) {
      const auto placement = place(body, false);
      failed |= !placement;
      if (placement) inner.add(*placement);
      return placement ? placement->code : body;
    });
    if (failed || !inner.is_parallel) return {};
    inner.code = {placed};
    if (!stmt.as<IfThenElse>()) {
      inner.messages.push_back({Severity::Remark, stmt.location(),
                                "this loop stays in the launcher", obstacles_in({stmt})});
    }
    return inner;
  }

  std::optional<Placement> place_in_parallel(const Block& region) {
    if (!is_self_contained(region)) return {};
    const ParallelNests schedule = find_parallel_nests(region);
    if (schedule.nests.empty()) return {};
    const LaunchGuard guard = guard_for(region, schedule, function_.parameters, names_);
    if (!guard.obstacles.empty()) return {};

    const SourceLocation location = first_loop_in(region)->location();
    Placement placement{.is_parallel = true};
    for (const Nest& nest : schedule.nests) placement.code.push_back(kernel_for(nest, location));
    if (!guard.conditions.empty()) {
      const Kernel in_order{"in_order", "The loops as written, for when the launcher's test fails.",
                            region};
      const Stmt choice =
          make(IfThenElse{all_of(guard.conditions), placement.code, {make(in_order, location)}});
      placement.code = {make(Comment{"Iterations that may share a cell must keep their order."})};
      append(placement.code, guard.setup);
      placement.code.push_back(choice);
    }
    for (const Access& access : guard.trusted) take_on_trust(access, placement);
    return placement;
  }

  static void take_on_trust(const Access& access, Placement& placement) {
    const std::string name = stem_of(access.array.name);
    placement.caveats.push_back(fmt::format(
        "Assumes that {} overlaps no other array, where either of the two is written.", name));
    placement.messages.push_back(
        {Severity::Warning,
         access.location,
         fmt::format(
             "the cells of '{}' in use depend on data, so it is assumed to overlap no other "
             "array, where either of the two is written",
             name),
         {{{}, fmt::format("declare '{}' 'restrict' to confirm that", name)}}});
  }

  Placement place_on_one_thread(const Block& region) {
    Placement placement{{make(Kernel{"serial", "One thread, in the order written.", region},
                              region.front().location())}};
    if (const auto loop = first_loop_in(region)) {
      placement.messages.push_back({Severity::Warning, loop->location(),
                                    "this loop runs on one thread", obstacles_in(region)});
    }
    return placement;
  }

  static std::optional<Stmt> first_loop_in(const Block& region) {
    std::optional<Stmt> first;
    visit_stmts(region, [&](const Stmt& stmt) {
      if (!first && (stmt.as<ForLoop>() || stmt.as<While>())) first = stmt;
    });
    return first;
  }

  // Why the region's first loop was not given to threads.
  std::vector<Note> obstacles_in(const Block& region) const {
    const Stmt loop = *first_loop_in(region);
    if (loop.as<While>()) {
      return {{loop.location(), "its iterations cannot be counted before it starts"}};
    }
    if (auto verdict = judge_loop({loop}, loop); !verdict.is_parallel()) return verdict.obstacles;
    if (const ParallelNests schedule = find_parallel_nests({loop}); !schedule.nests.empty()) {
      Names unused;
      LaunchGuard guard = guard_for({loop}, schedule, function_.parameters, unused);
      if (!guard.obstacles.empty()) return guard.obstacles;
    }
    return {{loop.location(), "it depends on a value from memory, which the launcher cannot see"}};
  }

  const Function& function_;
  Names names_;
};

}  // namespace

Program form_kernels(Program program, const PassContext& context) {
  const Placement placement = *Scheduler(program.host).place(program.host.body, true);
  program.host.body = simplify(placement.code);
  for (const Diagnostic& message : placement.messages) context.diagnostics.report(message);
  for (const std::string& caveat : placement.caveats) {
    if (std::ranges::count(program.caveats, caveat) == 0) program.caveats.push_back(caveat);
  }
  return program;
}

}  // namespace heddle
