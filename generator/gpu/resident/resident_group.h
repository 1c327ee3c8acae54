// The threads of a resident kernel are one block, or a cooperative grid. This shares one
// nest of a step among them.
#pragma once

#include <cstdint>
#include <vector>

#include "generator/analysis/nest.h"
#include "generator/target/target.h"
#include "ir/names.h"

namespace heddle {

enum class Residents : uint8_t { Block, Grid };

class ResidentGroup {
 public:
  ResidentGroup(Residents residents, const Target& target, ir::Names& names);

  // Says where a thread stands, at the top of the kernel.
  const ir::Block& prologue() const { return prologue_; }
  // Scratch arrays with a cell for each block, which reductions have asked for.
  const std::vector<ir::Var>& partials() const { return partials_; }

  ir::Expr is_first_thread() const;
  ir::Stmt barrier() const;

  // The nest is one that step_nest.h accepts. It reduces only into variables, of which every thread
  // has an equal copy before and after. The group must wait before it runs this code again.
  // `in_place` is its kernel's.
  ir::Block share(const Nest& nest, const std::vector<ir::Expr>& in_place);

 private:
  ir::Block share_unchecked(Nest nest);
  ir::Block in_pieces(const Nest& nest);
  ir::Block in_batch(const Nest& nest, const ir::Var& first_row, const ir::Expr& place);
  ir::Block in_strips(const Nest& nest);

  Residents residents_;
  ir::Expr warp_lanes_;
  ir::Names& names_;
  ir::Block prologue_;
  ir::Var thread_, threads_, lane_, warp_, warps_;
  std::vector<ir::Var> partials_;
};

}  // namespace heddle
