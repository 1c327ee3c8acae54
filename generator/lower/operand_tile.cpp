#include "generator/lower/operand_tile.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "generator/analysis/bounds.h"
#include "generator/lower/builders.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

constexpr int sector_bytes = 32;

// The terms of a subscript that one counter moves.
struct Course {
  Var counter;
  Polynomial terms;
  std::optional<Polynomial> stride;  // Where all steps are alike.

  Course(const Polynomial& index, Var moved) : counter(std::move(moved)) {
    for (const Polynomial::Term& term : index.terms()) {
      if (Polynomial(term).uses(counter)) terms = terms + Polynomial(term);
    }
    stride = terms.slope(counter);
  }

  // Each factor that the counter moves is written once, times all that multiplies it.
  Expr at(const Expr& value) const {
    Expr sum = constant(index_type, 0);
    for (Polynomial rest = terms; rest != 0;) {
      const std::vector<Expr>& factors = rest.terms().front().factors;
      const Expr moved =
          *std::ranges::find_if(factors, [&](const Expr& it) { return uses(it, counter); });
      const auto times = rest.coefficient_of(moved);
      sum = sum + (times ? moved * times->to_expr() : rest.to_expr());
      rest = times ? rest - *times * Polynomial(moved) : 0;
    }
    return simplify(substitute(sum, {{counter.name, value}}));
  }
  Expr over(const Expr& steps) const { return (*stride * Polynomial(steps)).to_expr(); }
  bool is_contiguous() const { return stride && (*stride == 1 || *stride == -1); }
};

// The load that a value is or, if it is worked out, its last. A mask may have none.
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

// Threads as a grid over the tile, which they cover in several passes.
struct CopyLayout {
  int along_sum, along_rows;
  int width = 1;  // Rows in one copy.
};

class OperandCopier {
 public:
  OperandCopier(const DotOperand& operand, const BlockRange& range, const TileWalk& walk,
                KernelSite& site)
      : value_(operand.cell),
        cell_(main_load(operand)),
        range_(range),
        walk_(walk),
        site_(site),
        tile_(site.names.derived(cell_.array, "tile",
                                 array_of(tile_cell(operand, walk.multiplier).scalar, 2))) {}

  OperandTile run() {
    OperandTile result{tile_, make(Allocate{tile_, {walk_.depth, range_.extent}, Memory::Shared})};
    result.last_copy = last_copies();
    if (!is_walked()) {
      result.copy = copies_one_by_one();
      site_.remark(fmt::format("'{}' is copied cell by cell: each is worked out anew",
                               stem_of(cell_.array.name)));
      return result;
    }
    const std::string why_not = why_not_wide();
    const CopyLayout layout = why_not.empty() && !is_packed() ? wide_layout() : single_layout();
    const Var is_wide = site_.names.derived(cell_.array, "is_wide", bool_type);
    if (why_not.empty()) result.setup = {declare(is_wide, allows_wide_copies(layout))};
    result.setup.push_back(declare(from_, address(cell_.array, {start(layout, is_wide)})));
    result.copy = copies(single_layout(), false, result.setup);
    if (why_not.empty())
      result.copy = {make(IfThenElse{is_wide, copies(layout, true, result.setup), result.copy})};
    if (sum_.stride) {
      const Expr next = address(from_, {sum_.over(walk_.depth * walk_.multiplier.steps)});
      result.copy.push_back(make(Assign{from_, next}));
    }
    site_.remark(fmt::format("'{}' is copied {}", stem_of(cell_.array.name),
                             why_not.empty()
                                 ? fmt::format("{} bytes at a time where it is aligned",
                                               layout.width * tile_.type.element_bytes())
                                 : "cell by cell: " + why_not));
    return result;
  }

 private:
  bool is_packed() const { return walk_.multiplier.steps > 1; }
  // Whether the operand is a cell whose place is a row's share plus a step's.
  bool is_walked() const {
    return value_.as<Load>() && !contains_expr<Load>(cell_.subscripts.front()) &&
           !sum_.terms.uses(rows_.counter);
  }
  bool follows_sum() const { return sum_.is_contiguous(); }
  int depth() const { return static_cast<int>(*constant_value(walk_.depth)); }
  int extent() const { return static_cast<int>(*constant_value(range_.extent)); }
  int threads() const { return site_.kernel.threads; }
  int row_passes(const CopyLayout& it) const { return extent() / it.along_rows / it.width; }

  // Whole sectors, and no more, along the sum: the lanes of a warp then fall on different banks.
  CopyLayout single_layout() const {
    const int along_sum =
        std::gcd(depth(), follows_sum() ? sector_bytes / tile_.type.element_bytes()
                                        : threads() / site_.context.target.warp_lanes);
    return {along_sum, threads() / along_sum};
  }

