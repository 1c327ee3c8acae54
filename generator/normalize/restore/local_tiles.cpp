#include "generator/normalize/restore/local_tiles.h"

#include <algorithm>
#include <functional>

#include "generator/normalize/restore/likeness.h"
#include "generator/normalize/restore/sums.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

using CellMapper = std::function<Expr(const Expr& subscript, const IndexFacts&)>;

// Replaces each load of `array` by what `mapper` gives, which is a load again for each store.
Block map_cells(const Block& block, const Var& array, IndexFacts facts, const CellMapper& mapper) {
  Block result;
  for (const Stmt& original : block) {
    facts.learn_from(original);
    Stmt stmt = map_bodies(original, [&](const Block& body) {
      return map_cells(body, array, facts.inside(original), mapper);
    });
    stmt = rewrite_operands(stmt, [&](const Expr& expr) {
      const auto* it = expr.as<Load>();
      return it && it->array == array ? mapper(it->subscripts.front(), facts) : expr;
    });
    if (const auto* it = stmt.as<Store>(); it && it->array == array)
      stmt = setting(mapper(it->subscripts.front(), facts), it->value, stmt.location());
    result.push_back(stmt);
  }
  return result;
}

// The constant that a statement does nothing but store in cells of `array`, or null.
Expr fill_by(const Stmt& stmt, const Var& array) {
  if (const auto* loop = stmt.as<ForLoop>())
    return loop->body.size() == 1 ? fill_by(loop->body.front(), array) : Expr();
  const auto* store = stmt.as<Store>();
  const bool fills = store && store->array == array && used_vars(store->value).empty();
  return fills ? store->value : Expr();
}

// Takes out the statements that begin the array's life by filling it. Since its other cells are
// undefined, all may be taken to hold the value.
Expr take_fill(Block& scope, const Var& array) {
  Expr fill;
  for (auto it = scope.begin(); it != scope.end();) {
    const Expr value = fill_by(*it, array);
    if (value && (!fill || fill == value)) {
      fill = value;
      it = scope.erase(it);
    } else if (used_vars(Block{*it}).contains(array.name)) {
      break;
    } else {
      ++it;
    }
  }
  return fill;
}

Polynomial terms_divisible_by(const Polynomial& value, int64_t divisor) {
  Polynomial some;
  for (const auto& term : value.terms()) {
    const bool is_number = term.factors.empty() && term.coefficient > 0;
    if (term.coefficient % divisor == 0) {
      some = some + Polynomial(term);
    } else if (is_number) {
      some = some + (term.coefficient / divisor * divisor);
    }
  }
  return some;
}

class CellSharer {
 public:
  CellSharer(const Tiling& tiling, Names& names) : tiling_(tiling), names_(names) {}

  std::optional<Block> run(const Block& body) && {
    visit_stmts(tiling_.tiles.body, [&](const Stmt& stmt) {
      if (tiling_.is_point_loop(stmt)) shared_.merge(from_outside(stored_arrays({stmt}), {stmt}));
    });
    Block result = in_scopes(body, tiling_.facts);
    if (failed_ || pointers_among(shared_) != shared_) return {};
    return result;
  }

 private:
  Block in_scopes(Block block, IndexFacts facts) {
    for (size_t at = 0; at < block.size(); ++at) {
      const Stmt stmt = block[at];
      facts.learn_from(stmt);
      const auto* allocation = stmt.as<Allocate>();
      if (allocation && shared_.erase(allocation->array.name) > 0) {
        const auto here = block.begin() + static_cast<ptrdiff_t>(at);
        const Block scope = for_one_point(stmt, Block(here + 1, block.end()), facts);
        block.erase(here, block.end());
        append(block, scope);
        continue;
      }
      block[at] =
          map_bodies(stmt, [&](const Block& body) { return in_scopes(body, facts.inside(stmt)); });
    }
    return block;
  }

  Block for_one_point(const Stmt& allocation, Block scope, const IndexFacts& facts) {
    const Allocate& it = *allocation.as<Allocate>();
    const Expr fill = take_fill(scope, it.array);
    std::optional<int64_t> step;
    std::vector<Expr> cells;
    failed_ |= it.extents.size() != 1;
    scope = map_cells(scope, it.array, facts, [&](const Expr& subscript, const IndexFacts& there) {
      cells.push_back(at_first_point(subscript, step, there));
      return load(it.array, {cells.back()});
    });
    Block result;
    const auto is_first = [&](const Expr& cell) { return evaluate(cell) && cell == cells.front(); };
    if (std::ranges::all_of(cells, is_first)) {
      const Var value{it.array.name, it.array.type.element()};
      result = {make(Declare{value, fill}, allocation.location())};
      scope = map_cells(scope, it.array, facts, [&](auto&, auto&) { return Expr(value); });
    } else {
      result = {allocation};
      const Var cell = names_.fresh("cell", index_type);
      if (fill) {
        result.push_back(make(ForLoop{cell,
                                      constant(index_type, 0),
                                      simplify(cast(index_type, it.extents.front())),
                                      {make(Store{it.array, {cell}, fill})}}));
      }
    }
    return concat({result, scope});
  }

