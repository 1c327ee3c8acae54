#include "generator/gpu/tile/pipeline_copies.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "generator/analysis/cells.h"
#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/stage.h"
#include "generator/gpu/tile/tile_effects.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

Var staged(const Var& tile) { return {tile.name, array_of(tile.type.scalar, tile.type.size + 1)}; }

std::vector<Expr> with_first(const Expr& first, std::vector<Expr> rest) {
  rest.insert(rest.begin(), first);
  return rest;
}

Block in_stage(const Block& block, const VarSet& tiles, const Expr& stage) {
  const Block cells_done = rewrite_cells(block, [&](const Load& it) {
    return tiles.contains(it.array.name) ? load(staged(it.array), with_first(stage, it.subscripts))
                                         : Expr();
  });
  return rewrite_exprs(cells_done, [&](const Expr& expr) {
    const auto* it = expr.as<Address>();
    if (!it || !tiles.contains(it->array.name)) return expr;
    return address(staged(it->array), with_first(stage, it->subscripts));
  });
}

struct Phases {
  Block fill, work, drain;
};

// Work that is an unrolled loop, each step of which first loads registers from the tiles.
struct Steps {
  ForLoop loop;
  Block allocations, loads, rest;
  VarSet registers;
};

class Pipeliner {
 public:
  explicit Pipeliner(KernelSite& site) : site_(site) {
    for (const Stream& it : streams_by(Route::Shared, site.kernel)) tiles_[it.tile.name] = it.tile;
  }

  // Only straight inside the loops over blocks. Code outside a pipeline uses the first stage.
  Block run(const Block& block) {
    const auto* blocks = block.size() == 1 ? block.front().as<ForLoop>() : nullptr;
    if (blocks && blocks->binding == Binding::Blocks)
      return {map_bodies(block.front(), [&](const Block& body) { return run(body); })};
    Block code;
    for (const Stmt& stmt : block) {
      if (const auto* it = stmt.as<Allocate>(); it && tiles_.contains(it->array.name)) {
        code.push_back(
            make(Allocate{staged(it->array), with_first(stages_, it->extents), it->memory}));
      } else if (const auto phases = phases_of(stmt)) {
        append(code, pipelined(*stmt.as<ForLoop>(), *phases));
      } else {
        append(code, in_stage({stmt}, tiles_, zero_));
      }
    }
    if (pipelines_ == 0) return block;
    site_.remark(fmt::format("copies are pipelined in {} stages", *evaluate(stages_)));
    return code;
  }

 private:
  // What the block changes around it, but for the tiles.
  VarSet changes_of(const Block& block) const {
    VarSet changed = assigned_vars(block);
    changed.merge(stored_arrays(block));
    const VarSet outer = free_vars(block);
    std::erase_if(changed,
                  [&](auto& it) { return !outer.contains(it.first) || tiles_.contains(it.first); });
    for (const Stmt& stmt : block) {
      if (const auto* it = stmt.as<Declare>()) changed[it->var.name] = it->var;
    }
    return changed;
  }

  std::optional<Phases> phases_of(const Stmt& stmt) const {
    const auto* loop = stmt.as<ForLoop>();
    if (!loop || loop->binding != Binding::Serial || exits_early(loop->body)) return {};
    // A fill may move its own pointers on, but carries no value.
    const auto fills = [&](const Stmt& it) {
      const TileEffects effects = uses_.effects_of({it});
      return effects.read.empty() && effects.stored.empty() &&
             std::ranges::all_of(assigned_vars({it}),
                                 [](const auto& var) { return var.second.type.is_pointer(); });
    };
    Phases phases{.work = loop->body};
    Block& work = phases.work;
    phases.fill = {work.begin(), std::ranges::find_if_not(work, fills)};
    work.erase(work.begin(), work.begin() + std::ssize(phases.fill));
    for (; work.size() > 1; work.pop_back()) {
      const TileEffects last = uses_.effects_of({work.back()});
      if (last.targets.empty() || !last.written.empty() || !assigned_vars({work.back()}).empty())
        break;
      phases.drain.insert(phases.drain.begin(), work.back());
    }
    Block moves = phases.fill;
    append(moves, phases.drain);
    if (work.empty() || !intersect(used_vars(moves), tiles_) ||
        intersect(changes_of(moves), free_vars(work)) ||
        intersect(changes_of(work), free_vars(moves)))
      return {};
    return phases;
  }

