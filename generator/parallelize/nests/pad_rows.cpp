#include "generator/parallelize/nests/pad_rows.h"

#include <algorithm>
#include <ranges>

#include "generator/analysis/accesses.h"
#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/nest.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// The iterations that fit between one row's start and the next, by the loop's first store.
std::optional<Polynomial> room_for(const ForLoop& loop, const std::vector<Access>& accesses) {
  const auto store = std::ranges::find_if(
      accesses, [&](const Access& it) { return it.is_write && it.is_inside(loop.counter); });
  if (store == accesses.end() || !store->domain.is_static(store->subscript)) return {};
  const auto step = store->index.slope(loop.counter);
  const std::vector<Var>& counters = store->domain.counters();
  const auto own = std::ranges::find(counters, loop.counter);
  const auto pitch = own == counters.begin() ? std::nullopt : store->index.slope(own[-1]);
  if (!step || !pitch || step->terms().size() != 1 || pitch->terms().size() != 1) return {};
  Polynomial::Term room = pitch->terms().front();
  const Polynomial::Term& unit = step->terms().front();
  for (const Expr& factor : unit.factors) {
    const auto found = std::ranges::find(room.factors, factor);
    if (found == room.factors.end()) return {};
    room.factors.erase(found);
  }
  room.coefficient /= unit.coefficient;
  const Polynomial count(room);
  const bool is_long = room.coefficient > (room.factors.empty() ? 1 : 0);
  return is_long && store->domain.is_parameter(count.to_expr()) ? std::optional(count)
                                                                : std::nullopt;
}

Block replaced(const Stmt& nest, const Var& counter, const Stmt& other) {
  return rewrite_stmts({nest}, [&](const Stmt& it) -> Block {
    return {it.as<ForLoop>() && it.as<ForLoop>()->counter == counter ? other : it};
  });
}

// The loops of the slice as a nest, if all of them can be and it is safe to run ahead of the C.
std::optional<Block> as_test(const Block& slice, const VarSet& written) {
  const Nest nest = nest_of(with_binding(slice, Binding::Serial, Binding::Parallel));
  const auto is_safe = [&](const Access& it) {
    return it.is_write || (!it.is_conditional && it.domain.is_static(it.subscript) &&
                           !written.contains(it.array.name));
  };
  const Domain launcher(slice);
  const auto is_fixed = [&](const ForLoop& it) { return launcher.is_parameter(it.begin + it.end); };
  if (nest.loops.empty() || !std::ranges::all_of(nest.loops, is_fixed) ||
      !assigned_vars(slice).empty() || contains_stmt<While, Exit, Evaluate>(slice) ||
      !std::ranges::all_of(stmts_in<ForLoop>(slice), is_fixed) ||
      !std::ranges::all_of(accesses_in(slice), is_safe))
    return {};
  return Nest{nest.loops, with_binding(nest.body, Binding::Parallel, Binding::Serial)}.to_block();
}

}  // namespace

std::optional<PaddedRows> with_rows_padded(const Stmt& nest, const Stmt& note) {
  const VarSet loaded = loaded_vars({nest});
  const std::vector<ForLoop> loops = stmts_in<ForLoop>({nest});
  const auto row = std::ranges::find_if(
      loops, [&](const ForLoop& it) { return depends_on_data(it.end, loaded); });
  if (row == loops.end() || depends_on_data(row->begin, loaded) || exits_early(row->body) ||
      std::ranges::count(loops, row->counter, &ForLoop::counter) > 1)
    return {};
  const auto room = room_for(*row, accesses_in({nest}));
  if (!room) return {};

  const Expr end = (Polynomial(row->begin) + *room).to_expr();
  const Var& flag = note.as<Store>()->array;
  const Block slice =
      slice_for(replaced(nest, row->counter, make(IfThenElse{less(end, row->end), {note}})),
                [&](const Stmt& it) { return it.as<Store>()->array == flag; });
  const auto test = as_test(slice, stored_arrays({nest}));
  if (!test) return {};
  const Block code = edit_stmts<ForLoop>({nest}, [&](ForLoop& it) {
    if (it.counter != row->counter) return;
    it.body = {make(IfThenElse{less(it.counter, it.end), it.body})};
    it.end = end;
  });
  return PaddedRows{code, row->counter, *test};
}

}  // namespace heddle
