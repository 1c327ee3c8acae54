#include "generator/tools/explain/plan_report.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <array>

#include "generator/analysis/dependences.h"
#include "ir/names.h"
#include "ir/simplify.h"

namespace heddle::explain {
namespace {

using namespace ir;

LoopShare share_of(const Plan& plan, int axis) {
  const Layout& layout = plan.layout;
  const auto along = [&](const Digits& digits) { return evaluate(count_along(digits, axis)); };
  LoopShare it{counter_name(plan.axes[axis]), evaluate(layout.extent(axis)), along(layout.warps),
               along(layout.lanes), along(layout.registers)};
  std::vector<std::string> parts;
  const auto add = [&](const std::optional<int64_t>& count, const char* unit) {
    if (count != 1) parts.push_back(count ? fmt::format("{} {}", *count, unit) : unit);
  };
  add(it.warps, "warps");
  add(it.lanes, layout.warps.empty() ? "threads" : "lanes");
  add(it.registers, "registers");
  if (parts.empty()) return it;
  const bool is_one_threads = it.warps == 1 && it.lanes == 1;
  it.text = fmt::format(
      "loop '{}': {}{}", it.counter, it.tile ? fmt::format("{} at a time, ", *it.tile) : "",
      is_one_threads ? "in each thread" : fmt::format("over {}", fmt::join(parts, " x ")));
  if (!it.tile) it.text += ", as many as the launcher chooses";
  return it;
}

ArrayRoute route_of(const Stream& stream) {
  // In the order of ir::Route.
  static constexpr std::array names = {"in_place", "registers", "shared", "bins"};
  static constexpr std::array phrases = {"in place", "through registers", "through a shared tile",
                                         "through shared bins"};
  const auto route = static_cast<size_t>(stream.route);
  ArrayRoute it{stem_of(stream.array.name), names[route],
                stream.width * stream.array.type.element_bytes()};
  it.text = fmt::format("array '{}': {}, {} byte{} at once{}", it.array, phrases[route], it.width,
                        it.width == 1 ? "" : "s", stream.is_async ? ", by async copies" : "");
  return it;
}

}  // namespace

PlanReport report_on(const Plan& plan) {
  PlanReport report{.stages = plan.stages};
  for (int axis = 0; axis < std::ssize(plan.axes); ++axis)
    report.loops.push_back(share_of(plan, axis));
  for (const Stream& stream : plan.streams) {
    const ArrayRoute it = route_of(stream);
    if (!llvm::is_contained(report.arrays, it)) report.arrays.push_back(it);
  }
  return report;
}

}  // namespace heddle::explain
