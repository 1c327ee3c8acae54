#include "generator/gpu/reduce/team_code.h"

#include <algorithm>
#include <optional>

#include "generator/analysis/accesses.h"
#include "generator/analysis/data_flow.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/gpu/reduce/team_reduction.h"
#include "generator/gpu/reduce/walk_scan.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

struct Touch {
  Var array;
  bool is_write = false;
  bool is_first_threads = false;
};

using Touches = std::vector<Touch>;

Touches touches_of(const Block& block, bool is_first_threads) {
  Touches touches;
  for (const Access& access : accesses_in(block))
    touches.emplace_back(access.array, access.is_write, is_first_threads);
  return touches;
}

Expr is_first_thread() {
  return binary(BinaryOp::Equal, team_thread(), constant(unsigned_type, 0));
}

// The sweep with those directly inside it, if the threads need combine only once for them all.
std::optional<Nest> as_one_sweep(const Stmt& stmt) {
  if (!as_sweep(stmt)) return {};
  Nest nest{{*as_sweep(stmt)}};
  const bool keeps_order = has_contest({stmt});
  while (!keeps_order && sweep_directly_in(nest.loops.back()))
    nest.loops.push_back(*sweep_directly_in(nest.loops.back()));
  return holds_sweep(nest.loops.back().body) ? std::nullopt : std::optional(nest);
}

class TeamWriter {
 public:
  TeamWriter(const Spreading& spreading, KernelSite& site) : spreading_(spreading), site_(site) {}

  Block write_body(const Block& body) {
    writes_ = touches_of(body, false);
    std::erase_if(writes_, [](const Touch& it) { return !it.is_write; });
    const auto tail = std::ranges::find_if(body.rbegin(), body.rend(), [](const Stmt& it) {
                        return holds_sweep({it}) || is_seldom(it);
                      }).base();
    Block code = write({body.begin(), tail});
    if (tail != body.end()) on_first_thread(in_sequence({tail, body.end()}), code);
    return code;
  }

 private:
  void prepare_for(const Touches& touches, Block& code) {
    const bool must_wait = std::ranges::any_of(touches, [&](const Touch& next) {
      return std::ranges::any_of(unsettled_, [&](const Touch& it) {
        return (it.is_write || next.is_write) && !(it.is_first_threads && next.is_first_threads) &&
               may_be_one(it.array, next.array, site_.kernel.in_place);
      });
    });
    if (must_wait) {
      code.push_back(make(Evaluate{call(void_type, "heddle::sync_team", {})}));
      unsettled_.clear();
    }
    unsettled_.insert(unsettled_.end(), touches.begin(), touches.end());
  }

  void on_first_thread(const Block& block, Block& code) {
    prepare_for(touches_of(block, true), code);
    const auto* last = code.empty() ? nullptr : code.back().as<IfThenElse>();
    Block body;
    if (last && last->condition == is_first_thread()) {
      body = last->then_body;
      code.pop_back();
    }
    append(body, block);
    code.push_back(make(IfThenElse{is_first_thread(), body}));
  }

  void write_sweep(const Stmt& stmt, Nest nest, const Spreading& spreading, Block& code) {
    prepare_for(touches_of({stmt}, false), code);
    ForLoop innermost = nest.loops.back();
    nest.loops.pop_back();
    const Expr rank = spreading.rank ? spreading.rank : innermost.counter;
    std::vector<TeamReduction> reductions;
    for (const Reduce& reduce : reductions_out_of({stmt}))
      reductions.emplace_back(reduce, rank.type(), site_.names);
    for (const TeamReduction& reduction : reductions) {
      append(code, reduction.start());
      innermost.body = reduction.update_in(innermost.body, rank, spreading.is_in_order);
    }
    innermost.body = in_sequence(innermost.body);
    nest.body = spreading.spread(innermost);
    append(code, in_sequence(nest.to_block()));
    for (const TeamReduction& reduction : reductions) append(code, reduction.combine(site_.names));
    if (!reductions.empty()) unsettled_.clear();
  }

  // A loop or branch that all threads enter. One trip's touches may precede any of the next's.
  void write_around(Stmt stmt, Block& code) {
    prepare_for(touches_of({without_bodies(stmt)}, false), code);
    const Touches before = unsettled_;
    Touches after = touches_of({stmt}, false);
    after.insert(after.end(), before.begin(), before.end());
    stmt = map_bodies(stmt, [&](const Block& body) {
      unsettled_ = stmt.as<IfThenElse>() ? before : after;
      return write(body);
    });
    append(code, in_sequence({stmt}));
    unsettled_ = after;
  }

  Block one_by_one(ForLoop loop) const {
    loop.begin = loop.begin + team_thread();
    loop.step = cast(loop.counter.type, team_size());
    // A lone team has registers to spare, and all of a long array to read.
    if (site_.nest.loops.empty()) loop.binding = Binding::Serial;
    return {make(loop)};
  }

  // The team waits inside such a branch, so that the usual path need not.
  void write_seldom(const Stmt& stmt, Block& code) {
    prepare_for(touches_of({without_bodies(stmt)}, false), code);
    const Touches before = unsettled_;
    code.push_back(map_bodies(stmt, [&](const Block& body) {
      if (body.empty()) return body;
      unsettled_ = before;
      Block inner = write(body);
      prepare_for(writes_, inner);
      return inner;
    }));
    unsettled_ = before;
  }

  Block write(const Block& block) {
    Block code;
    for (const Stmt& stmt : block) {
      const Block alone = {stmt};
      const bool is_self_contained =
          !intersect(changed_locals(alone), free_vars(alone)) && !exits_early(alone);
      if (as_sweep(stmt) && is_scan(*as_sweep(stmt))) {
        prepare_for(touches_of(alone, false), code);
        append(code, walk_scan(*as_sweep(stmt), site_));
      } else if (const auto sweep = as_one_sweep(stmt)) {
        write_sweep(stmt, *sweep, spreading_, code);
      } else if (const ForLoop* seldom = as_seldom_sweep(stmt)) {
        write_sweep(stmt, {{*seldom}},
                    {.spread = [&](const ForLoop& it) { return one_by_one(it); }}, code);
      } else if (stmt.as<IfThenElse>() && is_seldom(stmt)) {
        write_seldom(stmt, code);
      } else if (holds_sweep(alone) || is_seldom(stmt) ||
                 (writes_memory(alone) && !is_self_contained)) {
        write_around(stmt, code);
      } else if (writes_memory(alone)) {
        on_first_thread(in_sequence(alone), code);
      } else {
        prepare_for(touches_of(alone, false), code);
        append(code, in_sequence(alone));
      }
    }
    return code;
  }

  const Spreading& spreading_;
  KernelSite& site_;
  Touches writes_;     // All of the body's.
  Touches unsettled_;  // Since the team last waited.
};

}  // namespace

Expr team_thread() { return grid_query(GridValue::ThreadIndex, 0); }
Expr team_size() { return grid_query(GridValue::BlockSize, 0); }

Block team_code(const Block& body, const Spreading& spreading, KernelSite& site) {
  return TeamWriter(spreading, site).write_body(body);
}

}  // namespace heddle
