#include "generator/parallelize/guards/confine_rows.h"

#include <algorithm>
#include <map>
#include <string>

#include "generator/analysis/accesses.h"
#include "generator/analysis/cells.h"
#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/parallelize/guards/index_forms.h"
#include "generator/parallelize/guards/reach.h"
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

// What the notes in `noted` need. Nothing if that loads what the nest stores.
std::optional<Block> test_in(const Block& noted, const Stmt& nest) {
  const Block slice = simplify(slice_for(noted, [](const Stmt&) { return false; }));
  if (intersect(used_vars(slice), pointers_among(stored_arrays({nest})))) return {};
  return slice;
}

// An array whose rows the outer loops count.
struct Rows {
  VarSet counters;
  Polynomial pitch;
  VarSet sizes;  // The nest's parameters.

  // All but a constant of what those loops and the sizes decide.
  Polynomial start_of(const Polynomial& index) const {
    return index.terms_where([&](const Polynomial::Term& term) {
      return !term.factors.empty() && std::ranges::all_of(term.factors, [&](const Expr& it) {
        const Var* var = as_variable(it);
        const auto is_size = [&](const auto& entry) { return sizes.contains(entry.first); };
        return (var && counters.contains(var->name)) ||
               (!contains_expr<Load>(it) && std::ranges::all_of(used_vars(it), is_size));
      });
    });
  }

  Polynomial place_of(const Polynomial& index) const { return index - start_of(index); }

  bool is_bounded(const Access& access) const {
    return bound(place_of(access.index), access.domain, Side::Lower) &&
           bound(place_of(access.index), access.domain, Side::Upper);
  }

  bool is_inside(const Access& access) const {
    const Polynomial place = place_of(access.index);
    const Domain domain = access.domain.given(at_most(1, pitch), true);
    return never_negative(place, domain) && never_negative(pitch - 1 - place, domain);
  }
};

// Nothing unless the accesses are all in one row, and data decides some of their places.
std::optional<Rows> rows_of(const std::vector<Access>& accesses, const Stmt& nest) {
  const Domain launcher({nest});
  Rows rows{.sizes = free_vars({nest})};
  const Access& first = accesses.front();
  for (const ForLoop& loop : stmts_in<ForLoop>({nest})) {
    const auto is_inside = [&](const Access& it) { return it.is_inside(loop.counter); };
    if (!std::ranges::all_of(accesses, is_inside)) continue;
    const auto step = first.index.slope(loop.counter);
    if (!launcher.is_parameter(loop.begin + loop.end) || !step || *step == 0 || *step == 1 ||
        !launcher.is_parameter(step->to_expr()))
      break;
    rows.counters.emplace(loop.counter.name, loop.counter);
    rows.pitch = *step;
  }
  const auto is_in_row = [&](const Access& it) {
    return rows.start_of(it.index) == rows.start_of(first.index);
  };
  const auto is_bounded = [&](const Access& it) { return rows.is_bounded(it); };
  if (!rows.counters.contains(nest.as<ForLoop>()->counter.name) ||
      std::ranges::any_of(rows.pitch.terms(), [](auto& it) { return it.coefficient < 0; }) ||
      !std::ranges::all_of(accesses, is_in_row) || std::ranges::all_of(accesses, is_bounded))
    return {};
  return rows;
}

