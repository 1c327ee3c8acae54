#include "generator/gpu/plan/choose_tiles.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/gpu/plan/check_settings.h"
#include "generator/gpu/plan/dot_plan.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/gpu/plan/teams/team_plan.h"
#include "generator/parallelize/dots/dot_parts.h"
#include "generator/parallelize/dots/multipliers.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/reductions/range_checks.h"
#include "generator/target/card.h"
#include "generator/target/thresholds/dots.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;
using namespace thresholds;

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

  Block run() {
    const PassContext& context = site_.context;
    if (context.tuning != Tuning{}) {
      if (const std::string why = why_tiles_are_impossible(site_.nest, context); !why.empty()) {
        refuse_settings(site_.location, why, context);
        return site_.unchanged();
      }
    }
    const auto reduce = as_reduction(dot_);
    const bool is_fixed = Domain(site_.kernel.body).is_parameter(dot_.begin + dot_.end);
    const bool may_cut = reduce && is_fixed && !(context.strict_fp && regroups_floats(*reduce));
    Block code;
    small_blocks_ = named("small_blocks", blocks_of(TileSize::Small), code);
    const Expr is_large = named("has_large_tiles", fills_large_tiles(code), code);
    const Expr is_cut = may_cut ? decided({unary(UnaryOp::Not, is_large), is_worth_cutting()})
                                : constant(bool_type, 0);
    const Block cut = evaluate(is_cut) == 0 ? Block() : in_parts(*reduce);
    Block whole;
    if (shared_cut_)
      whole = {make(Declare{run_, steps()}), make(Declare{partials_, constant(partials_.type, 0)})};
    const Nest nest = shared_cut_ ? whole_or_in_parts(false, index_constant(1)) : site_.nest;
    const Stmt large = kernel(nest, TileSize::Large, "kernel");
    append(whole, either(is_large, {large}, {kernel(nest, TileSize::Small, "small_tiles")}));
    append(code, either(is_cut, cut, whole));
    return code;
  }

 private:
  int rows_axis() const { return static_cast<int>(site_.nest.loops.size()) - 2; }
  Expr trips(int axis) const { return trip_count(site_.nest.loops[axis]); }
  Expr steps() const { return collect_terms(dot_.end - dot_.begin); }

  Expr extent(TileSize size, int axis) const {
    const bool is_large = size == TileSize::Large;
    return named_constant(fmt::format("{}_{}", is_large ? "large" : "small",
                                      axis == rows_axis() ? "rows" : "columns"),
                          *evaluate((is_large ? large_ : small_).layout.extent(axis)));
  }

  Expr blocks_of(TileSize size) const {
    Expr blocks = iteration_count({{site_.nest.loops.begin(), site_.nest.loops.end() - 2}});
    for (const int axis : {rows_axis(), rows_axis() + 1})
      blocks = blocks * tile_count(trips(axis), extent(size, axis));
    return blocks;
  }

  Expr fills_large_tiles(Block& code) const {
    const auto is_at_least = [](const Expr& count, const Expr& least) {
      return binary(BinaryOp::GreaterEqual, count, cast(index_type, least));
    };
    std::vector<Expr> tests;
    for (const int axis : {rows_axis(), rows_axis() + 1})
      tests.push_back(is_at_least(trips(axis), extent(TileSize::Large, axis)));
    const Expr share = named_constant("busy_tenths", small_tile_speed_tenths);
    tests.push_back(is_at_least(named("large_blocks", blocks_of(TileSize::Large), code),
                                card_multiprocessors() * share / 10));
    return decided(tests);
  }

  static Expr wanted_blocks() {
    return card_multiprocessors() * named_constant("blocks_wanted", small_blocks_wanted);
  }

  Expr is_worth_cutting() const {
    const Expr longest = named_constant("longest_whole_sum", longest_whole_sum * small_.atom.steps);
    return decided({binary(BinaryOp::Greater, steps(), cast(index_type, longest)),
                    less(small_blocks_, wanted_blocks() / 2)});
  }

  // All the tests, without those that constant extents decide on a large card.
  Expr decided(std::vector<Expr> tests) const {
    for (Expr& test : tests) {
      const auto holds = evaluate(on_card_of(site_.context.target, test));
      if (holds) test = constant(bool_type, *holds);
    }
    return simplify(all_of(tests));
  }

  Expr named(const char* name, const Expr& value, Block& code) const {
    if (evaluate(value)) return value;
    const Var var = site_.names.fresh(name, value.type());
    code.push_back(make(Declare{var, value}));
    return var;
  }

  bool has_uneven_operand() const {
    return std::ranges::any_of(dot_.operands, [&](const DotOperand& it) {
      const auto* cell = it.cell.as<Load>();
      return !cell || !Polynomial(cell->subscripts.front()).slope(dot_.counter);
    });
  }

  Stmt kernel(const Nest& nest, TileSize size, const char* label) const {
    KernelSite site = site_;
    site.nest = nest;
    Plan plan = plan_results(nest, size, site.context);
    const int axis = plan.axis_of(nest.loops.back().counter);
    Kernel& it = site.kernel;
    it.label = label;
    it.root = RootOperation::Dot;
    it.threads = static_cast<int>(*evaluate(count_of(plan.layout.threads())));
    it.summary =
        fmt::format("A {} x {} tile of results a block, and {} x {} of them a thread.",
                    *evaluate(plan.layout.extent(axis - 1)), *evaluate(plan.layout.extent(axis)),
                    *evaluate(count_along(plan.layout.registers, axis - 1)),
                    *evaluate(count_along(plan.layout.registers, axis)));
    const bool is_as_written = plan.atom.update == dot_.update;
    const bool has_floats = !is_as_written && dot_.accumulator.type == Type{Scalar::F32};
    if (size == TileSize::Small && (has_floats || has_uneven_operand()))
      it.resident_blocks = site.context.target.registers / small_tile_registers / it.threads;
    // Left to itself, ptxas spills an update's temporaries to fit one more block.
    if (size == TileSize::Large && is_as_written) it.resident_blocks = 1;
    const size_t heard = site.context.diagnostics.all().size();
    if (size == TileSize::Large && plan.atom.steps == 4 && site.context.tuning == Tuning{})
      it.resident_blocks = site.context.target.registers / packed_tile_registers / it.threads;
    plan_operands(plan, site);
    site.remark(fmt::format("the sum over '{}' is a dot, with the {} multiplier",
                            stem_of(dot_.counter.name), plan.atom.name));
    it.remarks = remarks_at(site.location, heard, site.context);
    it.plan = std::make_shared<Plan>(plan);
    return site.with_body(nest.to_block());
  }

  // The nest for each of `count` parts of the sum, whose results go to scratch memory.
  Nest in_each_part(const Dot& cut, const Expr& identity, const Expr& count) const {
    Nest nest{site_.nest.loops,
              {make(Declare{cut.accumulator, identity}), make(cut),
               make(Store{partials_, {slot_}, cut.accumulator})}};
    nest.loops.insert(nest.loops.begin(), {part_, index_constant(0), count, {}, Binding::Parallel});
    return nest;
  }

  // Whether a part differs from the whole only in its bounds, its start and one store of a row.
  bool is_like_whole(const Dot& cut) const {
    const Var& sum = dot_.accumulator;
    const auto* start = parts_.before.size() == 1 ? parts_.before.front().as<Declare>() : nullptr;
    const auto* store = parts_.after.size() == 1 ? parts_.after.front().as<Store>() : nullptr;
    return start && start->value && store && store->array.type.is_pointer() &&
           store->value.type() == sum.type && cut.accumulator.type == sum.type &&
           substitute(cut.update, {{cut.accumulator.name, sum}}) == dot_.update &&
           !contains_expr<Load>(store->subscripts.front()) &&
           !uses(store->subscripts.front(), sum) &&
           Polynomial(store->subscripts.front()).slope(site_.nest.loops.back().counter) ==
               Polynomial(1);
  }

  // That nest and the whole as one, in which a constant chooses. All variants then share a
  // template.
  Nest whole_or_in_parts(bool is_cut, const Expr& count) const {
    const Expr in_parts({bool_type, IntConst{is_cut, "in_parts"}});
    const Declare& start = *parts_.before.front().as<Declare>();
    Dot dot = dot_;
    dot.begin = select(in_parts, shared_cut_->begin, dot.begin);
    dot.end = select(in_parts, shared_cut_->end, dot.end);
    Nest nest = in_each_part(dot, select(in_parts, identity_, start.value), count);
    nest.body.back() = make(IfThenElse{in_parts, {nest.body.back()}, parts_.after});
    return nest;
  }

  Block in_parts(const Reduce& reduce) {
    Names& names = site_.names;
    const Type& type = reduce.values.front().type();
    const Var parts = names.derived(dot_.counter, "parts", index_type);
    const Expr results = iteration_count(site_.nest);
    run_ = names.derived(dot_.counter, "run", index_type);
    part_ = names.derived(dot_.counter, "part", index_type);
    partials_ = names.derived(dot_.accumulator, "parts", pointer_to(type.scalar));
    slot_ = collect_terms(part_ * results + iteration_number(site_.nest));
    identity_ = identity_of(reduce.op, type);
    const int64_t depth = *evaluate(small_.layout.extent(rows_axis() + 2));
    const Expr grain =
        named_constant("shortest_part", least_tiles_in_a_part * depth * small_.atom.steps);
    Block code = {make(Declare{run_, call(index_type, Intrinsic::RunFor,
                                          {steps(), small_blocks_, wanted_blocks(),
                                           cast(index_type, grain)})}),
                  make(Declare{parts, tile_count(steps(), run_)}),
                  make(Allocate{partials_, {results * parts}, Memory::Scratch})};
    const CheckedSweep checked = check_range(sweep_of(dot_, reduce), parts_.before, {}, names);
    const ReduceOp checked_op = reductions_out_of({checked.sweep}).front().op;
    Dot cut = dot_;
    cut.accumulator = names.derived(dot_.accumulator, "part", type);
    cut.begin = dot_.begin + part_ * Expr(run_);
    cut.end = minimum(cut.begin + run_, dot_.end);
    cut.update = combined(checked_op, cut.accumulator, reduce.values.front());
    if (is_like_whole(cut)) shared_cut_ = cut;
    Nest nest = shared_cut_ ? whole_or_in_parts(true, parts) : in_each_part(cut, identity_, parts);
    code.push_back(kernel(nest, TileSize::Small, "part"));

    nest = {site_.nest.loops, parts_.before};
    append(nest.body, checked.before);
    const Stmt take_in = make(Reduce{checked_op, reduce.cells, {load(partials_, {slot_})}});
    nest.body.push_back(make(ForLoop{part_, index_constant(0), parts, {take_in}, Binding::Team}));
    append(nest.body, checked.after);
    append(nest.body, parts_.after);
    append(code, combine_parts(nest, "combine", dot_partials_a_thread, site_));
    return code;
  }

  KernelSite& site_;
  const DotParts parts_ = parts_around_dot(site_.nest.body);
  const Dot& dot_ = parts_.dot;
  const Plan large_ = plan_results(site_.nest, TileSize::Large, site_.context);
  const Plan small_ = plan_results(site_.nest, TileSize::Small, site_.context);
  Expr small_blocks_;

  // Of a sum in parts.
  Var run_, part_, partials_;
  Expr slot_, identity_;
  std::optional<Dot> shared_cut_;  // Its Dot, if the whole sum's kernels take that too.
};

}  // namespace

Program choose_tiles(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    return contains_stmt<Dot>(site.nest.body) ? TileChooser(site).run() : site.unchanged();
  });
}

}  // namespace heddle
