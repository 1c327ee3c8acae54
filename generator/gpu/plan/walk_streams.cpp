#include "generator/gpu/plan/walk_streams.h"

#include <algorithm>

#include "generator/analysis/axis_facts.h"
#include "generator/parallelize/nests/carry_cells.h"
#include "generator/target/thresholds/shared_tiles.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;
using thresholds::furthest_look_back;

bool is_dense(Motion motion) { return motion == Motion::Contiguous || motion == Motion::Reversed; }

class StreamFinder {
 public:
  StreamFinder(const Nest& nest, const ForLoop& loop, std::vector<Expr>& tests)
      : row_(nest.loops.back().counter), step_(loop.counter), tests_(tests) {
    // The rest of the body is there to say which variables are a thread's own.
    const Block region = nest.to_block();
    Domain place(region);
    for (const ForLoop& outer : nest.loops) place = place.inside(outer);
    accesses_ = accesses_in({make(loop)}, place);
  }

  std::vector<WalkStream> run() && {
    VarSet arrays;
    for (const Access& access : accesses_) arrays.emplace(access.array.name, access.array);
    for (const auto& [name, array] : arrays) {
      const std::vector<Access> own = accesses_to(array, accesses_);
      if (std::ranges::any_of(own, &Access::is_write)) {
        add_written(own);
      } else {
        for (const Access& access : own) add_read(access);
      }
    }
    return std::move(streams_);
  }

 private:
  bool is_regular(const Access& access) const {
    const auto slope = access.index.slope(step_);
    return !access.is_conditional && access.domain.is_static(access.subscript) && slope &&
           !(*slope == 0) && access.domain.is_parameter(slope->to_expr());
  }

  WalkStream stream_of(const Access& access) const {
    return {{access.array, access.subscript},
            is_dense(motion_along(access, step_)) || !is_dense(motion_along(access, row_))};
  }

  void add_read(const Access& access) {
    const bool is_known = std::ranges::any_of(streams_, [&](const WalkStream& it) {
      return it.cells.array == access.array && Polynomial(it.cells.subscript) == access.index;
    });
    if (is_known || !is_regular(access)) return;
    streams_.push_back(stream_of(access));
    streams_.back().cells.is_loaded = true;
  }

  // An array with any other access than those of a step's own cell and its neighbours' stays put.
  void add_written(const std::vector<Access>& accesses) {
    const auto store = std::ranges::find_if(
        accesses, [&](const Access& it) { return it.is_write && is_regular(it); });
    if (store == accesses.end()) return;
    const Polynomial slope = *store->index.slope(step_);
    auto [stream, follows_steps] = stream_of(*store);
    stream.is_stored = true;
    int furthest = 0;
    std::vector<Access> ahead;
    for (auto it = accesses.begin(); it != accesses.end(); ++it) {
      int back = -furthest_look_back;
      while (back <= furthest_look_back && !(it->index == store->index - slope * back)) ++back;
      if (back > furthest_look_back || (it->is_write && back != 0)) return;
      if (back < 0 && it->is_conditional) return;
      if (back < 0) ahead.push_back(*it);
      stream.is_loaded |= back == 0 && !it->is_write && it < store;
      furthest = std::max(furthest, back);
      if (!it->is_conditional) stream.looks_back = std::max(stream.looks_back, back);
    }
    // The cells before the first step's are loaded ahead of the walk, so the C must read them too.
    if (furthest > stream.looks_back) return;
    streams_.push_back({stream, follows_steps});
    for (const Access& access : ahead) add_read(access);
    const Expr moves =
        simplify(binary(BinaryOp::NotEqual, slope.to_expr(), constant(index_type, 0)));
    if (!evaluate(moves) && std::ranges::count(tests_, moves) == 0) tests_.push_back(moves);
  }

  Var row_, step_;
  std::vector<Expr>& tests_;
  std::vector<Access> accesses_;
  std::vector<WalkStream> streams_;
};

// Loads alone that coalesce already are kept in flight by unrolling.
bool gains(const ForLoop& loop, const std::vector<WalkStream>& streams) {
  const auto looks_back = [](const WalkStream& it) { return it.cells.looks_back > 0; };
  const auto is_slow = [](const WalkStream& it) { return it.cells.is_stored || it.follows_steps; };
  const bool is_recurrence = intersect(assigned_vars(loop.body), free_vars(loop.body)) ||
                             std::ranges::any_of(streams, looks_back);
  return is_recurrence && std::ranges::any_of(streams, is_slow) &&
         loop.binding != Binding::Unrolled;
}

}  // namespace

std::optional<Walks> find_walks(const Nest& nest, Names& names) {
  if (nest.loops.empty() || !nest.is_rectangular() || exits_early(nest.body)) return {};
  if (contains_stmt<While, Reduce, Evaluate, Dot>(nest.body)) return {};
  const Domain launcher(nest.to_block());
  Walks walks{{nest.loops}};
  bool has_gain = false;
  for (const Stmt& stmt : nest.body) {
    const auto* written = stmt.as<ForLoop>();
    if (contains_stmt<ForLoop>(written ? written->body : Block{stmt})) return {};
    if (!written) {
      walks.nest.body.push_back(stmt);
      continue;
    }
    if (written->step || exits_early(written->body) ||
        !launcher.is_parameter(written->begin + written->end))
      return {};
    const FramedLoop framed = with_special_first_peeled(stmt);
    append(walks.nest.body, framed.before);
    // An axis is known by its counter, which loops in turn may share.
    const Var& counter = framed.loop.counter;
    const bool is_taken = std::ranges::count(walks.loops, counter, &ForLoop::counter) > 0;
    append(walks.nest.body, rename({make(framed.loop, framed.location)}, counter,
                                   is_taken ? names.fresh(counter.name, counter.type) : counter));
    const ForLoop& loop = walks.loops.emplace_back(*walks.nest.body.back().as<ForLoop>());
    const std::vector<WalkStream> streams = StreamFinder(nest, loop, walks.tests).run();
    has_gain |= gains(loop, streams);
    for (const WalkStream& it : streams) {
      walks.streams.emplace_back(it).cells.at =
          static_cast<int>(nest.loops.size() + walks.loops.size()) - 1;
    }
  }
  return has_gain ? std::optional(walks) : std::nullopt;
}

}  // namespace heddle
