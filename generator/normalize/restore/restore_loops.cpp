#include "generator/normalize/restore/restore_loops.h"

#include <algorithm>

#include "generator/analysis/dependences.h"
#include "generator/normalize/index_form.h"
#include "generator/normalize/restore/local_tiles.h"
#include "generator/normalize/restore/loop_ranges.h"
#include "generator/normalize/restore/sums.h"
#include "generator/normalize/restore/tiled_loops.h"
#include "generator/normalize/restore/unrolled_loops.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

std::vector<Var> counters_in(const ForLoop& loop) {
  return mapped(stmts_in<ForLoop>({make(loop)}), &ForLoop::counter);
}

// Tiles may be independent where their points are not, or the other way round.
bool loses_parallel_loop(const Stmt& tiles, const Stmt& merged) {
  const Stmt& points = tiles.as<ForLoop>()->body.front();
  return !judge_loop({merged}, merged).is_parallel() &&
         (judge_loop({tiles}, tiles).is_parallel() || judge_loop({tiles}, points).is_parallel());
}

// Each unsigned loop of a nest has its own test that it never wraps, and these often repeat.
Block without_repeated_tests(const Block& block, const IndexFacts& facts) {
  return edit_stmts<IfThenElse>(block, [&](IfThenElse& outer) {
    if (outer.role != BranchRole::NoWrap || !facts.is_fixed(outer.condition)) return;
    outer.then_body = rewrite_stmts(outer.then_body, [&](const Stmt& it) {
      const auto* inner = it.as<IfThenElse>();
      return inner && inner->condition == outer.condition ? inner->then_body : Block{it};
    });
  });
}

class Restorer {
 public:
  explicit Restorer(Restoration& restoration) : restoration_(restoration) {}

  const std::vector<SourceLocation>& restored() const { return restored_; }

  Block in_block(Block block, const IndexFacts& outer) {
    IndexFacts facts = outer;
    for (size_t at = 0; at < block.size(); ++at) {
      if (block[at].as<ForLoop>() && !restoration_.is_guarded) pool_sums(block, at, facts);
      const size_t steps = restored_.size();
      const Block plain = in_stmt(block[at], facts);
      block.insert(block.erase(block.begin() + static_cast<ptrdiff_t>(at)), plain.begin(),
                   plain.end());
      if (restored_.size() > steps) facts.learn_assignments(plain);
      for (const Stmt& stmt : plain) facts.learn_from(stmt);
      at += plain.size() - 1;
    }
    join_remainders(block, facts);
    return block;
  }

 private:
  // A pragma's promise is of the loop as it stands. Behind a guard, that is still there.
  bool may_change(const Stmt& stmt) const {
    const auto* loop = stmt.as<ForLoop>();
    return loop && (restoration_.is_guarded || loop->binding == Binding::Serial);
  }

  bool is_marked(const Var& counter) const { return restoration_.parallel.contains(counter.name); }
  void mark(const Var& counter) { restoration_.parallel.emplace(counter.name, counter); }

  Block in_stmt(const Stmt& stmt, const IndexFacts& facts) {
    if (const auto step = first_step(stmt, facts, false)) return after_step(*step, facts);
    const size_t before = restored_.size();
    const Stmt inner =
        map_bodies(stmt, [&](const Block& body) { return in_block(body, facts.inside(stmt)); });
    if (may_change(stmt) && (restored_.size() > before || restoration_.is_guarded)) {
      IndexFacts later = facts;
      later.learn_assignments({inner});
      if (const auto step = first_step(inner, later, true)) return after_step(*step, later);
    }
    return {restoration_.is_guarded ? inner : with_count_written_out(inner, facts)};
  }

  Block after_step(const Block& code, IndexFacts facts) {
    facts.learn_assignments(code);
    return in_block(code, facts);
  }

  // A nest is later restored without the declarations before it, among them its count of tiles.
  static Stmt with_count_written_out(const Stmt& stmt, const IndexFacts& facts) {
    if (!stmt.as<ForLoop>()) return stmt;
    ForLoop loop = *stmt.as<ForLoop>();
    const Expr end = facts.written_out(loop.end);
    if (end == loop.end || !tiling_of(loop, facts)) return stmt;
    loop.end = as_index(end);
    return make(loop, stmt.location());
  }

  // Tiles sink only once the loops that they pass are plain.
  std::optional<Block> first_step(const Stmt& stmt, const IndexFacts& facts, bool may_sink) {
    if (!may_change(stmt)) return {};
    std::optional<Block> step = attempt([&] { return rolled(stmt, facts); });
    if (!step && contains_stmt<ForLoop>(stmt.as<ForLoop>()->body))
      step = attempt([&] { return untiled(stmt, facts, may_sink); });
    if (step) restored_.push_back(stmt.location());
    return step;
  }

  std::optional<Block> untiled(const Stmt& stmt, const IndexFacts& outer, bool may_sink) {
    const IndexFacts facts = restoration_.with_small_bounds(*stmt.as<ForLoop>(), outer);
    const auto tiling = tiling_of(*stmt.as<ForLoop>(), facts);
    if (!tiling || !assume_signed_bounds(stmt, *tiling)) return {};
    std::optional<Block> step = attempt([&] { return lifted(stmt, *tiling, facts); });
    if (!step && may_sink) step = with_tiles_sunk(*tiling, facts, restoration_);
    if (step && (is_marked(tiling->tiles.counter) ||
                 std::ranges::any_of(tiling->points, [&](auto& it) { return is_marked(it); }))) {
      mark(tiling->points.front());
    }
    return step;
  }

