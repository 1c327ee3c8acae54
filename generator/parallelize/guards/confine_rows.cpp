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
#include "generator/parallelize/guards/subscript_notes.h"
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
  Polynomial start, pitch;

  Polynomial place_of(const Polynomial& index) const { return index - start; }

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
  const Access& first = accesses.front();
  Rows rows;
  VarSet counters;
  for (const ForLoop& loop : stmts_in<ForLoop>({nest})) {
    const auto is_inside = [&](const Access& it) { return it.is_inside(loop.counter); };
    if (!std::ranges::all_of(accesses, is_inside)) continue;
    const auto step = first.index.slope(loop.counter);
    if (!launcher.is_parameter(loop.begin + loop.end) || !step || *step == 0 || *step == 1 ||
        !launcher.is_parameter(step->to_expr()))
      break;
    counters.emplace(loop.counter.name, loop.counter);
    rows.pitch = *step;
  }
  const auto is_counter = [&](const Expr& factor) {
    return as_variable(factor) && counters.contains(as_variable(factor)->name);
  };
  // What those loops and the sizes decide, and all accesses have in common.
  rows.start = first.index.terms_where([&](const Polynomial::Term& term) {
    const auto has_it = [&](const Access& it) {
      return it.index.terms_where([&](auto& own) { return own.same_factors(term); }) ==
             Polynomial(term);
    };
    const auto is_known = [&](const Expr& it) {
      return is_counter(it) || launcher.is_parameter(it);
    };
    return !term.factors.empty() && std::ranges::all_of(term.factors, is_known) &&
           std::ranges::all_of(accesses, has_it);
  });
  const auto leaves_row = [&](const Access& it) {
    const Polynomial place = rows.place_of(it.index);
    const Polynomial shift = place.terms_where([&](const Polynomial::Term& term) {
      return launcher.is_parameter(Polynomial(term).to_expr());
    });
    return shift == rows.pitch || shift + rows.pitch == 0 ||
           std::ranges::any_of(place.terms(), [&](auto& term) {
             return std::ranges::any_of(term.factors, is_counter);
           });
  };
  const auto is_bounded = [&](const Access& it) { return rows.is_bounded(it); };
  if (!counters.contains(nest.as<ForLoop>()->counter.name) ||
      std::ranges::any_of(rows.pitch.terms(), [](auto& it) { return it.coefficient < 0; }) ||
      std::ranges::any_of(accesses, leaves_row) || std::ranges::all_of(accesses, is_bounded))
    return {};
  return rows;
}

// Runs `note` before an access that leaves its row.
std::optional<Block> with_places_tested(const Block& code, const Var& array, const Rows& rows,
                                        const Stmt& note) {
  std::vector<Polynomial> loose;
  for (const Access& it : accesses_to(array, accesses_in(code))) {
    if (!rows.is_inside(it)) loose.push_back(it.index);
  }
  const SubscriptNotes places([&](const Var& used, const Expr& subscript) -> Block {
    if (used != array || std::ranges::count(loose, Polynomial(subscript)) == 0) return {};
    return extremes_of(rows.place_of(Polynomial(subscript)).to_expr(), {"'least", index_type},
                       {"'greatest", index_type});
  });
  if (!places.can_all_be_placed(code)) return {};
  const Block notes =
      rewrite_stmts(code, [&](const Stmt& it) { return concat({places.of(it), {it}}); });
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
      return load(cell.array, {rows.start.to_expr() + place}, cell.location);
    });
  };
  return confined;
}

}  // namespace heddle
