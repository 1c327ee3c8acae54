#include "generator/parallelize/form_kernels.h"

#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>
#include <optional>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/normalize/versioning.h"
#include "generator/parallelize/fuse_nests.h"
#include "generator/parallelize/guards/device_values.h"
#include "generator/parallelize/long_folds.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/place_data_rows.h"
#include "generator/parallelize/place_region.h"
#include "generator/parallelize/place_untiled.h"
#include "generator/parallelize/reorder_nest.h"
#include "generator/parallelize/restate/carried_slices.h"
#include "generator/parallelize/restate/linear_steps.h"
#include "generator/parallelize/restate/place_restated.h"
#include "generator/parallelize/split_nest.h"
#include "generator/support/errors.h"
#include "generator/target/thresholds/budgets.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/tables.h"

namespace heddle {
namespace {

using namespace ir;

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

bool is_scratch(const Allocate& it) { return it.memory == Memory::Scratch; }

// Only a restatement has such code.
bool needs_launcher(const Block& block) {
  return contains_stmt<Kernel>(block) || any_expr(block, [](const Expr& it) {
           return has(it, Trait::HostOnly) && !as_call(it, Intrinsic::Fetch);
         });
}

// Variables and local arrays to which the block gives a value.
VarSet defined_vars(const Block& block) {
  return united(changed_locals(block), declared_vars(block));
}

bool is_self_contained(const Block& block) {
  return !intersect(defined_vars(block), free_vars(block)) && !exits_early(block);
}

// Grows a run until no value that it computes is needed outside it.
Run close_over_values(const Block& block, Run run) {
  for (Run before{1, 0}; before != run;) {
    before = run;
    const VarSet defined = defined_vars(slice(block, run));
    for (size_t at = 0; at < block.size() && !defined.empty(); ++at) {
      if (at < run.first && intersect(defined, declared_vars({block[at]}))) run.first = at;
      if (at > run.last && intersect(defined, free_vars({block[at]}))) run.last = at;
    }
    if (exits_early(slice(block, run))) run.last = block.size() - 1;
  }
  return run;
}

// Whether the loop might leave the launcher, if the device kept up the counters that it advances.
bool may_gain_in_run(const Block& block, size_t at) {
  const VarSet carried = carried_by_loops({block[at]});
  const auto is_count = [&](const auto& entry) {
    return entry.second.type.is_integer() &&
           only_adds_to(entry.second, updates_of({entry}, block[at].as<ForLoop>()->body));
  };
  return !carried.empty() && std::ranges::all_of(carried, is_count) &&
         is_self_contained(slice(block, close_over_values(block, {at, at})));
}

// Runs that overlap are one. So are neighbours without loops, which saves a launch.
bool joins(const Block& block, Run earlier, Run later) {
  if (later.first <= earlier.last) return true;
  return later.first == earlier.last + 1 &&
         !contains_stmt<ForLoop, While>(slice(block, {earlier.first, later.last}));
}

// The runs around the statements that could not be placed alone.
std::vector<Run> runs_in(const Block& block, const std::vector<std::optional<Placement>>& alone) {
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
  return runs;
}

Placement place_finished(const Stmt& kernels) {
  const bool is_parallel = contains_stmt<ForLoop>(
      {kernels}, [](const ForLoop& it) { return it.binding == Binding::Parallel; });
  return {.code = {kernels}, .is_parallel = is_parallel, .has_independent_work = is_parallel};
}

bool is_narrow(const Nest& nest) {
  return contains_stmt<While>(nest.body) && std::ranges::all_of(nest.loops, [](const ForLoop& it) {
           return evaluate(trip_count(it)).has_value();
         });
}

// Where a block stands.
struct Setting {
  bool ends_function = false;
  bool may_wait = false;    // The launcher may fetch what a loop or branch depends on.
  bool is_retried = false;  // The block's own values are in scratch already.
  VarSet stepped;           // What the launcher's loops around it compute.
};

class Scheduler {
 public:
  Scheduler(const Function& function, const PassContext& context)
      : context_{context, inputs_of(function), Names(function)} {
    for (const ConstantTable& it : function.tables)
      context_.table_sizes[it.array.name] = std::ssize(it.values);
  }

  // For loops that are reordered already.
  Scheduler(const ScheduleContext& outer, const PassContext& apart)
      : context_{apart, outer.parameters, outer.names, outer.scratch, true} {}

  explicit Scheduler(ScheduleContext context) : context_(std::move(context)) {}

  // Nothing if a value or an exit would have to pass from the device to the code around `block`.
  std::optional<Placement> place(const Block& block, const Setting& setting) {
    const auto sequence = place_each(with_long_folds_in_scratch(block, context_), setting);
    if (!sequence) return {};
    return fuse_nests(*sequence, context_);
  }

 private:
  using Sequence = std::vector<Placement>;

