#include "generator/gpu/lower/assign_axes.h"

#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {
namespace {

using namespace ir;

Block assign_in_kernel(KernelSite& site) {
  Nest& nest = site.nest;
  if (nest.loops.empty()) return site.unchanged();
  auto loop = nest.loops.rbegin();
  const auto* inner = nest.body.empty() ? nullptr : nest.body.front().as<ForLoop>();
  if (!inner || inner->binding != Binding::ThreadsX) {
    loop->binding = Binding::ThreadsX;
    nest.body = {make(IfThenElse{less(loop->counter, loop->end), nest.body})};
    if (site.kernel.summary.empty())
      site.kernel.summary = "One iteration a thread, with neighbouring threads along " +
                            stem_of(loop->counter.name) + ".";
    ++loop;
  }
  if (loop != nest.loops.rend()) (loop++)->binding = Binding::ThreadsY;
  const bool can_share_z = Nest{{nest.loops.begin(), loop.base()}}.is_rectangular();
  for (const auto first = loop; loop != nest.loops.rend(); ++loop) {
    loop->binding = loop == first || can_share_z ? Binding::ThreadsZ : Binding::Serial;
  }
  return {site.with_body(nest.to_block())};
}

}  // namespace

Program assign_axes(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, assign_in_kernel);
}

}  // namespace heddle
