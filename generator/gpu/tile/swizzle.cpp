#include "generator/gpu/tile/swizzle.h"

#include <algorithm>

#include "generator/gpu/tile/builders.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

Swizzle::Swizzle(const DotAxis& axis, int depth, int cell_bytes, const Target& target)
    : run_(axis.run),
      lanes_(axis.lanes),
      depth_(depth),
      chunk_cells_(std::min(depth, target.vector_bytes / cell_bytes)),
      orders_(std::min(axis.lanes, line_cells() / chunk_cells_)) {}

std::vector<Expr> Swizzle::place_of(const Expr& update, const Expr& row) const {
  const Expr line = simplify(row / run_);
  return {line, moved(line, row % run_ * depth_ + update)};
}

Block Swizzle::load_own(const Var& registers, const Var& tile, const Expr& update,
                        const Expr& first_row, const Var& slot, Names& names) const {
  const Var cell = names.fresh("cell", int_type);
  const Var chunk = names.fresh("chunk", int_type);
  const Expr line = first_row / run_;
  const Expr own =
      load(tile, {simplify(line + slot / run_ * lanes_), cell - Expr(chunk) + moved(line, chunk)});
  return {declare(cell, slot % run_ * depth_ + update),
          declare(chunk, cell / chunk_cells_ % orders_ * chunk_cells_),
          make(Store{registers, {slot}, own})};
}

Expr Swizzle::moved(const Expr& line, const Expr& place) const {
  return simplify(binary(BinaryOp::BitXor, place, line % orders_ * chunk_cells_));
}

Expr Swizzle::row_of(const Expr& line, const Expr& unswizzled) const {
  return line * run_ + unswizzled / depth_;
}

Expr Swizzle::update_of(const Expr& unswizzled) const { return unswizzled % depth_; }

}  // namespace heddle