  bool assume_signed_bounds(const Stmt& tiles, const Tiling& tiling) {
    bool holds = restoration_.assume_signed_bounds(*tiles.as<ForLoop>(), tiling.facts);
    visit_stmts({tiles}, [&](const Stmt& stmt) {
      if (!tiling.is_point_loop(stmt)) return;
      const ForLoop& points = *stmt.as<ForLoop>();
      holds &= restoration_.assume_signed_bounds(points, tiling.facts.beside(points));
    });
    return holds;
  }

  // A step that fails leaves nothing to be shown.
  template <typename Step>
  std::optional<Block> attempt(const Step& step) {
    const Restoration before = restoration_;
    std::optional<Block> result = step();
    if (!result) {
      restoration_.parallel = before.parallel;
      restoration_.assumptions = before.assumptions;
      restoration_.regrouped = before.regrouped;
      restoration_.needs_apart = before.needs_apart;
    }
    return result;
  }

  std::optional<Block> rolled(const Stmt& stmt, const IndexFacts& facts) {
    auto loop = rolled_up(*stmt.as<ForLoop>(), facts, restoration_);
    if (!loop) return {};
    loop->counts_trips &= restoration_.is_guarded;
    const VarSet kept = declared_vars({make(*loop)});
    for (const Var& counter : counters_in(*stmt.as<ForLoop>())) {
      if (is_marked(counter) && !kept.contains(counter.name)) return {};
    }
    const Block result = {make(*loop, stmt.location())};
    // Behind a guard the counter keeps its name, by which `heddle explain` follows it.
    if (restoration_.is_guarded) return result;
    return rename(result, loop->counter,
                  restoration_.names.fresh(counter_name(loop->counter), index_type));
  }

  std::optional<Block> lifted(const Stmt& stmt, const Tiling& tiling, const IndexFacts& facts) {
    const auto loop = with_points_lifted(tiling, facts, restoration_);
    if (!loop) return {};
    const Stmt merged = make(*loop, stmt.location());
    if (restoration_.is_guarded) return Block{merged};
    const Stmt& points = stmt.as<ForLoop>()->body.front();
    if (!may_change(points) || loses_parallel_loop(stmt, merged)) return {};
    return Block{make(*loop, points.location())};
  }

  // Sums are pooled only where that lets their loop roll up.
  void pool_sums(Block& block, size_t& at, IndexFacts& facts) {
    if (!may_change(block[at]) || !may_pool_sums(block[at])) return;
    Names names = restoration_.names;
    auto pooled = with_pooled_sums(block, at, restoration_.strict_fp, names);
    if (!pooled || !rolled_up(*pooled->block[pooled->at].as<ForLoop>(), facts, restoration_))
      return;
    restoration_.names = names;
    restoration_.regrouped.merge(pooled->holders);
    facts.learn_assignments(pooled->block);
    block = pooled->block;
    at = pooled->at;
  }

  // Only a loop that was restored can be followed, or led, by its remainder.
  void join_remainders(Block& block, const IndexFacts& facts) {
    if (restored_.empty()) return;
    for (size_t at = 0; at < block.size(); ++at) {
      if (!may_change(block[at])) continue;
      size_t next = at + 1;
      while (next < block.size() && is_formula(block[next], facts)) ++next;
      if (next == block.size() || !may_change(block[next])) continue;
      const ForLoop& rest = *block[next].as<ForLoop>();
      const auto whole = joined(*block[at].as<ForLoop>(), rest, facts, restoration_);
      if (!whole) continue;
      const std::vector<Var> dropped = counters_in(rest);
      for (size_t depth = 0; depth < dropped.size(); ++depth) {
        if (is_marked(dropped[depth])) mark(counters_in(*whole)[depth]);
      }
      block[next] = make(*whole, block[at].location());
      block.erase(block.begin() + static_cast<ptrdiff_t>(at--));
    }
  }

  static bool is_formula(const Stmt& stmt, const IndexFacts& facts) {
    const auto* it = stmt.as<Declare>();
    return it && it->value && facts.is_fixed(it->value);
  }

  Restoration& restoration_;
  std::vector<SourceLocation> restored_;
};

}  // namespace

Program restore_loops(Program program, const PassContext& context) {
  Names names(program.host);
  Restoration restoration{names, context.strict_fp};
  Restorer restorer(restoration);
  const IndexFacts facts(program.host.body);
  const Block body = simplify(without_repeated_tests(program.host.body, facts));
  const Block plain = restorer.in_block(body, facts);
  program.host.body = simplify(with_wrapping_sums(plain, restoration.regrouped));
  program.has_pooled_sums |= restoration.regroups_floats();
  for (const SourceLocation& loop : restorer.restored())
    context.diagnostics.remark(loop, restored_remark);
  return program;
}

std::optional<Block> restored_nest(const Stmt& loop, Restoration& restoration) {
  const IndexFacts facts({loop});
  Block nest = without_wrapping_sums({loop}, restoration.regrouped);
  if (contains_stmt<Allocate>(nest)) {
    nest = without_packing(nest, facts);
    restoration.needs_apart = true;
  }
  Restorer restorer(restoration);
  nest = restorer.in_block(nest, facts);
  if (restorer.restored().empty()) return {};
  return simplify(with_wrapping_sums(nest, restoration.regrouped));
}

}  // namespace heddle
