#include "generator/gpu/tile/pipeline_copies.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "generator/analysis/cells.h"
#include "generator/gpu/plan/dot_layout.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

struct Phases {
  Block copy, work;
};

std::optional<Phases> phases_of(const Stmt& stmt) {
  const auto* loop = stmt.as<ForLoop>();
  if (!loop || loop->binding != Binding::Serial) return {};
  const Block& body = loop->body;
  const auto commit =
      std::ranges::find_if(body, [](const Stmt& it) { return it.as<AsyncCommit>(); });
  if (body.end() - commit < 4 || !commit[1].as<AsyncWait>() || !commit[2].as<Barrier>() ||
      !body.back().as<Barrier>()) {
    return {};
  }
  Phases phases{{body.begin(), commit}, {commit + 3, body.end() - 1}};
  const auto changes = [](const Block& block) {
    VarSet changed = assigned_vars(block);
    changed.merge(declared_vars(block));
    return changed;
  };
  VarSet changed_by_work = changes(phases.work);
  changed_by_work.merge(stored_arrays(phases.work));
  if (intersect(changes(phases.copy), free_vars(phases.work))) return {};
  if (intersect(changed_by_work, free_vars(phases.copy))) return {};
  return phases;
}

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

// Work that is an unrolled loop, each step of which first loads registers from the tiles.
struct Steps {
  ForLoop loop;
  Block allocations, loads, rest;
  VarSet registers;
};

std::optional<Steps> steps_of(const Block& work, const VarSet& tiles) {
  const auto* loop =
      work.size() == 2 && work.front().as<Comment>() ? work.back().as<ForLoop>() : nullptr;
  if (!loop || loop->binding != Binding::Unrolled || evaluate(loop->begin) != 0) return {};
  if (evaluate(loop->end).value_or(1) % 2 != 0) return {};
  Steps steps{*loop};
  for (const Stmt& stmt : loop->body) {
    if (const auto* it = stmt.as<Allocate>()) {
      steps.registers.emplace(it->array.name, it->array);
      steps.allocations.push_back(
          make(Allocate{staged(it->array), with_first(int_constant(2), it->extents)}));
    } else if (!intersect(used_vars({stmt}), tiles)) {
      steps.rest.push_back(stmt);
    } else if (steps.rest.empty()) {
      steps.loads.push_back(stmt);
    } else {
      return {};
    }
  }
  return steps;
}

class Pipeline {
 public:
  Pipeline(const ForLoop& loop, const VarSet& tiles, Expr stages, Names& names)
      : loop_(loop), tiles_(tiles), stages_(std::move(stages)), names_(names) {}

  Block build(const Phases& phases, const Steps& steps) const {
    const Var fill = names_.fresh("fill", int_type);
    const Block copy = {
        make(IfThenElse{less(loop_.counter, loop_.end), in_stage(phases.copy, tiles_, fill)}),
        make(AsyncCommit{})};
    const Stmt routine = make(Routine{"start_copies", {loop_.counter, fill}, copy});
    const auto start_copies = [](const Expr& iteration, const Expr& stage) {
      return make(Evaluate{call(void_type, "start_copies", {iteration, stage})});
    };
    Block code = {routine, unrolled(fill, stages_ - 1, {start_copies(loop_.begin + fill, fill)}),
                  declare(stage_, zero_)};
    append(code, steps.allocations);
    append(code, await());
    append(code, loads(steps, zero_, zero_));

    ForLoop steady = loop_;
    steady.body = {
        comment("Refill the stage that all threads have finished with, and multiply the next."),
        start_copies(loop_.counter + (stages_ - 1),
                     select(is_stage(zero_), stages_ - 1, stage_ - 1)),
        rotated(steps)};
    code.push_back(make(steady));
    return code;
  }

 private:
  Expr is_stage(const Expr& value) const { return binary(BinaryOp::Equal, stage_, value); }
  Block await() const { return {make(AsyncWait{stages_ - 2}), make(Barrier{})}; }