  std::optional<Sequence> place_each(const Block& block, const Setting& setting) {
    auto alone = mapped(block, [&](const Stmt& it) { return place_alone(it, setting); });
    for (size_t at = 0; at < block.size() && !setting.is_retried; ++at) {
      if (alone[at] && falls_short(*alone[at]) && may_gain_in_run(block, at)) alone[at].reset();
    }

    Sequence sequence;
    size_t at = 0;
    for (const Run run : runs_in(block, alone)) {
      for (; at < run.first; ++at) sequence.push_back(*alone[at]);
      const auto together = place_run(slice(block, run), setting);
      if (!together) return {};
      append(sequence, *together);
      at = run.last + 1;
    }
    for (; at < block.size(); ++at) sequence.push_back(*alone[at]);
    return sequence;
  }

  std::optional<Sequence> place_run(const Block& run, const Setting& setting) {
    if (needs_launcher(run))
      return setting.is_retried ? std::nullopt : place_through_scratch(run, setting, {});
    const bool is_region = is_self_contained(run);
    const bool fits_one_kernel = is_region || setting.ends_function;
    if (!fits_one_kernel && !setting.may_wait) return {};
    std::optional<Sequence> sequence;
    if (contains_stmt<ForLoop>(run)) {
      if (is_region && run.size() > 1) {
        if (auto placement = place_in_parallel(run, context_))
          return Sequence{widened(run, *placement, setting)};
      }
      if (!setting.is_retried) sequence = place_through_scratch(run, setting, {});
    }
    if (!fits_one_kernel) return sequence;
    if (!sequence) sequence = Sequence{place_on_one_thread(run)};
    // A lone loop has been tried in other terms already.
    if (setting.is_retried || (run.size() == 1 && run.front().as<ForLoop>() && is_region) ||
        !falls_short(joined(*sequence)))
      return sequence;
    if (const VarSet carried = carried_by_loops(run); !carried.empty()) {
      const auto other = place_through_scratch(run, setting, carried);
      if (other && is_better(joined(*other), joined(*sequence))) sequence = other;
    }
    const auto restated = place_in_other_terms(run, joined(*sequence), setting);
    return restated ? Sequence{*restated} : sequence;
  }

  // Only a cell's few fields are parallel as written, if the sizes of the loops around them lie in
  // memory.
  Placement widened(const Block& run, const Placement& parallel, const Setting& setting) {
    if (steering_arrays(run).empty() || std::ranges::none_of(parallel.schedule.nests, is_narrow))
      return parallel;
    Placement to_beat = parallel;
    ++to_beat.serial_depth;
    return place_in_other_terms(run, to_beat, setting).value_or(parallel);
  }

  static Placement joined(const Sequence& sequence) {
    Placement all;
    for (const Placement& part : sequence) all.add(part);
    return all;
  }

  // Nothing unless that is better.
  std::optional<Placement> place_in_other_terms(const Block& region, const Placement& as_written,
                                                const Setting& setting) {
    const auto place_anew = [&](const Block& code, ScheduleContext& context) {
      Scheduler inner(context);
      auto placement =
          inner.place(code, {.ends_function = setting.ends_function, .stepped = setting.stepped});
      context.names = inner.context_.names;
      return placement;
    };
    return place_restated(region, as_written, setting.stepped, place_anew, context_);
  }

  std::optional<Sequence> place_through_scratch(const Block& run, Setting setting,
                                                const VarSet& also) {
    const auto moved = keep_in_scratch(run, also, context_);
    if (!moved) return {};
    setting.may_wait = setting.is_retried = true;
    auto sequence = place_each(moved->code, setting);
    if (!sequence || std::ranges::none_of(*sequence, &Placement::is_parallel)) return {};
    sequence->insert(sequence->begin(), Placement{moved->allocations});
    return sequence;
  }

  std::optional<Placement> place_alone(const Stmt& stmt, const Setting& setting) {
    if (contains_stmt<Kernel>({stmt})) return place_finished(stmt);
    if (!touches_memory({stmt}) || (stmt.as<Allocate>() && is_scratch(*stmt.as<Allocate>())))
      return Placement{{stmt}};
    if (stmt.as<ForLoop>() && stmt.as<ForLoop>()->binding == Binding::Seldom) return {};
    if (!stmt.as<ForLoop>() || !is_self_contained({stmt})) return place_serially(stmt, setting);
    const auto as_written = place_loop(stmt, setting);
    const auto restated = place_in_other_terms(
        {stmt},
        as_written.value_or(Placement{.messages = {one_thread_warning(stmt.location(), {})}}),
        {.stepped = setting.stepped});
    return restated ? restated : as_written;
  }

