#include "generator/gpu/plan/expand_short_loops.h"

#include <algorithm>

#include "generator/analysis/accesses.h"
#include "generator/analysis/windows.h"
#include "generator/normalize/write_out.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// An input may be the very array that a serial loop writes. Once the loop is gone, nothing would
// keep the loads behind its stores.
bool may_feed_itself(const ForLoop& loop, const std::vector<Access>& accesses) {
  if (loop.binding == Binding::Unrolled) return false;
  return std::ranges::any_of(accesses_in(loop.body), [&](const Access& store) {
    return store.is_write && std::ranges::any_of(accesses, [&](const Access& it) {
             return !it.is_write && it.array != store.array &&
                    it.array.type.scalar == store.array.type.scalar;
           });
  });
}

Block expanded(const Stmt& stmt, const std::vector<Access>& accesses, Names& names) {
  const auto* loop = stmt.as<ForLoop>();
  if (!loop || may_feed_itself(*loop, accesses)) return {stmt};
  return written_out(*loop, names).value_or(Block{stmt});
}

// A window of several dimensions is a stencil as it stands, and one with a named length must stay
// like its other versions.
bool keeps_its_window(const Nest& nest) {
  const std::vector<WindowLoop> windows = window_loops(nest);
  return std::ranges::any_of(windows, [&](const WindowLoop& it) {
    const bool is_named = !constants_in({without_bodies(make(it.loop))}).empty();
    return is_short_window(it.loop) &&
           (is_named || (it.overlaps && it.axis != windows.front().axis));
  });
}

}  // namespace

std::optional<Nest> with_short_loops_expanded(Nest nest, Names& names) {
  if (!contains_stmt<ForLoop>(nest.body) || contains_stmt<Dot, Reduce, Allocate>(nest.body))
    return {};
  if (keeps_its_window(nest)) return {};
  const std::vector<Access> accesses = accesses_in(nest.body);
  nest.body =
      rewrite_stmts(nest.body, [&](const Stmt& stmt) { return expanded(stmt, accesses, names); });
  return nest;
}

}  // namespace heddle
