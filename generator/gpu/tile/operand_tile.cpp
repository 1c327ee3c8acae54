#include "generator/gpu/tile/operand_tile.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/operand_copies.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

constexpr int sector_bytes = 32;

// Only some lanes of a warp may have a cell of the last tile, so its copies cannot land in a row.
Block last_copies(const OperandCopies& it, const OperandTile& tile) {
  const Var cell = it.site.names.fresh("cell", int_type);
  Expr update = cell / it.range.extent;
  Expr row = cell % it.range.extent;
  Block body;
  if (tile.swizzle) {
    body = {declare(it.site.names.fresh("step", int_type), update),
            declare(it.site.names.fresh("across", int_type), row)};
    update = body.front().as<Declare>()->var;
    row = body.back().as<Declare>()->var;
  }
  const auto place = tile.swizzle ? tile.swizzle->place_of(update, row) : std::vector{update, row};
  append(body, it.copy_anew(place, it.walk.tiles * it.walk.depth + update, row, 0,
                            !it.async.land_in_a_row));
  return {make(ForLoop{cell, it.walk.thread, it.walk.left_over * it.range.extent, body,
                       Binding::Serial, int_constant(it.threads())})};
}

// Threads as a grid over the tile, which they cover in several passes.
struct CopyLayout {
  int along_sum, along_rows;
  int width = 1;  // Rows in one copy.
};

// Fills tile[update][row]. Threads that follow the rows fill its places in order.
class StepsOutermost {
 public:
  explicit StepsOutermost(const OperandCopies& operand) : it_(operand) {}

  OperandTile run() const {
    OperandTile result{it_.tile,
                       make(Allocate{it_.tile, {walk_.depth, range_.extent}, Memory::Shared})};
    result.last_copy = last_copies(it_, result);
    const int width = it_.widest(it_.extent());
    const std::string why_not = it_.why_not_wide(rows_, width);
    it_.remark(why_not, width);
    if (!it_.is_walked()) {
      result.copy = copies_one_by_one();
      return result;
    }
    const CopyLayout layout = why_not.empty() && width > 1 ? wide_layout(width) : single_layout();
    const Var is_wide = names_.derived(it_.cell.array, "is_wide", bool_type);
    if (why_not.empty()) result.setup = {declare(is_wide, allows_wide_copies(width))};
    result.setup.push_back(declare(from_, address(it_.cell.array, {start(layout, is_wide)})));
    result.copy = copies(single_layout(), false, result.setup);
    if (why_not.empty())
      result.copy = {make(IfThenElse{is_wide, copies(layout, true, result.setup), result.copy})};
    if (sum_.stride) {
      const Expr next = address(from_, {sum_.over(walk_.depth * walk_.multiplier.steps)});
      result.copy.push_back(make(Assign{from_, next}));
    }
    return result;
  }

 private:
  int lanes() const { return it_.site.context.target.warp_lanes; }
  int row_passes(const CopyLayout& it) const { return it_.extent() / it.along_rows / it.width; }

  // Whole sectors, and no more, along the sum: the lanes of a warp then fall on different banks.
  CopyLayout single_layout() const {
    const int wanted =
        it_.follows_sum() ? sector_bytes / it_.cell_bytes() : it_.threads() / lanes();
    const int along_sum = std::max(std::gcd(it_.depth(), wanted), it_.threads() / it_.extent());
    return {along_sum, it_.threads() / along_sum};
  }

  CopyLayout wide_layout(int width) const {
    const int along_rows = std::min(it_.threads(), it_.extent() / width);
    return {it_.threads() / along_rows, along_rows, width};
  }

  Expr allows_wide_copies(int width) const {
    Expr is_aligned = it_.is_aligned(it_.is_packed() ? rows_ : sum_, width);
    if (it_.is_packed() || range_.moves_back()) return is_aligned;
    return all_of(
        {binary(BinaryOp::LessEqual, range_.first + range_.extent, range_.loop.end), is_aligned});
  }

  Expr own_update(const CopyLayout& it) const {
    return it_.follows_sum() ? walk_.thread % it.along_sum : walk_.thread / it.along_rows;
  }

  Expr own_row(const CopyLayout& it) const {
    return it_.follows_sum() ? walk_.thread / it.along_sum
                             : walk_.thread % it.along_rows * it.width;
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
    Expr offset = (Polynomial(it_.cell.subscripts.front()) - rows_.terms - sum_.terms).to_expr();
    offset = offset + (has_even_rows(single_layout()) ? rows_.at(range_.iteration_at(either(row)))
                                                      : either(row_offset));
    if (!sum_.stride) return offset;
    return offset +
           sum_.at(it_.step_at(either([&](const CopyLayout& it) { return own_update(it); })));
  }

  // Which of its steps, and which of its rows, a thread copies in a pass. Passes follow global
  // memory as the threads do.
  std::pair<Expr, Expr> split_pass(const CopyLayout& layout, const Var& pass) const {
    const int downs = it_.depth() / layout.along_sum;
    const int fast = it_.follows_sum() ? downs : row_passes(layout);
    const bool has_slow = fast < downs * row_passes(layout);
    const Expr quick = has_slow ? simplify(pass % fast) : pass;
    const Expr slow = has_slow ? simplify(pass / fast) : int_constant(0);
    return it_.follows_sum() ? std::pair(quick, slow) : std::pair(slow, quick);
  }

