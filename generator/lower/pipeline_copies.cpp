#include "generator/lower/pipeline_copies.h"

#include <algorithm>
#include <optional>

#include "generator/lower/builders.h"
#include "generator/schedule/dot_layout.h"
#include "generator/schedule/kernel_pass.h"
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
  const Block reads = rewrite_exprs(block, [&](const Expr& expr) {
    if (const auto* it = expr.as<Load>(); it && tiles.contains(it->array.name)) {
      return load(staged(it->array), with_first(stage, it->subscripts));
    }
    if (const auto* it = expr.as<Address>(); it && tiles.contains(it->array.name)) {
      return address(staged(it->array), with_first(stage, it->subscripts));
    }
    return expr;
  });
  return rewrite_stmts(reads, [&](const Stmt& stmt) -> Block {
    const auto* it = stmt.as<Store>();
    if (!it || !tiles.contains(it->array.name)) return {stmt};
    return {make(Store{staged(it->array), with_first(stage, it->subscripts), it->value})};
  });
}

Block pipelined(const ForLoop& loop, const Phases& phases, const VarSet& tiles, const Expr& stages,
                Names& names) {
  const Var stage = names.fresh("stage", int_type);
  const Var filling = names.fresh("filling", int_type);
  const auto copy_ahead = [&](const Expr& iteration) {
    return make(IfThenElse{
        less(iteration, loop.end),
        substitute(in_stage(phases.copy, tiles, filling), {{loop.counter.name, iteration}})});
  };
  const auto is = [&](const Expr& value) { return binary(BinaryOp::Equal, stage, value); };

  ForLoop steady = loop;
  steady.body = {make(AsyncWait{stages - 2}),
                 make(Barrier{}),
                 comment("Refill the stage that all threads have just finished with."),
                 declare(filling, select(is(int_constant(0)), stages - 1, stage - 1)),
                 copy_ahead(loop.counter + (stages - 1)),
                 make(AsyncCommit{})};
  append(steady.body, in_stage(phases.work, tiles, stage));
  steady.body.push_back(make(Assign{stage, select(is(stages - 1), int_constant(0), stage + 1)}));
  return {unrolled(filling, stages - 1, {copy_ahead(loop.begin + filling), make(AsyncCommit{})}),
          declare(stage, int_constant(0)), make(steady)};
}

// The tiles must be allocated in `block` itself, and used by the loop alone.
Block pipeline_in(const Block& block, KernelSite& site) {
  const auto loop =
      std::ranges::find_if(block, [](const Stmt& it) { return phases_of(it).has_value(); });
  if (loop == block.end()) return block;
  const Phases phases = *phases_of(*loop);
  Block others(block.begin(), loop);
  others.insert(others.end(), loop + 1, block.end());

  const Expr stages = named_constant("stages", pipeline_stages);
  VarSet tiles;
  int64_t shared_bytes = 0;
  Block result;
  for (const Stmt& stmt : Block(block.begin(), loop)) {
    const auto* it = stmt.as<Allocate>();
    result.push_back(stmt);
    if (!it || it->memory != Memory::Shared) continue;
    Allocate allocate = *it;
    if (used_vars(phases.copy).contains(it->array.name)) {
      tiles.emplace(it->array.name, it->array);
      allocate = {staged(it->array), with_first(stages, it->extents), Memory::Shared};
      result.back() = make(allocate);
    }
    int64_t bytes = it->array.type.element_bytes();
    for (const Expr& extent : allocate.extents) bytes *= *evaluate(extent);
    shared_bytes += bytes;
  }
  if (tiles.empty() || intersect(tiles, used_vars(others))) return block;
  if (shared_bytes > site.context.target.static_shared_bytes) {
    site.remark("not pipelined: the stages would not fit in shared memory");
    return block;
  }
  append(result, pipelined(*loop->as<ForLoop>(), phases, tiles, stages, site.names));
  result.insert(result.end(), loop + 1, block.end());
  site.remark("copies are pipelined in " + std::to_string(pipeline_stages) + " stages");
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
