#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "generator/analysis/shape.h"
#include "generator/support/diagnostics.h"
#include "ir/stmt.h"

namespace heddle {

// When two accesses run: in one iteration of the outermost `shared_loops`, and in any of the rest.
struct Meeting {
  size_t shared_loops = 0;
  bool is_carried = false;  // The next loop holds both too, and the second is in a later iteration.
};

// In different iterations of the loop of `counter`, which is around the access.
Meeting carried_by(const ir::Var& counter, const Access& access);

// Tells whether accesses to one array, given by their places in the list, may touch the same cell.
class CellComparer {
 public:
  explicit CellComparer(std::vector<Access> accesses) : accesses_(std::move(accesses)) {}

  bool may_meet(size_t first, size_t second, Meeting meeting);

  // What the answers so far take for granted about sizes.
  const std::vector<ir::Expr>& assumptions() const { return assumptions_; }

 private:
  // Unrolled code has many accesses that differ only by a constant. Two pairs of those, at one
  // distance, have one answer.
  struct Offset {
    size_t leader = 0;  // The first such access.
    int64_t cells = 0;
  };
  using Question = std::tuple<size_t, size_t, int64_t, size_t, bool>;

  Offset offset_of(size_t access);
  bool may_meet_when_flat(size_t first, size_t second, Meeting meeting);

  std::vector<Access> accesses_;
  std::vector<Offset> offsets_;
  std::vector<size_t> leaders_;
  std::map<Question, bool> flat_answers_;
  bool is_shape_sought_ = false;
  std::optional<Shape> shape_;
  std::vector<ir::Expr> assumptions_;
};

// Whether a loop's iterations may run in any order, if arrays with different names do not overlap.
struct LoopVerdict {
  std::vector<Note> obstacles;        // Why not. Empty for a parallel loop.
  std::vector<ir::Expr> assumptions;  // About sizes; the launcher must test them.

  // No variable and no fixed cell stands in the way, only subscripts that might meet.
  bool is_only_suspected = false;

  bool is_parallel() const { return obstacles.empty(); }
};

// Judges the ForLoop `loop`, which stands somewhere in `region`, for any one iteration of the loops
// around it. No other loop of the region may have its counter.
LoopVerdict judge_loop(const ir::Block& region, const ir::Stmt& loop);

// A loop's counter as the user named it, though the loop may now count its trips instead.
std::string counter_name(const ir::Var& counter);

}  // namespace heddle
