#include "generator/cpu/loop_shapes.h"

#include <algorithm>
#include <utility>

#include "generator/analysis/integers/index_math.h"
#include "generator/target/thresholds/cpu.h"
#include "ir/intrinsics.h"
#include "ir/records.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// How many copies of its innermost code unrolling would make. Too many, for a loop that cannot be.
int64_t copies_in(const Block& block) {
  int64_t most = 1;
  for (const Stmt& stmt : block) {
    int64_t trips = 1;
    const auto* loop = stmt.as<ForLoop>();
    if (loop && loop->binding == Binding::Seldom) continue;
    if (loop) trips = evaluate(trip_count(*loop)).value_or(thresholds::cpu::most_short_copies);
    if (trips > thresholds::cpu::most_short_trips || stmt.as<While>() || stmt.as<Dot>())
      return thresholds::cpu::most_short_copies + 1;
    for (const Block* body : bodies_of(stmt))
      most = std::max(most, std::max<int64_t>(trips, 1) * copies_in(*body));
  }
  return std::min(most, thresholds::cpu::most_short_copies + 1);
}

}  // namespace

bool is_short_loop(const Stmt& stmt) { return stmt.as<ForLoop>() && !holds_long_loop({stmt}); }

bool holds_long_loop(const Block& block) {
  return copies_in(block) > thresholds::cpu::most_short_copies;
}

Block with_loops_unrolled(const Block& block) {
  return edit_stmts<ForLoop>(block, [](ForLoop& loop) {
    if (loop.binding != Binding::Seldom) loop.binding = Binding::Unrolled;
  });
}

bool leaves_partial_results(const Block& body) { return contains_stmt<Reduce, Evaluate>(body); }

bool is_library_call(const Expr& expr) {
  return has(expr, Trait::Libm) && !has(expr, Trait::Inlined);
}

Expr named_extent(std::string name, int64_t value) {
  return cast(index_type, named_constant(std::move(name), value));
}

Stmt loop_over(const Var& counter, const Expr& begin, const Expr& end, Block body,
               Binding binding) {
  return make(ForLoop{counter, cast(counter.type, begin), cast(counter.type, end), std::move(body),
                      binding});
}

Expr of_workgroup(std::string name) {
  return field(call(records::workgroup, Intrinsic::Workgroup, {}), std::move(name));
}

Tile::Tile(const ForLoop& whole, Expr extent, Names& names, const std::string& word)
    : loop{whole.counter, whole.begin, whole.end},
      extent(std::move(extent)),
      first(names.derived(whole.counter, word.empty() ? "first" : word, index_type)),
      end(names.derived(whole.counter, word.empty() ? "end" : word + "_end", index_type)) {}

Stmt Tile::for_each_tile(const Block& body) const {
  const Block code = concat({{make(Declare{end, minimum(first + extent, loop.end)})}, body});
  return make(ForLoop{first, loop.begin, loop.end, code, Binding::Serial, extent});
}

Stmt Tile::inside(Block body, Binding binding) const {
  return loop_over(loop.counter, first, end, std::move(body), binding);
}

ThreadMemory::ThreadMemory(KernelSite& site)
    : site_(site),
      all_(site.names.fresh("tiles", pointer_to(Scalar::U8))),
      own_(site.names.fresh("own_tiles", pointer_to(Scalar::U8))) {}

Var ThreadMemory::add(const Var& named_after, const std::string& suffix, Scalar scalar,
                      int64_t count) {
  Var cells = site_.names.derived(named_after, suffix, pointer_to(scalar));
  pointers_.push_back(
      make(Declare{cells, call(cells.type, Intrinsic::CellsAt,
                               {address(own_, {index_constant(bytes_)})}, {}, {Type{scalar}})}));
  bytes_ += (count * cells.type.element_bytes() / cache_line_bytes + 1) * cache_line_bytes;
  return cells;
}

Block ThreadMemory::launch(const Block& body) const {
  const Expr bytes = named_extent("thread_bytes", bytes_);
  const Stmt own = make(Declare{own_, address(all_, {of_workgroup("thread") * bytes})});
  const Block code = concat({{own}, pointers_, body});
  const Expr threads = field(site_.kernel.grid, "threads");
  return {make(Allocate{all_, {threads * bytes}, Memory::Scratch}), site_.with_body(code)};
}

}  // namespace heddle
