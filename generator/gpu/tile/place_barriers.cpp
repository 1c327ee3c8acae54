#include "generator/gpu/tile/place_barriers.h"

#include <algorithm>

#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/separate_hazards.h"
#include "generator/gpu/tile/stage.h"
#include "generator/gpu/tile/tile_effects.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

bool tiles_conflict(const TileEffects& a, const TileEffects& b) {
  const auto disturbs = [](const TileEffects& one, const TileEffects& other) {
    return intersect(one.written, other.read) || intersect(one.written, other.added) ||
           intersect(one.added, other.read);
  };
  return disturbs(a, b) || disturbs(b, a);
}

class BarrierPlacer {
 public:
  explicit BarrierPlacer(const Kernel& kernel)
      : kernel_(kernel.body), uses_(kernel_), varying_(assigned_vars(kernel_)) {
    if (!streams_by(Route::Shared, kernel).empty() && kernel.plan->stages > 1) {
      for (const auto& [name, var] : uses_.effects_of(kernel_).stage_variables) {
        if (varying_.contains(name)) stages_[name] = var;
      }
    }
    visit_stmts(kernel_, [&](const Stmt& stmt) {
      const Stmt head = without_bodies(stmt);
      if (!is_uniform(head)) varying_.merge(declared_vars({head}));
    });
  }

  Block run() const {
    if (uses_.tiles().empty()) return kernel_;
    const auto is_open = [&](const Stmt& it) { return this->is_open(it); };
    const Block parted = separate_hazards(
        with_turns(), {is_open,
                       [&](const Block& earlier, const Stmt& it) { return conflict(earlier, it); },
                       {make(Barrier{})},
                       [](const Stmt& it) { return it.as<Barrier>() != nullptr; }});
    return separate_hazards(parted, {is_open,
                                     [&](const Block& earlier, const Stmt& it) {
                                       return it.as<Barrier>() &&
                                              !effects_of(earlier).awaited.empty();
                                     },
                                     {make(AsyncCommit{}), make(AsyncWait{int_constant(0)})},
                                     [](const Stmt& it) { return it.as<AsyncWait>() != nullptr; }});
  }

 private:
  static bool sets(const Stmt& stmt, const Var& var) {
    return (stmt.as<Declare>() && stmt.as<Declare>()->var == var) ||
           (stmt.as<Assign>() && stmt.as<Assign>()->var == var);
  }

  bool is_uniform(const Stmt& head) const {
    bool found = intersect(used_vars(Block{head}), varying_);
    visit_exprs(Block{head}, [&](const Expr& it) {
      found |= it.as<GridQuery>() && it.as<GridQuery>()->value == GridValue::ThreadIndex;
    });
    return !found;
  }

  bool is_open(const Stmt& stmt) const {
    if (stmt.as<Routine>() || !is_uniform(without_bodies(stmt))) return false;
    const TileEffects effects = uses_.effects_of({stmt});
    return tiles_conflict(effects, effects) || contains_stmt<Barrier>({stmt});
  }

  bool is_in_turn(const TileEffects& effects) const {
    return intersect(effects.stage_variables, stages_);
  }

  // What a turn's accesses write is settled by the next turn, which the pipeline always takes.
  TileEffects effects_of(const Block& block) const {
    Block others;
    VarSet read;
    for (const Stmt& stmt : block) {
      TileEffects effects = uses_.effects_of({stmt});
      if (is_in_turn(effects)) {
        read.merge(effects.read);
      } else {
        others.push_back(stmt);
      }
    }
    TileEffects effects = uses_.effects_of(others);
    effects.read.merge(read);
    return effects;
  }

  bool conflict(const Block& earlier, const Stmt& later) const {
    const TileEffects b = uses_.effects_of({later});
    if (is_in_turn(b)) return false;
    const TileEffects a = effects_of(earlier);
    return tiles_conflict(a, b) || intersect(a.written, b.written) ||
           intersect(a.stored, b.sources) || intersect(a.targets, b.loaded);
  }

  // Of the stages, one is in hand and one about to be. The others may still be landing.
  Block with_turns() const {
    return rewrite_stmts(kernel_, [&](const Stmt& stmt) -> Block {
      if (const auto* it = stmt.as<Routine>(); it && !uses_.effects_of(it->body).awaited.empty()) {
        Routine routine = *it;
        routine.body.push_back(make(AsyncCommit{}));
        return {make(routine)};
      }
      if (std::ranges::none_of(stages_, [&](const auto& it) { return sets(stmt, it.second); }))
        return {stmt};
      const VarSet awaited = uses_.effects_of(kernel_).awaited;
      if (awaited.empty()) return {make(Barrier{}), stmt};
      const Expr& stages = uses_.tiles().at(awaited.begin()->first).extents.front();
      return {make(AsyncWait{stages - 2}), make(Barrier{}), stmt};
    });
  }

  const Block& kernel_;
  const TileUses uses_;
  VarSet varying_;  // From thread to thread, for all that is known.
  VarSet stages_;   // The variables that say which stage is in hand.
};

}  // namespace

Program place_barriers(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) -> Block {
    return {site.with_body(BarrierPlacer(site.kernel).run())};
  });
}

}  // namespace heddle