  Block loads(const Steps& steps, const Expr& step, const Expr& set) const {
    const Block own = substitute(steps.loads, {{steps.loop.counter.name, step}});
    return in_stage(in_stage(own, tiles_, stage_), steps.registers, set);
  }

  // Each step loads the registers of the next, which after the last lie in the next stage.
  Stmt rotated(const Steps& steps) const {
    ForLoop loop = steps.loop;
    const Var next = names_.fresh("next", int_type);
    Block turn = await();
    turn.push_back(make(Assign{stage_, select(is_stage(stages_ - 1), zero_, stage_ + 1)}));
    loop.body = {declare(next, (loop.counter + 1) % loop.end),
                 make(IfThenElse{binary(BinaryOp::Equal, next, zero_), turn})};
    append(loop.body, loads(steps, next, next % 2));
    append(loop.body, in_stage(steps.rest, steps.registers, loop.counter % 2));
    return make(loop);
  }

  const ForLoop& loop_;
  const VarSet& tiles_;
  const Expr stages_;
  Names& names_;
  const Expr zero_ = int_constant(0);
  const Var stage_ = names_.fresh("stage", int_type);
};

// The tiles must be allocated in `block` itself, and not used before the loop. Code after it
// must pass a barrier before it fills them again.
Block pipeline_in(const Block& block, KernelSite& site) {
  const auto loop =
      std::ranges::find_if(block, [](const Stmt& it) { return phases_of(it).has_value(); });
  if (loop == block.end() || pipeline_stages(site.context) == 1) return block;
  const Phases phases = *phases_of(*loop);
  VarSet tiles;
  int64_t stage_bytes = 0;
  int64_t room = site.context.target.static_shared_bytes;
  for (const Stmt& stmt : Block(block.begin(), loop)) {
    const auto* it = stmt.as<Allocate>();
    if (!it || it->memory != Memory::Shared) continue;
    int64_t bytes = it->array.type.element_bytes();
    for (const Expr& extent : it->extents) bytes *= *evaluate(extent);
    if (used_vars(phases.copy).contains(it->array.name)) {
      tiles.emplace(it->array.name, it->array);
      stage_bytes += bytes;
    } else {
      room -= bytes;
    }
  }
  const auto steps = steps_of(phases.work, tiles);
  if (!steps || tiles.empty() || intersect(tiles, used_vars(Block(block.begin(), loop))))
    return block;
  const int64_t count = std::min<int64_t>(pipeline_stages(site.context), room / stage_bytes);
  if (count < 2) {
    site.decline("not pipelined: the stages would not fit in shared memory");
    return block;
  }
  const Expr stages = named_constant("stages", count);
  Block result(block.begin(), loop);
  for (Stmt& stmt : result) {
    const auto* it = stmt.as<Allocate>();
    if (it && tiles.contains(it->array.name))
      stmt = make(Allocate{staged(it->array), with_first(stages, it->extents), Memory::Shared});
  }
  append(result, Pipeline(*loop->as<ForLoop>(), tiles, stages, site.names).build(phases, *steps));
  append(result, in_stage(Block(loop + 1, block.end()), tiles, int_constant(0)));
  site.remark("copies are pipelined in " + std::to_string(count) + " stages");
  return result;
}

// Only straight inside the loops over blocks, where the pipeline runs once for each block.
Block pipeline_below_blocks(const Block& block, KernelSite& site) {
  const auto* loop = block.size() == 1 ? block.front().as<ForLoop>() : nullptr;
  if (!loop || loop->binding != Binding::Blocks) return pipeline_in(block, site);
  return {map_bodies(block.front(),
                     [&](const Block& body) { return pipeline_below_blocks(body, site); })};
}

}  // namespace

Program pipeline_copies(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) -> Block {
    return {site.with_body(pipeline_below_blocks(site.kernel.body, site))};
  });
}

}  // namespace heddle
