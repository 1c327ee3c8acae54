#include "generator/cpu/cpu_passes.h"

#include <array>

#include "generator/analysis/reduce_ops.h"
#include "generator/cpu/block_transposes.h"
#include "generator/cpu/choose_workloads.h"
#include "generator/cpu/fill_lanes.h"
#include "generator/cpu/form_workgroups.h"
#include "generator/cpu/pack_dots.h"
#include "generator/cpu/run_in_strips.h"
#include "generator/cpu/settle_updates.h"
#include "generator/cpu/split_updates.h"
#include "generator/cpu/walk_reach.h"
#include "generator/parallelize/dots/check_pooled_sums.h"
#include "generator/parallelize/dots/find_dots.h"
#include "generator/parallelize/expect_sizes.h"
#include "generator/parallelize/form_kernels.h"
#include "generator/parallelize/nests/map_threads.h"
#include "generator/parallelize/nests/merge_loops.h"
#include "generator/parallelize/nests/outline_kernels.h"
#include "generator/parallelize/nests/place_tables.h"
#include "generator/parallelize/nests/promote_accumulators.h"
#include "generator/parallelize/nests/simplify_program.h"
#include "generator/parallelize/prune_variants.h"
#include "generator/parallelize/reductions/postpone_huge_terms.h"
#include "generator/parallelize/report_failures.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// The launcher and its kernels share one memory, and there is no stream to wait for.
Program drop_waits(Program program, const PassContext& /*context*/) {
  program.host.body = rewrite_exprs(program.host.body, [](const Expr& expr) {
    if (as_call(expr, Intrinsic::IsHealthy)) return constant(bool_type, 1);
    const Call* fetch = as_call(expr, Intrinsic::Fetch);
    return fetch ? read_cell(fetch->arguments.front()) : expr;
  });
  program.caveats.clear();  // All are about waits and atomics.
  return program;
}

// The lanes of a vector want the loop innermost that the threads of a warp do.
Program order_loops(Program program, const PassContext& context) {
  Target vector_unit = context.target;
  vector_unit.warp_lanes = context.target.vector_bytes / 2;
  Diagnostics about_threads;
  return map_threads(std::move(program), {vector_unit, about_threads});
}

Program find_large_dots(Program program, const PassContext& context) {
  return find_dots_where(std::move(program), context, repays_packing);
}

// signbit is a function of <cmath> that the file would then define.
Expr without_signbit(const Expr& expr) {
  const Call* it = as_call(expr, Intrinsic::Signbit);
  if (!it) return expr;
  const Type type{Scalar::F64};
  return less(
      call(type, Intrinsic::Copysign, {constant(type, 1), cast(type, it->arguments.front())}),
      constant(type, 0));
}

// A test at the corner of a triangle may compare an integer with itself, which compilers warn of.
Expr without_self_comparison(const Expr& expr) {
  const auto* it = expr.as<Binary>();
  if (!it || !is_comparison(it->op) || !it->left.type().is_integer() || it->left != it->right)
    return expr;
  return simplify(binary(it->op, constant(int_type, 0), constant(int_type, 0)));
}

Program suit_compilers(Program program, const PassContext& /*context*/) {
  program.host.body = rewrite_exprs(simplify(program.host.body), [](const Expr& it) {
    return without_self_comparison(without_signbit(it));
  });
  return program;
}

// The guard has kept apart all of a parallel kernel's arrays but those that may work in place.
Program outline_with_restrict(Program program, const PassContext& /*context*/) {
  return outline_restricting(std::move(program), [](const Kernel& kernel, const Var& pointer) {
    return kernel.root != RootOperation::None && !uses(all_of(kernel.in_place), pointer);
  });
}

constexpr auto passes = std::to_array<Pass>({
    {"form-kernels", form_kernels},
    {"report-failures", report_failures},
    {"drop-waits", drop_waits},
    {"promote-accumulators", promote_accumulators},
    {"order-loops", order_loops},
    {"merge-loops", merge_loops},
    {"find-dots", find_large_dots},
    // This may run a loop again from its start, so it needs the bounds as they were written.
    {"settle-updates", settle_updates},
    // Both have nothing to do for a loop that is on one thread by now.
    {"walk-reach", walk_reach},
    {"postpone-huge-terms", postpone_huge_terms},
    {"check-pooled-sums", check_pooled_sums},
    {"expect-sizes", expect_sizes},
    {"choose-workloads", choose_workloads},
    {"form-workgroups", form_workgroups},
    // At most one of these lowers each kernel.
    {"split-updates", split_updates},
    {"pack-dots", pack_dots},
    {"block-transposes", block_transposes},
    {"run-in-strips", run_in_strips},
    // It settles the binding of every loop that those leave.
    {"fill-lanes", fill_lanes},
    {"prune-variants", prune_variants},
    {"suit-compilers", suit_compilers},
    {"simplify-program", simplify_program},
    {"outline-kernels", outline_with_restrict},
    {"place-tables", place_tables},
});

}  // namespace

std::span<const Pass> cpu_passes() { return passes; }

}  // namespace heddle