  // A point's place in its tile must be one digit of the subscript, with the same step everywhere.
  Expr at_first_point(const Expr& subscript, std::optional<int64_t>& step,
                      const IndexFacts& facts) {
    const Var& point = tiling_.points.front();
    const int64_t own = Polynomial(subscript).stride(point).value_or(0);
    failed_ |= own < 1 || own != step.value_or(own);
    if (failed_) return subscript;
    step = own;
    const Polynomial rest = Polynomial(subscript) - (Polynomial(point) - tiling_.first) * own;
    const auto size = tiling_.size.as_constant();
    const Polynomial finer = size ? rest - terms_divisible_by(rest, own * *size) : rest;
    failed_ |= !facts.prove(
        is_within(finer.to_expr(), constant(index_type, 0), constant(index_type, own)));
    return rest.to_expr();
  }

  const Tiling& tiling_;
  Names& names_;
  VarSet shared_;  // Arrays that point loops store to, and that are not yet seen to.
  bool failed_ = false;
};

// A perfect nest that stores one value in each of a box of cells.
struct Packing {
  std::vector<ForLoop> loops;  // By falling step in the array.
  std::vector<int64_t> steps;
  Polynomial origin;  // The subscript where each counter is at its start.
  Store store;
};

std::optional<Packing> packing_by(const Stmt& stmt, const Var& buffer, const IndexFacts& facts) {
  Packing packing;
  Block inner = {stmt};
  while (inner.size() == 1 && inner.front().as<ForLoop>()) {
    packing.loops.push_back(*inner.front().as<ForLoop>());
    inner = packing.loops.back().body;
  }
  if (!std::ranges::all_of(inner, [](const Stmt& it) { return it.as<Store>(); })) return {};
  std::erase_if(inner, [&](const Stmt& it) { return it.as<Store>()->array != buffer; });
  const auto* store = inner.size() == 1 ? inner.front().as<Store>() : nullptr;
  if (!store || buffer.type.is_pointer() || store->subscripts.size() != 1) return {};
  if (packing.loops.empty() || !contains_expr<Load>(store->value)) return {};
  packing.store = *store;
  packing.origin = Polynomial(store->subscripts.front());
  const auto step_of = [index = packing.origin](const ForLoop& loop) {
    return index.stride(loop.counter).value_or(0);
  };
  std::ranges::sort(packing.loops, std::greater(), step_of);
  for (const ForLoop& loop : packing.loops) {
    const int64_t step = step_of(loop);
    if (step < 1 || uses_any(loop.begin + loop.end, declared_vars({stmt}))) return {};
    if (!facts.is_fixed(loop.begin + loop.end)) return {};
    const auto fits = [&](int64_t room) {
      return facts.prove(is_at_least(constant(index_type, room), (loop.end - loop.begin) * step));
    };
    if (!packing.steps.empty() && !fits(packing.steps.back())) return {};
    packing.steps.push_back(step);
    packing.origin = packing.origin - (Polynomial(loop.counter) - Polynomial(loop.begin)) * step;
  }
  if (!facts.is_fixed(packing.origin.to_expr())) return {};
  return packing;
}

// Null unless the nest is sure to have stored to that cell.
Expr packed_value(const Packing& packing, const Expr& subscript, const IndexFacts& facts) {
  Polynomial rest = Polynomial(subscript) - packing.origin;
  Substitution counters;
  for (size_t at = 0; at < packing.loops.size(); ++at) {
    const ForLoop& loop = packing.loops[at];
    const Polynomial part = terms_divisible_by(rest, packing.steps[at]);
    const Expr value =
        (*exact_quotient(part, packing.steps[at]) + Polynomial(loop.begin)).to_expr();
    if (!facts.prove(is_within(value, loop.begin, loop.end))) return {};
    counters[loop.counter.name] = value;
    rest = rest - part;
  }
  return rest == 0 ? substitute(packing.store.value, counters) : Expr();
}

// Loads from what was packed, where that is known. A buffer that nothing then reads is dead.
Block unpacked(Block block, IndexFacts facts, const VarSet& changed) {
  for (size_t at = 0; at < block.size(); ++at) {
    const Stmt stmt = block[at];
    facts.learn_from(stmt);
    block[at] = map_bodies(
        stmt, [&](const Block& body) { return unpacked(body, facts.inside(stmt), changed); });
    const auto next = block.begin() + static_cast<ptrdiff_t>(at) + 1;
    for (const auto& entry : stored_arrays({stmt})) {
      const Var& buffer = entry.second;
      const auto packing = packing_by(stmt, buffer, facts);
      const Block later(next, block.end());
      if (!packing || uses_any(packing->store.value, changed)) continue;
      if (stored_arrays(later).contains(buffer.name)) continue;
      const auto read = [&](const Expr& subscript, const IndexFacts& there) {
        const Expr value = packed_value(*packing, subscript, there);
        return value ? value : load(buffer, {subscript});
      };
      std::ranges::copy(map_cells(later, buffer, facts, read), next);
    }
  }
  return block;
}

}  // namespace

std::optional<Block> with_own_cells(const Block& body, const Tiling& tiling, Names& names) {
  return CellSharer(tiling, names).run(body);
}

Block without_packing(const Block& code, const IndexFacts& facts) {
  return simplify(unpacked(code, facts, written_vars(code)));
}

}  // namespace heddle