  std::optional<Placement> place_loop(const Stmt& stmt, const Setting& setting) {
    if (auto plain = place_untiled(stmt, context_)) return plain;
    if (auto rows = place_data_rows(stmt, context_)) return rows;
    const auto parallel = place_in_parallel({stmt}, context_);
    const auto place_whole = [&] { return parallel ? parallel : place_serially(stmt, setting); };
    const auto as_fallback = [&] {
      const llvm::SaveAndRestore plainly(context_.restatements, thresholds::most_restatements);
      return place_whole();
    };
    auto split = place_split(stmt, parallel, as_fallback, context_);
    return split ? split : place_whole();
  }

  std::optional<Placement> place_serially(const Stmt& stmt, const Setting& setting) {
    if (bodies_of(stmt).empty() || (stmt.as<While>() && touches_memory(stmt.as<While>()->next)))
      return {};
    if (std::ranges::none_of(operands_of(stmt), contains_expr<Load, Expr>))
      return place_in_steps(stmt, setting);
    return setting.may_wait ? place_after_waiting(stmt, setting) : std::nullopt;
  }

  std::optional<Placement> place_in_steps(const Stmt& stmt, const Setting& setting) {
    std::optional<Placement> as_written = place_inside(stmt, setting);
    if (context_.is_reordered || !stmt.as<ForLoop>() || !is_self_contained({stmt}))
      return as_written;
    const auto place_apart = [&](const Block& block) {
      PassContext apart = context_.pass;
      apart.assume_no_overlap = true;
      Scheduler inner(context_, apart);
      auto placement = inner.place(block, {});
      context_.names = inner.context_.names;
      return placement;
    };
    auto reordered = place_reordered(stmt, as_written, place_apart, context_);
    return reordered ? reordered : as_written;
  }

  std::optional<Placement> place_after_waiting(const Stmt& stmt, const Setting& setting) {
    const auto is_local = [](const auto& entry) { return entry.second.type.form == Form::Array; };
    for (const Expr& operand : operands_of(stmt)) {
      if (std::ranges::any_of(used_vars(operand), is_local)) return {};
    }
    const Block fetching = with_fetched_header(stmt, context_.names);
    const auto rest = place_alone(fetching.back(), setting);
    if (!rest) return {};
    Placement placement{Block(fetching.begin(), fetching.end() - 1)};
    placement.add(*rest);
    placement.caveats.push_back(waiting_caveat());
    return placement;
  }

  // Keeps a loop or branch in the launcher, if that lets something inside it run in parallel.
  std::optional<Placement> place_inside(const Stmt& stmt, const Setting& setting) {
    Placement inner;
    bool failed = false;
    int side = 0;
    Stmt placed = map_bodies(stmt, [&](const Block& body) {
      // The speed of a fallback is not worth a warning.
      const bool is_fallback = as_versioned(stmt) && side++ == 1;
      const llvm::SaveAndRestore plainly(context_.restatements, is_fallback
                                                                    ? thresholds::most_restatements
                                                                    : context_.restatements);
      auto placement =
          place(body, {.may_wait = setting.may_wait,
                       .stepped = stmt.as<IfThenElse>()
                                      ? setting.stepped
                                      : united(setting.stepped, computed_vars({stmt}))});
      if (placement && is_fallback)
        std::erase_if(placement->messages,
                      [](const Diagnostic& it) { return it.code == "one-thread"; });
      failed |= !placement;
      if (placement) inner.add(*placement);
      return placement ? placement->code : body;
    });
    // Only the launcher can leave one of its loops.
    const bool leaves = setting.may_wait && stmt.as<IfThenElse>() && exits_early({stmt});
    if (failed || (!inner.is_parallel && !leaves)) return {};
    if (!stmt.as<IfThenElse>()) {
      // A launch for each short sum of a doubly serial nest costs more than it gains.
      if (++inner.serial_depth > 1 && !inner.has_independent_work) return {};
      inner.messages.push_back({Severity::Remark, stmt.location(),
                                "this loop stays in the launcher", obstacles_in({stmt})});
    }
    if (setting.may_wait && stmt.as<While>()) placed = stopping_on_failure(placed);
    inner.code = {placed};
    return inner;
  }

  ScheduleContext context_;
};

}  // namespace

Program form_kernels(Program program, const PassContext& context) {
  const Placement placement =
      *Scheduler(program.host, context).place(program.host.body, {.ends_function = true});
  program.host.body = simplify(with_binding(placement.code, Binding::Promised, Binding::Serial));
  program.has_pooled_sums |= placement.has_pooled_sums;
  const size_t heard = context.diagnostics.all().size();
  for (const Diagnostic& message : placement.messages) context.diagnostics.report(message);
  program.host.body = rewrite_stmts(program.host.body, [&](const Stmt& stmt) -> Block {
    const auto* kernel = stmt.as<Kernel>();
    if (!kernel || kernel->is_last_resort) return {stmt};
    return with_remarks({stmt}, *kernel, remarks_at(stmt.location(), heard, context));
  });
  for (const Caveat& caveat : placement.caveats) append_once(program.caveats, caveat);
  return program;
}

}  // namespace heddle
