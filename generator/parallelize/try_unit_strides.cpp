#include "generator/parallelize/try_unit_strides.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/nests/map_threads.h"
#include "generator/parallelize/nests/merge_loops.h"
#include "generator/target/thresholds/placement.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// The parameters by which a loop steps through arrays that no loop walks cell by cell. One that
// bounds a loop is a row's length.
VarSet strides_along(const Var& counter, const Nest& nest, const std::vector<Access>& accesses) {
  VarSet strides;
  for (const Access& access : accesses) {
    const Expr step = access.index.slope(counter).value_or(0).to_expr();
    const Var* stride = as_variable(step);
    const auto settles = [&](const ForLoop& loop) {
      return stride_along(access, loop.counter).value_or(0) != 0 ||
             uses(loop.begin + loop.end, *stride);
    };
    if (stride && motion_along(access, counter) == Motion::Strided &&
        std::ranges::none_of(nest.loops, settles))
      strides.emplace(stride->name, *stride);
  }
  return strides;
}

Block variant_of(const Nest& nest, const std::string& role, KernelSite site) {
  site.kernel.label = site.label_for(role);
  Program alone{.host = {.body = {site.with_body(nest.to_block())}}};
  return merge_loops(map_threads(std::move(alone), site.context), site.context).host.body;
}

// Of two loops, the one with the shorter step through the first stored array goes innermost.
Block by_finer_stride(const KernelSite& site, const std::vector<Access>& accesses) {
  const auto store = std::ranges::find(accesses, true, &Access::is_write);
  if (site.nest.loops.size() != 2 || store == accesses.end()) return site.unchanged();
  std::vector<Polynomial> steps;
  for (const ForLoop& loop : site.nest.loops) {
    if (strides_along(loop.counter, site.nest, {*store}).empty()) return site.unchanged();
    steps.push_back(absolute(*store->index.slope(loop.counter), store->domain));
  }
  Nest turned = site.nest;
  turned.move_innermost(0);
  return either(at_most(steps.front() + 1, steps.back()),
                variant_of(turned, "along_" + stem_of(turned.loops.back().counter.name), site),
                site.unchanged());
}

Block with_variants(KernelSite& site) {
  const Nest& nest = site.nest;
  if (nest.loops.empty() || nest.loops.size() > thresholds::most_view_axes || site.kernel.plan ||
      !nest.is_rectangular() || contains_stmt<ForLoop, While, Reduce>(nest.body))
    return site.unchanged();
  const std::vector<Access> accesses = accesses_in(nest.to_block());
  Block code = by_finer_stride(site, accesses);
  for (const ForLoop& loop : nest.loops) {
    Substitution ones;
    std::vector<Expr> tests;
    for (const auto& [name, stride] : strides_along(loop.counter, nest, accesses)) {
      ones[name] = constant(stride.type, 1);
      tests.push_back(binary(BinaryOp::Equal, stride, ones[name]));
    }
    if (tests.empty()) continue;
    const Nest unit{nest.loops, simplify(substitute(nest.body, ones))};
    code =
        either(all_of(tests), variant_of(unit, "unit_" + stem_of(ones.begin()->first), site), code);
  }
  return code;
}

}  // namespace

Program try_unit_strides(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, with_variants);
}

}  // namespace heddle
