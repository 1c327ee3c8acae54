#include "generator/gpu/plan/choose_tiles.h"

#include <algorithm>

#include "generator/analysis/index_math.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/gpu/plan/check_settings.h"
#include "generator/gpu/plan/dot_layout.h"
#include "generator/gpu/plan/teams/team_plan.h"
#include "generator/parallelize/dots/dot_parts.h"
#include "generator/parallelize/reductions/range_checks.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// A large tile is about this much faster than as many small ones, in tenths.
constexpr int64_t small_speed_tenths = 6;
// Small blocks for each multiprocessor that a sum is cut for, if there are fewer than half as many.
constexpr int64_t small_blocks_wanted = 8;
// A shorter sum ends sooner than a second kernel starts.
constexpr int64_t longest_whole_sum = 1024;
constexpr int64_t least_tiles_in_a_part = 8;
constexpr int partials_a_thread = 8;
// For a small tile that works addresses out as it copies, which ptxas would otherwise spill.
constexpr int uneven_registers = 128;

// A constant where it can be, so that variants which cannot run are left out.
Expr tile_count(const Expr& extent, const Expr& tile) {
  const auto known = evaluate(extent);
  if (known && evaluate(tile))
    return index_constant((*known + *evaluate(tile) - 1) / *evaluate(tile));
  return tiles_in(extent, tile);
}

class TileChooser {
 public:
  explicit TileChooser(KernelSite& site) : site_(site) {}

  Block run() const {
    if (site_.context.tuning != Tuning{}) {
      if (const std::string why = why_impossible(dot_, multiplier_, site_.context); !why.empty()) {
        refuse_settings(site_.location, why, site_.context);
        return site_.unchanged();
      }
    }
    const Block small = {kernel(site_.nest, TileSize::Small, "small_tiles")};
    const auto reduce = as_reduction(dot_);
    const bool is_fixed = Domain(site_.kernel.body).is_parameter(dot_.begin + dot_.end);
    const bool may_cut =
        reduce && is_fixed && !(site_.context.strict_fp && regroups_floats(*reduce));
    return either(fills_large_tiles(), {kernel(site_.nest, TileSize::Large, "kernel")},
                  may_cut ? either(is_worth_cutting(), in_parts(*reduce), small) : small);
  }

 private:
  DotLayout layout(TileSize size) const {
    return dot_layout_for(dot_, multiplier_, size, site_.context);
  }

  Expr rows() const { return trip_count(site_.nest.loops.end()[-2]); }
  Expr columns() const { return trip_count(site_.nest.loops.back()); }
  Expr steps() const { return collect_terms(dot_.end - dot_.begin); }

  Expr blocks_of(TileSize size) const {
    const Nest batch{{site_.nest.loops.begin(), site_.nest.loops.end() - 2}};
    return iteration_count(batch) *
           tile_count(rows(), index_constant(layout(size).rows.per_block())) *
           tile_count(columns(), index_constant(layout(size).columns.per_block()));
  }

  Expr fills_large_tiles() const {
    const DotLayout large = layout(TileSize::Large);
    const int64_t blocks = site_.context.target.multiprocessors * small_speed_tenths / 10;
    return all_of({at_least(rows(), large.rows.per_block()),
                   at_least(columns(), large.columns.per_block()),
                   at_least(blocks_of(TileSize::Large), blocks)});
  }

  int64_t wanted_blocks() const {
    return small_blocks_wanted * site_.context.target.multiprocessors;
  }

  Expr is_worth_cutting() const {
    return all_of(
        {binary(BinaryOp::Greater, steps(), index_constant(longest_whole_sum * multiplier_.steps)),
         less(blocks_of(TileSize::Small), index_constant(wanted_blocks() / 2))});
  }

  bool has_uneven_operand() const {
    return std::ranges::any_of(dot_.operands, [&](const DotOperand& it) {
      const auto* cell = it.cell.as<Load>();
      return !cell || !Polynomial(cell->subscripts.front()).slope(dot_.counter);
    });
  }

  Stmt kernel(const Nest& nest, TileSize size, const char* label) const {
    Kernel it = site_.kernel;
    it.label = label;
    it.body = nest.to_block();
    it.root = RootOperation::Dot;
    it.workload = {layout(size).columns.per_block(), layout(size).rows.per_block()};
    it.workload.resize(nest.loops.size(), 1);
    it.threads = layout(size).threads();
    if (size == TileSize::Small && has_uneven_operand())
      it.resident_blocks = site_.context.target.registers / uneven_registers / it.threads;
    // Left to itself, ptxas spills an update's temporaries to fit one more block.
    if (size == TileSize::Large && multiplier_.name == "scalar") it.resident_blocks = 1;
    return make(it, site_.location);
  }

  Block in_parts(const Reduce& reduce) const {
    Names& names = site_.names;
    const Type& type = reduce.values.front().type();
    const Var run = names.derived(dot_.counter, "run", index_type);
    const Var parts = names.derived(dot_.counter, "parts", index_type);
    const Var part = names.derived(dot_.counter, "part", index_type);
    const Var partial = names.derived(dot_.accumulator, "part", type);
    const Var partials = names.derived(dot_.accumulator, "parts", pointer_to(type.scalar));
    const Expr results = iteration_count(site_.nest);
    const Expr slot = collect_terms(part * results + iteration_number(site_.nest));
    const int64_t grain = least_tiles_in_a_part * layout(TileSize::Small).depth * multiplier_.steps;
    Block code = {
        make(Declare{run, call(index_type, "heddle::run_for",
                               {steps(), blocks_of(TileSize::Small),
                                index_constant(wanted_blocks()), index_constant(grain)})}),
        make(Declare{parts, tile_count(steps(), run)}),
        make(Allocate{partials, {results * parts}, Memory::Scratch})};

    const CheckedSweep checked = check_range(sweep_of(dot_, reduce), parts_.before, {}, names);
    const ReduceOp checked_op = reductions_out_of({checked.sweep}).front().op;
    Dot cut = dot_;
    cut.accumulator = partial;
    cut.begin = dot_.begin + part * Expr(run);
    cut.end = minimum(cut.begin + run, dot_.end);
    cut.update = combined(checked_op, partial, reduce.values.front());
    Nest nest{site_.nest.loops,
              {make(Declare{partial, identity_of(reduce.op, type)}), make(cut),
               make(Store{partials, {slot}, partial})}};
    nest.loops.insert(nest.loops.end() - 2,
                      {part, index_constant(0), parts, {}, Binding::Parallel});
    code.push_back(kernel(nest, TileSize::Small, "part"));

    nest = {site_.nest.loops, parts_.before};
    append(nest.body, checked.before);
    const Stmt take_in = make(Reduce{checked_op, reduce.cells, {load(partials, {slot})}});
    nest.body.push_back(make(ForLoop{part, index_constant(0), parts, {take_in}, Binding::Team}));
    append(nest.body, checked.after);
    append(nest.body, parts_.after);
    append(code, combine_parts(nest, "combine", partials_a_thread, site_));
    return code;
  }

  KernelSite& site_;
  const DotParts parts_ = parts_around_dot(site_.nest.body);
  const Dot& dot_ = parts_.dot;
  const Multiplier multiplier_ =
      multiplier_for(dot_, site_.context.strict_fp, site_.context.target.dots);
};

}  // namespace

Program choose_tiles(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    return contains_stmt<Dot>(site.nest.body) ? TileChooser(site).run() : site.unchanged();
  });
}

}  // namespace heddle
