#include "generator/schedule/merge_loops.h"

#include "generator/analysis/axis_facts.h"
#include "generator/schedule/kernel_pass.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

Block merge_in_kernel(KernelSite& site) {
  Nest& nest = site.nest;
  while (runs_on_from_row_to_row(nest)) {
    ForLoop inner = nest.loops.back();
    nest.loops.pop_back();
    ForLoop& outer = nest.loops.back();
    site.remark("loops '" + stem_of(outer.counter.name) + "' and '" + stem_of(inner.counter.name) +
                "' are merged");
    nest.body =
        rewrite_exprs(substitute(nest.body, {{outer.counter.name, outer.begin}}), collect_terms);
    inner.end = collect_terms(inner.begin + trip_count(outer) * trip_count(inner));
    outer = inner;
  }
  return {site.with_body(nest.to_block())};
}

}  // namespace

Program merge_loops(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, merge_in_kernel);
}

}  // namespace heddle
