#include "generator/gpu/tile/operand_copies.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "generator/analysis/bounds.h"
#include "generator/gpu/tile/builders.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

namespace {

// The helpers that copy what an AsyncCopy cannot.
constexpr const char* word_copy = "heddle::copy_word_async";
constexpr const char* vector_copy = "heddle::copy_vector_async";
constexpr const char* guarded_copy = "heddle::copy_async_or_fill";

// A mask may have none.
Load main_load(const DotOperand& operand) {
  // A pointer to the first cell is made even where the sum is empty, and the C makes none.
  if (const auto* it = operand.cell.as<Load>())
    return {it->array, {without_traps(it->subscripts.front())}};
  Load found{operand.value, {constant(index_type, 0)}};
  visit_exprs(operand.cell, [&](const Expr& it) {
    if (it.as<Load>()) found.subscripts = it.as<Load>()->subscripts;
  });
  return found;
}

// `exists ? cell : fill`, as in zero padding.
struct GuardedLoad {
  Expr exists;
  Load cell;
  Expr fill;
};

// The address and the fill are worked out whatever the guard says, so that must be harmless.
bool is_harmless(const Expr& expr) {
  bool is_plain = without_traps(expr) == expr;
  visit_exprs(expr, [&](const Expr& it) {
    const bool may_overflow = it.as<Binary>() && it.type() == int_type;
    is_plain &= !it.as<Load>() && !may_overflow &&
                !(it.as<Cast>() && it.as<Cast>()->operand.type().is_float());
  });
  return is_plain;
}

std::optional<GuardedLoad> as_guarded_load(const Expr& value) {
  const auto* it = value.as<Select>();
  if (!it) return {};
  const bool loads_if_true = it->if_true.as<Load>() != nullptr;
  const auto* cell = (loads_if_true ? it->if_true : it->if_false).as<Load>();
  const Expr& fill = loads_if_true ? it->if_false : it->if_true;
  if (!cell || !cell->array.type.is_pointer()) return {};
  if (!is_harmless(fill) || !is_harmless(cell->subscripts.front())) return {};
  return GuardedLoad{loads_if_true ? it->condition : unary(UnaryOp::Not, it->condition), *cell,
                     fill};
}

}  // namespace

OperandCopies::OperandCopies(const DotOperand& operand, const BlockRange& range,
                             const TileWalk& walk, KernelSite& site)
    : value(operand.cell),
      cell(main_load(operand)),
      range(range),
      walk(walk),
      site(site),
      tile(site.names.derived(cell.array, "tile",
                              array_of(tile_cell(operand, walk.multiplier).scalar, 2))),
      rows(Polynomial(cell.subscripts.front()), range.loop.counter),
      sum(Polynomial(cell.subscripts.front()), walk.dot.counter) {}

bool OperandCopies::is_walked() const {
  return value.as<Load>() && !contains_expr<Load>(cell.subscripts.front()) &&
         !sum.terms.uses(rows.counter);
}

bool OperandCopies::is_async_singly() const {
  return !is_packed() && async.take(cell_bytes()) && (value.as<Load>() || as_guarded_load(value));
}

int OperandCopies::widest(int run) const {
  if (is_packed()) return 1;
  int width = std::min(run, site.context.target.vector_bytes / cell_bytes());
  while (width > 1 &&
         (!async.take(width * cell_bytes()) || depth() * extent() % (threads() * width) != 0)) {
    width /= 2;
  }
  return width;
}

std::string OperandCopies::why_not_wide(const Course& along, int width) const {
  if (!async.exist()) return "the target has no asynchronous copy";
  if (!is_walked()) return "each is worked out anew";
  if (!sum.stride || !rows.stride) return "its cells lie unevenly";
  if (is_packed()) {
    const int bytes = walk.multiplier.steps * cell.array.type.element_bytes();
    return *sum.stride == 1 && bytes == cell_bytes()
               ? ""
               : "the cells of a word are not one word in global memory";
  }
  if (*along.stride != 1) return "cells that are neighbours in global memory are not in the tile";
  if (width > 1) return "";
  return async.take(2 * cell_bytes()) ? "the tile is small" : "the target has no wider copy";
}

Expr OperandCopies::is_aligned(const Course& across, int width) const {
  const Expr corner = substitute(cell.subscripts.front(), {{rows.counter.name, range.first},
                                                           {sum.counter.name, walk.dot.begin}});
  return call(bool_type, "heddle::is_aligned",
              {address(cell.array, {corner}), across.over(int_constant(1))},
              {int_constant(width * walk.multiplier.steps)});
}

void OperandCopies::remark(const std::string& why_not_wide, int width) const {
  const char* way = is_async_singly() ? "" : ", through registers";
  site.remark(
      fmt::format("'{}' is copied {}", stem_of(cell.array.name),
                  why_not_wide.empty()
                      ? fmt::format("{} bytes at a time where it is aligned", width * cell_bytes())
                      : fmt::format("cell by cell{}: {}", way, why_not_wide)));
}

Expr OperandCopies::step_at(const Expr& update) const {
  return walk.dot.begin + update * walk.multiplier.steps;
}

Stmt OperandCopies::copy(const std::vector<Expr>& place, const Var& from, const Expr& offset,
                         int width, bool may_be_async) const {
  const Expr to = address(tile, place);
  const Expr source = address(from, {simplify(offset)});
  if (width > 0) {
    return make(Evaluate{is_packed()
                             ? call(void_type, word_copy, {to, source})
                             : call(void_type, vector_copy, {to, source}, {int_constant(width)})});
  }
  if (is_packed()) {
    return make(Store{tile, place,
                      call(unsigned_type, "heddle::pack", {source, sum.over(int_constant(1))},
                           {int_constant(walk.multiplier.steps)})});
  }
  if (may_be_async && is_async_singly()) return make(AsyncCopy{to, source});
  return make(Store{tile, place, load(from, {simplify(offset)})});
}

Block OperandCopies::copy_anew(const std::vector<Expr>& place, const Expr& update, const Expr& row,
                               int width, bool may_be_async) const {
  Block code = {declare(rows.counter, range.iteration_at(row)),
                declare(sum.counter, step_at(update))};
  if (value.as<Load>()) {
    code.push_back(copy(place, cell.array, cell.subscripts.front(), width, may_be_async));
  } else if (may_be_async && is_async_singly()) {
    const GuardedLoad it = *as_guarded_load(value);
    code.push_back(make(Evaluate{call(
        void_type, guarded_copy,
        {address(tile, place), it.exists, address(it.cell.array, it.cell.subscripts), it.fill})}));
  } else {
    code.push_back(make(Store{tile, place, value}));
  }
  return code;
}

bool starts_a_copy(const Stmt& stmt) {
  const Call* helper = stmt.as<Evaluate>() ? stmt.as<Evaluate>()->call.as<Call>() : nullptr;
  if (!helper) return stmt.as<AsyncCopy>() != nullptr;
  return helper->callee == word_copy || helper->callee == vector_copy ||
         helper->callee == guarded_copy;
}

}  // namespace heddle