  std::optional<Steps> steps_of(const Phases& phases) const {
    const auto* loop = phases.work.size() == 1 ? phases.work.front().as<ForLoop>() : nullptr;
    if (!loop || loop->binding != Binding::Unrolled || evaluate(loop->begin) != 0) return {};
    if (evaluate(loop->end).value_or(1) % 2 != 0 || !uses_.effects_of(loop->body).written.empty())
      return {};
    Steps steps{*loop};
    for (const Stmt& stmt : loop->body) {
      if (const auto* it = stmt.as<Allocate>()) {
        steps.registers.emplace(it->array.name, it->array);
        steps.allocations.push_back(
            make(Allocate{staged(it->array), with_first(int_constant(2), it->extents)}));
      } else if (!intersect(used_vars({stmt}), tiles_)) {
        steps.rest.push_back(stmt);
      } else if (steps.rest.empty()) {
        steps.loads.push_back(stmt);
      } else {
        return {};
      }
    }
    const auto is_register = [&](const auto& it) { return steps.registers.contains(it.first); };
    if (!std::ranges::all_of(changes_of(steps.loads), is_register)) return {};
    return steps;
  }

  // The first fills stand before the loop, since folding them into it cost two points of cuBLAS's
  // speed. A routine keeps their text single.
  Block pipelined(const ForLoop& loop, const Phases& phases) {
    const Var stage = site_.names.fresh("stage", int_type);
    const Var free = site_.names.fresh("into", int_type);
    const auto is_stage = [&](const Expr& it) { return binary(BinaryOp::Equal, stage, it); };
    const Expr last = select(is_stage(zero_), stages_ - 1, stage - 1);
    const Stmt turn = make(Assign{stage, select(is_stage(stages_ - 1), zero_, stage + 1)});
    const auto trips = [&](const Expr& count) { return loop.step ? loop.step * count : count; };
    const Expr is_inside = less(loop.counter, loop.end);
    Block code;
    ForLoop steady = loop;
    steady.body = {comment("Reuse the stage that all threads have finished with.")};
    if (!phases.drain.empty()) {
      steady.end = loop.end + trips(int_constant(1));
      const Block drain =
          substitute(phases.drain, {{loop.counter.name, loop.counter - trips(int_constant(1))}});
      steady.body.push_back(make(IfThenElse{binary(BinaryOp::Greater, loop.counter, loop.begin),
                                            in_stage(drain, tiles_, last)}));
    }
    const std::string name =
        ++pipelines_ == 1 ? "fill_stage" : fmt::format("fill_stage_{}", pipelines_);
    if (!phases.fill.empty()) {
      const auto fill = [&](const Expr& iteration, const Expr& into) {
        return make(Evaluate{call(void_type, name, {iteration, into})});
      };
      const Stmt copies = make(IfThenElse{is_inside, in_stage(phases.fill, tiles_, free)});
      code = {make(Routine{name, {loop.counter, free}, {copies}}),
              unrolled(free, stages_ - 1, {fill(loop.begin + trips(free), free)})};
      steady.body.push_back(fill(loop.counter + trips(stages_ - 1), last));
    }
    code.push_back(declare(stage, zero_));
    if (const auto steps = phases.drain.empty() ? steps_of(phases) : std::nullopt) {
      append(code, steps->allocations);
      append(code, loads(*steps, stage, zero_));
      steady.body.push_back(rotated(*steps, stage, turn));
    } else {
      const Block work = in_stage(phases.work, tiles_, stage);
      append(steady.body, phases.drain.empty() ? work : Block{make(IfThenElse{is_inside, work})});
      steady.body.push_back(turn);
    }
    code.push_back(make(steady));
    return code;
  }

  Block loads(const Steps& steps, const Var& stage, const Expr& step) const {
    const Block own = substitute(steps.loads, {{steps.loop.counter.name, step}});
    return in_stage(in_stage(own, tiles_, stage), steps.registers, simplify(step % 2));
  }

  // Each step loads the registers of the next, which after the last lie in the next stage.
  Stmt rotated(const Steps& steps, const Var& stage, const Stmt& turn) const {
    ForLoop loop = steps.loop;
    const Var next = site_.names.fresh("next", int_type);
    loop.body = {declare(next, (loop.counter + 1) % loop.end),
                 make(IfThenElse{binary(BinaryOp::Equal, next, zero_), {turn}})};
    append(loop.body, loads(steps, stage, next));
    append(loop.body, in_stage(steps.rest, steps.registers, loop.counter % 2));
    return make(loop);
  }

  KernelSite& site_;
  const TileUses uses_{site_.kernel.body};
  const Expr stages_ = named_constant("stages", site_.kernel.plan->stages);
  const Expr zero_ = int_constant(0);
  VarSet tiles_;
  int pipelines_ = 0;
};

}  // namespace

Program pipeline_copies(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) -> Block {
    if (!site.kernel.plan || site.kernel.plan->stages == 1) return site.unchanged();
    return {site.with_body(Pipeliner(site).run(site.kernel.body))};
  });
}

}  // namespace heddle
