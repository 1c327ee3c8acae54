#include "generator/gpu/reduce/lower_reductions.h"

#include <algorithm>
#include <map>

#include "generator/analysis/bounds.h"
#include "generator/analysis/index_math.h"
#include "generator/gpu/reduce/accumulator.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// Enough to fill the device, and few enough for one block to finish.
constexpr int most_blocks = 1024;

class ReductionLowering {
 public:
  explicit ReductionLowering(KernelSite& site) : site_(site) {
    visit_stmts(site.nest.body, [&](const Stmt& stmt) {
      const auto* reduce = stmt.as<Reduce>();
      if (reduce && !accumulator_for(*reduce)) accumulators_.emplace_back(*reduce, site.names);
    });
    for (const Accumulator& accumulator : accumulators_) {
      for (const Var& var : accumulator.state()) {
        shared_[var.name] = site.names.derived(var, "shared", array_of(var.type.scalar, 1));
        partials_[var.name] = site.names.derived(var, "all", pointer_to(var.type.scalar));
      }
    }
  }

  Block run() {
    Block launcher = {declare(blocks_, block_count())};
    for (const auto& [name, partials] : partials_) {
      launcher.push_back(make(Allocate{partials, {int_constant(most_blocks)}, Memory::Scratch}));
    }
    site_.kernel.summary = "Each block reduces its share of the iterations.";
    launcher.push_back(kernel(blocks_, share_of_loops(), save_partials()));
    site_.kernel.label = "finish";
    site_.kernel.summary = "One block combines the results of all.";
    Block finish;
    for (const Accumulator& accumulator : accumulators_) append(finish, accumulator.finish());
    launcher.push_back(kernel(constant(index_type, 1), gather_partials(), finish));
    site_.remark("the reduction is shared by the grid");
    return launcher;
  }

 private:
  using Arrays = std::map<std::string, Var>;  // One for each variable of the accumulators' state.

  const Accumulator* accumulator_for(const Reduce& reduce) const {
    const auto found = std::ranges::find_if(
        accumulators_, [&](const Accumulator& it) { return it.serves(reduce); });
    return found == accumulators_.end() ? nullptr : &*found;
  }

  Expr block_count() const {
    const Nest& nest = site_.nest;
    const Expr trips = without_traps(most_trips(nest.loops, 0, site_.kernel.body)->to_expr());
    const Expr wanted =
        nest.loops.size() > 1 ? trips : tiles_in(trips, int_constant(site_.kernel.threads));
    return minimum(wanted, int_constant(most_blocks));
  }

  // Leaves `loop` the run of iterations that falls to one of `parts`.
  Block cut_to_run(ForLoop& loop, const Expr& part, const Expr& parts) const {
    const Var run = site_.names.fresh("run", index_type);
    Block setup = {declare(run, tiles_in(trip_count(loop), parts))};
    loop.begin = loop.begin + part * run;
    loop.end = minimum(loop.begin + run, loop.end);
    return setup;
  }

  // Blocks stride along the outermost loop and their threads along the innermost, which coalesces.
  // Where order matters there is one loop, and each thread takes a run of it instead.
  Block share_of_loops() const {
    Nest nest = site_.nest;
    for (ForLoop& loop : nest.loops) loop.binding = Binding::Serial;
    Block code;
    if (std::ranges::any_of(accumulators_, &Accumulator::needs_order)) {
      code = cut_to_run(nest.loops.front(), block_ * threads_ + thread_, blocks_ * threads_);
    } else {
      const Expr share = nest.loops.size() > 1 ? int_constant(1) : threads_;
      nest.loops.front().begin = nest.loops.front().begin + block_ * share;
      nest.loops.back().begin = nest.loops.back().begin + thread_;
      nest.loops.back().step = cast(index_type, threads_);
      nest.loops.front().step = blocks_ * share;
    }
    nest.body = rewrite_stmts(nest.body, [&](const Stmt& stmt) {
      const auto* reduce = stmt.as<Reduce>();
      return reduce ? accumulator_for(*reduce)->add(*reduce) : Block{stmt};
    });
    append(code, nest.to_block());
    return code;
  }

  Block save_to(const Arrays& arrays, const Expr& at) const {
    Block stores;
    for (const Accumulator& accumulator : accumulators_) {
      for (const Var& var : accumulator.state())
        stores.push_back(make(Store{arrays.at(var.name), {at}, var}));
    }
    return stores;
  }

  Block merge_from(const Arrays& arrays, const Expr& at) const {
    Block merges;
    for (const Accumulator& accumulator : accumulators_) {
      std::vector<Expr> other;
      for (const Var& var : accumulator.state()) other.push_back(load(arrays.at(var.name), {at}));
      append(merges, accumulator.merge(other));
    }
    return merges;
  }

  Block save_partials() const { return save_to(partials_, block_); }

  Block gather_partials() const {
    const Var other = site_.names.fresh("other", index_type);
    ForLoop loop{other, constant(index_type, 0), blocks_, merge_from(partials_, other)};
    Block code = cut_to_run(loop, thread_, threads_);
    code.push_back(make(loop));
    return code;
  }

  // In each round, every other thread that is left hands its state to the one before it.
  Block tree() const {
    const Var gap = site_.names.fresh("gap", int_type);
    Block code = {comment("Combine the threads' results into the first one's.")};
    for (const auto& [name, array] : shared_)
      code.push_back(make(Allocate{array, {threads_}, Memory::Shared}));
    const auto stands_at = [&](const Expr& place) {
      return binary(BinaryOp::Equal, binary(BinaryOp::BitAnd, thread_, gap * 2 - 1), place);
    };
    const Block round = {
        make(IfThenElse{stands_at(gap), save_to(shared_, thread_)}), make(Barrier{}),
        make(IfThenElse{stands_at(int_constant(0)), merge_from(shared_, thread_ + Expr(gap))})};
    append(code, {declare(gap, int_constant(1)),
                  make(While{less(gap, threads_), round, {make(Assign{gap, gap * 2})}})});
    return code;
  }

  Stmt kernel(const Expr& blocks, const Block& work, const Block& conclusion) const {
    Block body = {declare(thread_, grid_query(GridValue::ThreadIndex, 0))};
    for (const Accumulator& accumulator : accumulators_) append(body, accumulator.start());
    append(body, work);
    append(body, tree());
    body.push_back(make(IfThenElse{binary(BinaryOp::Equal, thread_, int_constant(0)), conclusion}));
    return site_.with_body(
        {make(ForLoop{block_, constant(index_type, 0), blocks, body, Binding::Blocks})});
  }

  KernelSite& site_;
  const Expr threads_ = named_constant("threads", site_.kernel.threads);
  const Var thread_ = site_.names.fresh("thread", int_type);
  const Var block_ = site_.names.fresh("block", index_type);
  const Var blocks_ = site_.names.fresh("blocks", index_type);
  std::vector<Accumulator> accumulators_;
  Arrays shared_, partials_;
};

}  // namespace

Program lower_reductions(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    return site.kernel.root == RootOperation::Reduction ? ReductionLowering(site).run()
                                                        : site.unchanged();
  });
}

}  // namespace heddle
