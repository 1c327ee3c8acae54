#include "generator/cpu/fill_lanes.h"

#include <algorithm>
#include <utility>

#include "generator/analysis/accesses.h"
#include "generator/analysis/dependences.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/cpu/loop_shapes.h"
#include "generator/cpu/reduce_in_lanes.h"
#include "generator/schedule/mark_sweeps.h"
#include "generator/schedule/plain_reductions.h"
#include "generator/schedule/same_pointers.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Compilers regroup integers by themselves, but keep no position beside a maximum.
bool needs_lanes(const Reduce& reduce) {
  return reduce.op != ReduceOp::Last &&
         (reduce.values.front().type().is_float() || reduce.cells.size() > 1);
}

class LaneFiller {
 public:
  explicit LaneFiller(KernelSite& site) : site_(site) {}

  Block fill(const Block& block) {
    Block code;
    for (const Stmt& stmt : block) append(code, fill(stmt));
    return code;
  }

 private:
  Block fill(const Stmt& stmt) {
    const auto* loop = stmt.as<ForLoop>();
    if (const auto* reduce = stmt.as<Reduce>()) return in_sequence(*reduce);
    if (loop && loop->binding == Binding::Team) return {stmt};
    if (loop && !is_short_loop(stmt) && !holds_long_loop(loop->body)) return innermost(stmt);
    StmtNode node = map_bodies(stmt, [&](const Block& body) { return fill(body); }).node();
    auto* outer = std::get_if<ForLoop>(&node.kind);
    if (outer && outer->binding == Binding::Parallel) outer->binding = Binding::Serial;
    return {Stmt(std::move(node))};
  }

  Block innermost(const Stmt& stmt) {
    if (stmt.as<ForLoop>()->binding == Binding::Parallel) return vectorized(stmt, true);
    // A dot's own serial loops are as they should be.
    if (site_.kernel.root == RootOperation::Dot) return {stmt};
    const Stmt sweep = mark_sweeps({stmt}, site_.context.strict_fp, site_.names).front();
    if (!as_sweep(sweep)) return in_sequence({stmt});
    const bool is_independent = stays_parallel_in_place(sweep);
    if (std::ranges::none_of(reductions_out_of({sweep}), restarts_at_nan, &Reduce::op))
      return vectorized(sweep, is_independent);

    const auto plain =
        writes_memory({sweep}) ? std::nullopt : with_plain_reductions({sweep}, site_.names);
    if (!plain) return in_sequence({stmt});
    Block code;
    for (const Stmt& part : *plain)
      append(code, as_sweep(part) ? vectorized(part, true) : Block{part});
    return code;
  }

  // The guard lets two arrays be one where the parallel loops allow it, and this was not of them.
  bool stays_parallel_in_place(const Stmt& sweep) const {
    if (!writes_memory({sweep})) return true;
    return std::ranges::all_of(site_.kernel.in_place, [&](const Expr& in_place) {
      const Block same = as_if(in_place, {sweep});
      const LoopVerdict verdict = judge_loop(same, same.front());
      return verdict.is_parallel() && verdict.assumptions.empty() &&
             !reads_after_storing(sweep, in_place);
    });
  }

  // A compiler that is told of no dependence may move a load above a store under another name.
  static bool reads_after_storing(const Stmt& sweep, const Expr& in_place) {
    bool has_stored = false;
    for (const Access& access : accesses_in({sweep})) {
      if (has_stored && access.array == input_of(in_place)) return true;
      has_stored |= access.is_write && access.array == output_of(in_place);
    }
    return false;
  }

  Block vectorized(const Stmt& stmt, bool is_independent) {
    ForLoop loop = *stmt.as<ForLoop>();
    const std::vector<Reduce> reductions = reductions_out_of({stmt});
    bool has_call = false;
    visit_exprs(loop.body, [&](const Expr& it) { has_call |= is_library_call(it); });
    // A local array is one piece of memory for all iterations.
    const bool can_vectorize = is_independent && !has_call && !contains_stmt<Allocate>(loop.body);
    const bool wants_lanes = std::ranges::any_of(reductions, needs_lanes);
    if (can_vectorize && wants_lanes) {
      if (auto code = reduce_in_lanes(stmt, site_)) return *code;
    }

    // Clang would take the mark as leave to regroup floats.
    loop.binding = can_vectorize && !wants_lanes ? Binding::Parallel : Binding::Serial;
    loop.body = with_loops_unrolled(in_sequence(loop.body));
    Block code;
    // GCC drops the mark of a loop whose test branches.
    if (loop.binding == Binding::Parallel && has_branch(loop.end)) {
      const Var end = site_.names.derived(loop.counter, "end", loop.counter.type);
      code.push_back(make(Declare{end, std::exchange(loop.end, end)}, stmt.location()));
    }
    code.push_back(make(loop, stmt.location()));
    return code;
  }

  static bool has_branch(const Expr& bound) {
    bool found = false;
    visit_exprs(bound, [&](const Expr& node) {
      const auto* it = node.as<Binary>();
      found |= node.as<Select>() || node.as<Load>() || (it && it->op > BinaryOp::Mul) ||
               (node.as<Call>() && node.type().is_value());
    });
    return found;
  }

  KernelSite& site_;
};

}  // namespace

Program fill_lanes(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) -> Block {
    // No guard keeps the arrays of a kernel without a root apart.
    if (site.kernel.root == RootOperation::None) return site.unchanged();
    return {site.with_body(LaneFiller(site).fill(site.kernel.body))};
  });
}

}  // namespace heddle