  CopyLayout wide_layout() const {
    int width = site_.context.target.vector_bytes / tile_.type.element_bytes();
    while (width > 1 && depth() * extent() % (threads() * width) != 0) width /= 2;
    return {threads() * width / extent(), extent() / width, width};
  }

  std::string why_not_wide() const {
    const int least_bytes = (site_.context.target.async_copies.exist() ? 4 : 0);
    if (least_bytes == 0) return "the target has no asynchronous copy";
    if (!sum_.stride || !rows_.stride) return "its cells lie unevenly";
    if (is_packed()) {
      const int bytes = walk_.multiplier.steps * cell_.array.type.element_bytes();
      return *sum_.stride == 1 && bytes == tile_.type.element_bytes()
                 ? ""
                 : "the cells of a word are not one word in global memory";
    }
    if (*rows_.stride != 1) return "cells that are neighbours in global memory are not in the tile";
    const int width = wide_layout().width;
    return width > 1 && width * tile_.type.element_bytes() >= least_bytes ? ""
                                                                          : "the tile is small";
  }

  Expr allows_wide_copies(const CopyLayout& layout) const {
    const Expr corner = address(cell_.array, {subscript(range_.first, walk_.dot.begin)});
    const Expr stride = (is_packed() ? rows_ : sum_).over(int_constant(1));
    const int cells = is_packed() ? walk_.multiplier.steps : layout.width;
    Expr is_aligned =
        call(bool_type, "heddle::is_aligned", {corner, stride}, {int_constant(cells)});
    if (is_packed() || range_.moves_back()) return is_aligned;
    return all_of(
        {binary(BinaryOp::LessEqual, range_.first + range_.extent, range_.loop.end), is_aligned});
  }

  Expr subscript(const Expr& row, const Expr& step) const {
    return substitute(cell_.subscripts.front(),
                      {{rows_.counter.name, row}, {sum_.counter.name, step}});
  }

  Expr step_at(const Expr& update) const {
    return walk_.dot.begin + update * walk_.multiplier.steps;
  }

  Expr own_update(const CopyLayout& it) const {
    return follows_sum() ? walk_.thread % it.along_sum : walk_.thread / it.along_rows;
  }

  Expr own_row(const CopyLayout& it) const {
    return follows_sum() ? walk_.thread / it.along_sum : walk_.thread % it.along_rows * it.width;
  }

  bool has_even_rows(const CopyLayout& layout) const {
    return row_passes(layout) == 1 || (rows_.stride && range_.moves_back());
  }

  // The thread's first cell, less whatever does not move evenly, if it copies as `wide` says.
  Expr start(const CopyLayout& wide, const Var& is_wide) const {
    const auto either = [&](const auto& part) {
      const Expr a = simplify(part(wide));
      const Expr b = simplify(part(single_layout()));
      return a == b ? a : select(is_wide, a, b);
    };
    const auto row = [&](const CopyLayout& it) { return own_row(it); };
    const auto row_offset = [&](const CopyLayout& it) {
      return has_even_rows(it) ? rows_.at(range_.iteration_at(row(it))) : constant(index_type, 0);
    };
    Expr offset = (Polynomial(cell_.subscripts.front()) - rows_.terms - sum_.terms).to_expr();
    offset = offset + (has_even_rows(single_layout()) ? rows_.at(range_.iteration_at(either(row)))
                                                      : either(row_offset));
    if (!sum_.stride) return offset;
    return offset + sum_.at(step_at(either([&](const CopyLayout& it) { return own_update(it); })));
  }

  Stmt copy(const std::vector<Expr>& place, const Var& from, const Expr& offset, int wide) const {
    const Expr to = address(tile_, place);
    const Expr source = address(from, {simplify(offset)});
    if (wide > 0) {
      return make(Evaluate{is_packed() ? call(void_type, "heddle::copy_word_async", {to, source})
                                       : call(void_type, "heddle::copy_vector_async", {to, source},
                                              {int_constant(wide)})});
    }
    if (is_packed()) {
      return make(Store{tile_, place,
                        call(unsigned_type, "heddle::pack", {source, sum_.over(int_constant(1))},
                             {int_constant(walk_.multiplier.steps)})});
    }
    const int least_bytes = (site_.context.target.async_copies.exist() ? 4 : 0);
    if (least_bytes > 0 && tile_.type.element_bytes() >= least_bytes)
      return make(AsyncCopy{to, source});
    return make(Store{tile_, place, load(from, {simplify(offset)})});
  }

