#include "generator/analysis/vector_plan.h"

#include <algorithm>
#include <tuple>

#include "generator/analysis/axis_facts.h"
#include "ir/names.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// All vectors are loaded before the body runs, and stored after. For a written array that keeps
// the order only if its stores share one subscript, and loads with another come before them.
bool can_hold(const std::vector<Access>& accesses) {
  const auto store = std::ranges::find_if(accesses, &Access::is_write);
  return std::all_of(store, accesses.end(),
                     [&](const Access& access) { return access.index == store->index; });
}

// A stream needs one access that every iteration makes: that shows its cells to exist and, for a
// store, to be written by the C as well.
void add_streams(const std::vector<Access>& accesses, const Var& counter, VectorPlan& plan) {
  for (auto access = accesses.begin(); access != accesses.end(); ++access) {
    const auto same_cell = [&](const Access& other) { return other.index == access->index; };
    if (std::any_of(accesses.begin(), access, same_cell)) continue;
    if (motion_along(*access, counter) != Motion::Contiguous) continue;
    VectorStream stream{access->array, access->subscript};
    bool is_certain = false;
    bool is_overwritten = false;
    for (const Access& use : accesses) {
      if (!same_cell(use)) continue;
      is_certain |= !use.is_conditional;
      stream.is_loaded |= !use.is_write && !is_overwritten;
      stream.is_stored |= use.is_write;
      is_overwritten |= use.is_write && !use.is_conditional;
    }
    if (stream.is_stored ? is_overwritten : is_certain) plan.streams.push_back(stream);
  }
}

}  // namespace

VectorPlan plan_vectors(const Nest& nest, const Target& target) {
  if (contains_stmt<ForLoop, While>(nest.body)) return {.refusal = "the body has a loop"};
  const Var& counter = nest.loops.back().counter;
  const std::vector<Access> accesses = accesses_in(nest.to_block());

  VectorPlan plan;
  int widest = 1;
  VarSet seen;
  for (const Access& access : accesses) {
    const Motion motion = motion_along(access, counter);
    if (motion != Motion::Contiguous && motion != Motion::Still) {
      return {.refusal = "'" + stem_of(access.array.name) + "' is not contiguous"};
    }
    if (motion == Motion::Contiguous) widest = std::max(widest, access.array.type.element_bytes());
    if (!seen.emplace(access.array.name, access.array).second) continue;
    const std::vector<Access> own = accesses_to(access.array, accesses);
    if (can_hold(own)) add_streams(own, counter, plan);
  }

  const auto anchor = std::ranges::max_element(plan.streams, {}, [&](const VectorStream& stream) {
    const auto moves = [&](const ForLoop& loop) { return uses(stream.subscript, loop.counter); };
    return std::tuple(stream.is_stored, std::ranges::count_if(nest.loops, moves),
                      stream.array.type.element_bytes());
  });
  if (anchor == plan.streams.end()) return {.refusal = "no array is used in every iteration"};
  plan.anchor = anchor - plan.streams.begin();
  plan.lanes = target.vector_bytes / widest;
  return plan;
}

}  // namespace heddle
