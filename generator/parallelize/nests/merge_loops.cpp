#include "generator/parallelize/nests/merge_loops.h"

#include "generator/analysis/axis_facts.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

Block merge_in_kernel(KernelSite& site) {
  const std::vector<ForLoop>& loops = site.nest.loops;
  for (size_t inner = loops.size(); inner-- > 0;) {
    for (size_t outer = loops.size(); outer-- > 0;) {
      if (outer == inner || !run_as_one(site.nest, outer, inner)) continue;
      site.remark("loops '" + stem_of(loops[outer].counter.name) + "' and '" +
                  stem_of(loops[inner].counter.name) + "' are merged");
      merge_pair(site.nest, outer, inner, trip_count(loops[outer]));
      return merge_in_kernel(site);
    }
  }
  return {site.with_body(site.nest.to_block())};
}

}  // namespace

void merge_pair(Nest& nest, size_t outer_at, size_t inner_at, const Expr& rows) {
  const ForLoop outer = nest.loops[outer_at];
  ForLoop& inner = nest.loops[inner_at];
  nest.body =
      rewrite_exprs(substitute(nest.body, {{outer.counter.name, outer.begin}}), collect_terms);
  inner.end = collect_terms(inner.begin + rows * trip_count(inner));
  nest.loops.erase(nest.loops.begin() + static_cast<ptrdiff_t>(outer_at));
}

Program merge_loops(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, merge_in_kernel);
}

}  // namespace heddle
