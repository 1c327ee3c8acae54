#include "generator/parallelize/reductions/mark_scans.h"

#include <algorithm>

#include "generator/analysis/cells.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/scans.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/reductions/updates.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Brings the operands of the update at `at` back from temporaries. `t = s; s = t + x` and
// `t = s + x; s = t` both hold `s = s + x`.
void gather_update(Block& block, size_t at, const VarSet& assigned) {
  Assign update = *block[at].as<Assign>();
  const SourceLocation location = block[at].location();
  bool is_read_between = false;
  for (size_t before = at; before-- > 0;) {
    const Block stmt = {block[before]};
    if (assigned_vars(stmt).contains(update.var.name)) break;
    const auto* temporary = stmt.front().as<Declare>();
    const bool is_steady = temporary && temporary->value && !assigned.contains(temporary->var.name);
    if (is_steady && temporary->value == update.var) {
      update.value = substitute(update.value, {{temporary->var.name, update.var}});
    } else if (is_steady && update.value == temporary->var && !is_read_between) {
      update.value = temporary->value;
      block.erase(block.begin() + static_cast<ptrdiff_t>(at));
      block.insert(block.begin() + static_cast<ptrdiff_t>(before) + 1,
                   make(Declare{temporary->var, update.var}));
      at = before;
      continue;
    }
    is_read_between |= used_vars(stmt).contains(update.var.name);
  }
  block[at] = make(update, location);
}

class UpdateRewriter {
 public:
  UpdateRewriter(const ForLoop& loop, bool strict_fp) : loop_(loop), strict_fp_(strict_fp) {}

  // Leaves an Assign wherever a carried variable changes in some other way.
  Block rewrite(Block block) {
    for (size_t at = 0; at < block.size(); ++at) {
      if (block[at].as<Assign>() && !own_.contains(block[at].as<Assign>()->var.name))
        gather_update(block, at, assigned_);
    }
    Block result;
    for (const Stmt& stmt : block) {
      const auto update = as_running_update(stmt);
      append(result,
             update && agrees(*update)
                 ? in_steps(*update, stmt)
                 : Block{map_bodies(stmt, [&](const Block& body) { return rewrite(body); })});
    }
    return result;
  }

 private:
  std::optional<Reduce> as_running_update(const Stmt& stmt) const {
    const VarSet changed = assigned_vars({stmt});
    if (changed.size() != 1 || intersect(changed, own_)) return {};
    const Var var = changed.begin()->second;
    if (!var.type.is_value()) return {};
    const Var cell{var.name, pointer_to(var.type.scalar)};
    const auto update = as_update(through_cell({stmt}, var, cell).front(), loop_.counter);
    if (!update || update->cells.size() != 1 || !uses(update->cells.front(), cell)) return {};
    const Expr& value = update->values.front();
    if (update->op == ReduceOp::Last || restarts_at_nan(update->op) || uses(value, cell)) return {};
    // The roundings of a fixed step, as in t += dt, all lean one way, so regrouping would show.
    const bool is_fixed_step = !uses(value, loop_.counter) && !uses_any(value, own_);
    if (regroups_floats(*update) && (strict_fp_ || is_fixed_step)) return {};
    return Reduce{update->op, {var}, {value}};
  }

  bool agrees(const Reduce& update) {
    const auto first = std::ranges::find(seen_, update.cells, &Reduce::cells);
    if (first == seen_.end()) {
      seen_.push_back(update);
      return true;
    }
    return first->op == update.op && first->values.front().type() == update.values.front().type();
  }

  const ForLoop& loop_;
  bool strict_fp_;
  const VarSet own_ = declared_vars(loop_.body);
  const VarSet assigned_ = assigned_vars(loop_.body);
  std::vector<Reduce> seen_;
};

// The guard of a nest around the loop cannot tell whether it would do so in place.
bool compacts(const Block& framed_scan) {
  return !counted_stores(*as_sweep(*std::ranges::find_if(framed_scan, as_sweep))).empty();
}

}  // namespace

bool has_form_of_scan(const ForLoop& loop) {
  return !exits_early(loop.body) &&
         !contains_stmt<ForLoop, While, Allocate, Reduce, Evaluate, Dot>(loop.body);
}

bool may_be_scan(const Stmt& stmt) {
  const auto* loop = stmt.as<ForLoop>();
  return loop && !as_sweep(stmt) && !is_too_short_to_share(stmt) && has_form_of_scan(*loop);
}

std::optional<Block> as_scan(const FramedLoop& framed, bool strict_fp) {
  ForLoop scan = framed.loop;
  scan.body = simplify(UpdateRewriter(framed.loop, strict_fp).rewrite(scan.body));
  scan.binding = Binding::Team;
  if (!carried_vars(scan).empty() || !is_scan(scan) || !is_sound_scan(scan)) return {};
  return concat({framed.before, {make(scan, framed.location)}, framed.after});
}

Block mark_scans(const Block& body, bool strict_fp, Names& names) {
  Block result;
  for (const Stmt& stmt : body) {
    if (may_be_scan(stmt)) {
      Names trial = names;
      const auto scan = as_scan(carry_cells(stmt, trial), strict_fp);
      const bool is_taken = scan && !compacts(*scan);
      if (is_taken) names = trial;
      append(result, is_taken ? *scan : Block{stmt});
      continue;
    }
    result.push_back(as_sweep(stmt) ? stmt : map_bodies(stmt, [&](const Block& inner) {
      return mark_scans(inner, strict_fp, names);
    }));
  }
  return result;
}

}  // namespace heddle
