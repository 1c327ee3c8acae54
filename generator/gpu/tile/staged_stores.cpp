#include "generator/gpu/tile/staged_stores.h"

#include <algorithm>

#include "generator/gpu/tile/builders.h"

namespace heddle {
namespace {

using namespace ir;

// With fewer, a warp's store still fills half of each line that it touches, which is enough.
constexpr int least_pieces = 3;

bool is_scattered(const Stream& stream, const VectorPlan& plan) {
  const auto is_rival = [&](const Stream& it) {
    return &it != &stream && it.is_stored && it.array == stream.array;
  };
  return stream.is_stored && !stream.is_masked && std::ranges::none_of(plan.streams, is_rival) &&
         stream.cells(plan.lanes) >= least_pieces * stream.width;
}

Stmt drain(const VectorSections& sections, const Stream& stream, const Var& tile,
           const Expr& first_thread, const Var& local, KernelSite& site) {
  const int width = stream.width;
  const int cells = stream.cells(sections.plan().lanes);
  const Var pass = site.names.fresh("pass", int_type);
  const Var offset = site.names.fresh("offset", int_type);
  const Var cell = site.names.fresh("cell", index_type);
  const Expr piece = call(vector_of(tile.type.scalar, width), "heddle::load",
                          {address(tile, {offset})}, {int_constant(width)});
  const Expr to = address(stream.array, {sections.first_cell(stream) + Expr(cell)});
  return unrolled(
      pass, int_constant(cells / width),
      {declare(offset, (pass * site.kernel.threads + Expr(local)) * width),
       declare(cell, first_thread * cells + Expr(offset)),
       make(IfThenElse{less(cell, sections.vectors() * cells),
                       {make(Evaluate{call(void_type, "heddle::store_shifted", {to, piece})})}})});
}

}  // namespace

StagedStores stage_stores(const VectorSections& sections, const Var& thread, KernelSite& site) {
  if (site.nest.loops.size() > 1) return {};
  const VectorPlan& plan = sections.plan();
  const Var local = site.names.fresh("local", int_type);
  StagedStores staged{
      {declare(local, grid_query(GridValue::ThreadIndex, 0))},
      {comment("Store the block's vectors, with neighbouring threads side by side."),
       make(Barrier{})}};
  int room = site.context.target.static_shared_bytes / 2;
  for (size_t at = 0; at < plan.streams.size(); ++at) {
    const Stream& stream = plan.streams[at];
    const int cells = stream.cells(plan.lanes);
    const int bytes = site.kernel.threads * cells * stream.array.type.element_bytes();
    if (!is_scattered(stream, plan) || bytes > room) continue;
    room -= bytes;
    const Var tile =
        site.names.derived(stream.array, "tile", array_of(stream.array.type.scalar, 1));
    staged.before.push_back(
        make(Allocate{tile, {int_constant(site.kernel.threads) * cells}, Memory::Shared}));
    staged.detours[at] = address(tile, {local * cells});
    staged.after.push_back(drain(sections, stream, tile, thread - Expr(local), local, site));
  }
  return staged.detours.empty() ? StagedStores{} : staged;
}

}  // namespace heddle