  // Which of its steps, and which of its rows, a thread copies in a pass. Passes follow global
  // memory as the threads do.
  std::pair<Expr, Expr> split_pass(const CopyLayout& layout, const Var& pass) const {
    const int downs = depth() / layout.along_sum;
    const int fast = follows_sum() ? downs : row_passes(layout);
    const bool has_slow = fast < downs * row_passes(layout);
    const Expr quick = has_slow ? simplify(pass % fast) : pass;
    const Expr slow = has_slow ? simplify(pass / fast) : int_constant(0);
    return follows_sum() ? std::pair(quick, slow) : std::pair(slow, quick);
  }

  Block copies(const CopyLayout& layout, bool is_wide, Block& setup) const {
    const Var pass = site_.names.fresh("at", int_type);
    const int row_gap = layout.along_rows * layout.width;
    const int downs = depth() / layout.along_sum;
    const int acrosses = row_passes(layout);
    const auto [down, across] = split_pass(layout, pass);

    Expr offset = constant(index_type, 0);
    if (!has_even_rows(layout)) {
      const Var offsets = site_.names.derived(cell_.array, "offsets", array_of(Scalar::I64, 1));
      const Expr row = range_.iteration_at(own_row(layout) + pass * row_gap);
      append(setup, {make(Allocate{offsets, {int_constant(acrosses)}}),
                     unrolled(pass, int_constant(acrosses),
                              {declare(rows_.counter, row),
                               make(Store{offsets, {pass}, rows_.at(rows_.counter)})})});
      offset = load(offsets, {across});
    } else if (acrosses > 1) {
      offset = rows_.over(across * row_gap);
    }
    Block code;
    offset = offset + step_offset(layout, down, code);
    const std::vector<Expr> place = {own_update(layout) + down * layout.along_sum,
                                     own_row(layout) + across * row_gap};
    code.push_back(unrolled(pass, int_constant(downs * acrosses),
                            {copy(place, from_, offset, is_wide ? layout.width : 0)}));
    return code;
  }

  // How far the thread's nth step of a tile lies from its pointer. `code` gets what that needs.
  Expr step_offset(const CopyLayout& layout, const Expr& down, Block& code) const {
    if (sum_.stride) return sum_.over(down * (layout.along_sum * walk_.multiplier.steps));
    const auto step = [&](const Expr& number) {
      return step_at(walk_.tile * walk_.depth + own_update(layout) + number * layout.along_sum);
    };
    const int lanes = site_.context.target.warp_lanes;
    if (layout.along_rows % lanes != 0) return sum_.at(step(down));
    const Var counter = site_.names.derived(cell_.array, "step", index_type);
    const Var offset = site_.names.derived(cell_.array, "offset", index_type);
    append(code,
           {comment("The lanes of a warp copy the same steps, and each finds where one lies."),
            declare(counter, step(walk_.thread % (depth() / layout.along_sum))),
            declare(offset, sum_.at(counter))});
    return call(index_type, "heddle::shuffle", {offset, down, int_constant(lanes)});
  }

  Block copy_anew(const Var& tile, const Expr& update, const Expr& row) const {
    return {declare(rows_.counter, range_.iteration_at(row)),
            declare(sum_.counter, step_at(tile * walk_.depth + update)),
            value_.as<Load>() ? copy({update, row}, cell_.array, cell_.subscripts.front(), 0)
                              : make(Store{tile_, {update, row}, value_})};
  }

  Block copies_one_by_one() const {
    const CopyLayout layout = single_layout();
    const Var pass = site_.names.fresh("at", int_type);
    const auto [down, across] = split_pass(layout, pass);
    return {unrolled(pass, int_constant(depth() * extent() / threads()),
                     copy_anew(walk_.tile, own_update(layout) + down * layout.along_sum,
                               own_row(layout) + across * layout.along_rows))};
  }

  Block last_copies() const {
    const Var cell = site_.names.fresh("cell", int_type);
    return {make(ForLoop{cell, walk_.thread, walk_.left_over * range_.extent,
                         copy_anew(walk_.tiles, cell / range_.extent, cell % range_.extent),
                         Binding::Serial, int_constant(threads())})};
  }

  const Expr value_;
  const Load cell_;
  const BlockRange& range_;
  const TileWalk& walk_;
  KernelSite& site_;
  const Var tile_;
  const Var from_ =
      site_.names.derived(cell_.array, "from", pointer_to(cell_.array.type.scalar, true));
  const Course rows_{Polynomial(cell_.subscripts.front()), range_.loop.counter};
  const Course sum_{Polynomial(cell_.subscripts.front()), walk_.dot.counter};
};

}  // namespace

Expr BlockRange::iteration_at(const Expr& offset) const {
  return moves_back() ? first + offset : minimum(first + offset, loop.end - 1);
}

OperandTile make_operand_tile(const DotOperand& operand, const BlockRange& range,
                              const TileWalk& walk, KernelSite& site) {
  return OperandCopier(operand, range, walk, site).run();
}

}  // namespace heddle