  Block copies(const CopyLayout& layout, bool is_wide, Block& setup) const {
    const Var pass = names_.fresh("at", int_type);
    const int row_gap = layout.along_rows * layout.width;
    const int downs = it_.depth() / layout.along_sum;
    const int acrosses = row_passes(layout);
    const auto [down, across] = split_pass(layout, pass);

    Expr offset = constant(index_type, 0);
    if (!has_even_rows(layout)) {
      const Var offsets = names_.derived(it_.cell.array, "offsets", array_of(Scalar::I64, 1));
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
                            {it_.copy(place, from_, offset, is_wide ? layout.width : 0)}));
    return code;
  }

  // How far the thread's nth step of a tile lies from its pointer. `code` gets what that needs.
  Expr step_offset(const CopyLayout& layout, const Expr& down, Block& code) const {
    if (sum_.stride) return sum_.over(down * (layout.along_sum * walk_.multiplier.steps));
    const auto step = [&](const Expr& number) {
      return it_.step_at(walk_.tile * walk_.depth + own_update(layout) + number * layout.along_sum);
    };
    if (layout.along_rows % lanes() != 0) return sum_.at(step(down));
    const Var counter = names_.derived(it_.cell.array, "step", index_type);
    const Var offset = names_.derived(it_.cell.array, "offset", index_type);
    append(code,
           {comment("The lanes of a warp copy the same steps, and each finds where one lies."),
            declare(counter, step(walk_.thread % (it_.depth() / layout.along_sum))),
            declare(offset, sum_.at(counter))});
    return call(index_type, "heddle::shuffle", {offset, down, int_constant(lanes())});
  }

  Block copies_one_by_one() const {
    const CopyLayout layout = single_layout();
    const Var pass = names_.fresh("at", int_type);
    const auto [down, across] = split_pass(layout, pass);
    const Expr update = own_update(layout) + down * layout.along_sum;
    const Expr row = own_row(layout) + across * layout.along_rows;
    return {unrolled(pass, int_constant(it_.depth() * it_.extent() / it_.threads()),
                     it_.copy_anew({update, row}, walk_.tile * walk_.depth + update, row))};
  }

  const OperandCopies& it_;
  const BlockRange& range_ = it_.range;
  const TileWalk& walk_ = it_.walk;
  const Course& rows_ = it_.rows;
  const Course& sum_ = it_.sum;
  Names& names_ = it_.site.names;
  const Var from_ =
      names_.derived(it_.cell.array, "from", pointer_to(it_.cell.array.type.scalar, true));
};

// The threads fill the tile's places in order, each from the cell that the swizzle puts there.
Block swizzled_copies(const OperandCopies& it, const Swizzle& swizzle, int width) {
  Names& names = it.site.names;
  const Var pass = names.fresh("at", int_type);
  const Var line = names.fresh("line", int_type);
  const Var place = names.fresh("place", int_type);
  const Var source = names.fresh("source", int_type);
  const int cells = std::max(width, 1);
  const Expr number = (pass * it.threads() + Expr(it.walk.thread)) * cells;
  Block body = {declare(line, number / swizzle.line_cells()),
                declare(place, number % swizzle.line_cells()),
                declare(source, swizzle.moved(line, place))};
  append(body, it.copy_anew({line, place}, it.walk.tile * it.walk.depth + swizzle.update_of(source),
                            swizzle.row_of(line, source), width));
  return {unrolled(pass, int_constant(it.depth() * it.extent() / it.threads() / cells), body)};
}

// Nothing if no copy of it could be asynchronous, since plain stores can turn a tile.
std::optional<OperandTile> swizzled_tile(const OperandCopies& it, const DotAxis& axis) {
  const Swizzle swizzle(axis, it.depth(), it.cell_bytes(), it.site.context.target);
  const int width = it.widest(swizzle.chunk_cells());
  const std::string why_not = it.why_not_wide(it.sum, width);
  if (!why_not.empty() && !it.is_async_singly()) return {};
  it.remark(why_not, width);
  const Expr lines = it.range.extent / axis.run;
  OperandTile result{it.tile,
                     make(Allocate{it.tile, {lines, it.walk.depth * axis.run}, Memory::Shared})};
  result.swizzle = swizzle;
  result.last_copy = last_copies(it, result);
  result.copy = swizzled_copies(it, swizzle, 0);
  if (!why_not.empty()) return result;
  const Var is_wide = it.site.names.derived(it.cell.array, "is_wide", bool_type);
  result.setup = {declare(is_wide, it.is_aligned(it.rows, width))};
  result.copy = {make(IfThenElse{is_wide, swizzled_copies(it, swizzle, width), result.copy})};
  return result;
}

}  // namespace

Expr BlockRange::iteration_at(const Expr& offset) const {
  return moves_back() ? first + offset : minimum(first + offset, loop.end - 1);
}

OperandTile make_operand_tile(const DotOperand& operand, const DotAxis& axis,
                              const BlockRange& range, const TileWalk& walk, KernelSite& site) {
  const OperandCopies copies(operand, range, walk, site);
  if (copies.async.land_in_a_row && copies.follows_sum()) {
    if (auto tile = swizzled_tile(copies, axis)) return *std::move(tile);
  }
  return StepsOutermost(copies).run();
}

}  // namespace heddle
