#include "generator/gpu/plan/windows/version_windows.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "generator/analysis/windows.h"
#include "generator/gpu/plan/borders/interior.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/target/thresholds/windows.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

Substitution all_as(const VarSet& sizes, int value) {
  Substitution values;
  for (const auto& [name, var] : sizes)
    values[name] = cast(var.type, named_constant("fixed_" + stem_of(name), value));
  return values;
}

// The value that gives the windows each likely length, if all the sizes have it. Of two, as in
// size / 2, the greater is the one that people pass.
std::map<int64_t, int> likely_values(const Nest& nest, const std::vector<WindowLoop>& windows,
                                     const VarSet& sizes) {
  const auto is_along_threads = [&](const WindowLoop& it) {
    return it.axis + 1 == nest.loops.size();
  };
  const int64_t largest = std::ranges::any_of(windows, is_along_threads)
                              ? thresholds::largest_version_size
                              : thresholds::largest_outer_version_size;
  std::map<int64_t, int> values;
  for (int value = 1; value <= thresholds::likely_window_lengths.back(); ++value) {
    const Substitution numbers = all_as(sizes, value);
    int64_t longest = 0;
    for (const WindowLoop& it : windows)
      longest = std::max(longest, evaluate(substitute(trip_count(it.loop), numbers)).value_or(0));
    if (std::ranges::count(thresholds::likely_window_lengths, longest) > 0 &&
        written_out_size(substitute(nest.body, numbers)) <= largest)
      values[longest] = value;
  }
  return values;
}

// for k in t - w .. t: x[k]   =>   for k in 0 .. w: x[t - w + k], if that shows a window.
Nest with_windows_from_fixed_starts(const Nest& nest) {
  VarSet counters;
  for (const ForLoop& loop : nest.loops) counters.emplace(loop.counter.name, loop.counter);
  const auto shift = [&](ForLoop& it) { it = from_fixed_start(it, counters); };
  const Nest shifted{nest.loops, edit_stmts<ForLoop>(nest.body, shift)};
  return window_loops(shifted).empty() ? nest : shifted;
}

Block version_kernel(KernelSite& site) {
  if (site.kernel.plan || !has_only_own_loops(site.nest)) return site.unchanged();
  site.nest = with_windows_from_fixed_starts(site.nest);
  site.kernel.body = site.nest.to_block();
  const Nest interior = interior_of(site.nest).value_or(site.nest);
  const std::vector<WindowLoop> windows = window_loops(interior);
  VarSet sizes;
  bool crosses_rows = false;
  for (const WindowLoop& it : windows) {
    sizes.merge(used_vars(trip_count(it.loop)));
    crosses_rows |= it.axis + 1 < site.nest.loops.size();
  }
  const auto is_whole = [](const Var& it) { return it.type.is_integer(); };
  if (sizes.empty() || !crosses_rows || !std::ranges::all_of(sizes | std::views::values, is_whole))
    return site.unchanged();

  const std::map<int64_t, int> values = likely_values(interior, windows, sizes);
  if (!values.empty()) site.remark("it has a version for each likely size of its window");
  Block code = site.unchanged();
  for (const auto& [length, value] : std::views::reverse(values)) {
    std::vector<Expr> tests;
    for (const auto& [name, var] : sizes) {
      const Type type = holds_all_values(int_type, var.type) ? int_type : var.type;
      tests.push_back(binary(BinaryOp::Equal, cast(type, var), constant(type, value)));
    }
    KernelSite version = site;
    version.kernel.label = site.label_for(fmt::format("window_of_{}", length));
    const Block body = substitute(site.kernel.body, all_as(sizes, value));
    code = either(all_of(tests), {version.with_body(body)}, code);
  }
  return code;
}

}  // namespace

Program version_windows(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, version_kernel);
}

}  // namespace heddle