// Runs `note` before a store that leaves its row. Nothing if a load is not at a store's cell.
std::optional<Block> with_places_tested(const Block& code, const Var& array, const Rows& rows,
                                        const Stmt& note) {
  const std::vector<Access> accesses = accesses_to(array, accesses_in(code));
  const Var least{"'least", index_type};
  const Var greatest{"'greatest", index_type};
  std::vector<Polynomial> loose;
  for (const Access& it : accesses) {
    if (!rows.is_inside(it)) loose.push_back(it.index);
  }
  size_t noted = 0;
  const Block notes = rewrite_stmts(code, [&](const Stmt& stmt) -> Block {
    const auto* store = stmt.as<Store>();
    if (!store || store->array != array) return {stmt};
    const Polynomial index(store->subscripts.front());
    if (std::ranges::count(loose, index) == 0) return {stmt};
    noted += std::ranges::count(accesses_to(array, accesses_in({stmt})), index, &Access::index);
    const Expr place = rows.place_of(index).to_expr();
    return {make(Reduce{ReduceOp::FirstLeast, {least}, {place}}),
            make(Reduce{ReduceOp::FirstGreatest, {greatest}, {place}}), stmt};
  });
  if (noted != loose.size()) return {};
  const Block alone = simplify(slice_for(notes, [](const Stmt&) { return false; }));
  return rewrite_stmts(rewrite_stmts(alone, at_ends_only), [&](const Stmt& stmt) -> Block {
    const auto* it = stmt.as<Reduce>();
    if (!it) return {stmt};
    const Expr& place = it->values.front();
    const Expr is_outside = it->op == ReduceOp::FirstLeast
                                ? less(place, index_constant(0))
                                : binary(BinaryOp::GreaterEqual, place, rows.pitch.to_expr());
    return {make(IfThenElse{is_outside, {note}})};
  });
}

}  // namespace

std::optional<PaddedRows> with_rows_padded(const Stmt& nest, const Stmt& note) {
  const VarSet loaded = loaded_vars({nest});
  const std::vector<ForLoop> loops = stmts_in<ForLoop>({nest});
  const auto row = std::ranges::find_if(
      loops, [&](const ForLoop& it) { return depends_on_data(it.end, loaded); });
  if (row == loops.end() || depends_on_data(row->begin, loaded) || exits_early(row->body) ||
      std::ranges::count(loops, row->counter, &ForLoop::counter) > 1 ||
      intersect(changed_locals(row->body), free_vars(row->body)))
    return {};
  const auto room = room_for(*row, accesses_in({nest}));
  if (!room) return {};

  const Expr end = (Polynomial(row->begin) + *room).to_expr();
  const auto noted = [&](const Stmt& it) -> Block {
    const bool is_row = it.as<ForLoop>() && it.as<ForLoop>()->counter == row->counter;
    return {is_row ? make(IfThenElse{less(end, row->end), {note}}) : it};
  };
  const auto test = test_in(rewrite_stmts({nest}, noted), nest);
  if (!test) return {};
  const Block code = edit_stmts<ForLoop>({nest}, [&](ForLoop& it) {
    if (it.counter != row->counter) return;
    it.body = {make(IfThenElse{less(it.counter, it.end), it.body})};
    it.end = end;
  });
  return PaddedRows{code, row->counter, *test};
}

std::optional<ConfinedRows> with_rows_confined(const Stmt& nest, const Stmt& note) {
  const std::vector<Access> accesses = accesses_in({nest});
  std::map<std::string, Rows> arrays;
  ConfinedRows confined;
  for (const auto& [name, array] : pointers_among(stored_arrays({nest}))) {
    const auto rows = rows_of(accesses_to(array, accesses), nest);
    if (!rows) continue;
    arrays.emplace(name, *rows);
    if (!rows->pitch.as_constant()) confined.assumptions.push_back(at_most(1, rows->pitch));
    const std::vector<Access> formed = accesses_by_form(array, {nest}, true);
    const auto is_inside = [&](const Access& it) { return rows->is_inside(it); };
    if (std::ranges::all_of(formed, is_inside)) continue;
    const auto noted = with_places_tested({nest}, array, *rows, note);
    const auto test = noted ? test_in(*noted, nest) : std::nullopt;
    if (!test) return {};
    append(confined.test, *test);
  }
  if (arrays.empty()) return {};
  confined.clamped = [arrays](const Block& code) {
    return rewrite_cells(code, [&](const Load& cell) -> Expr {
      const auto found = arrays.find(cell.array.name);
      if (found == arrays.end()) return {};
      const Rows& rows = found->second;
      const Polynomial index(cell.subscripts.front());
      const Expr place = minimum(maximum(rows.place_of(index).to_expr(), index_constant(0)),
                                 (rows.pitch - 1).to_expr());
      return load(cell.array, {rows.start_of(index).to_expr() + place}, cell.location);
    });
  };
  return confined;
}

}  // namespace heddle
