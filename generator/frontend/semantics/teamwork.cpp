#include "generator/frontend/semantics/teamwork.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "generator/frontend/semantics/accumulation.h"
#include "ir/intrinsics.h"
#include "ir/names.h"
#include "ir/rewrite.h"

namespace heddle::frontend {
namespace {

using namespace ir;

const Var* marker_of(const Stmt& stmt, const Shares& shares) {
  const auto* branch = stmt.as<IfThenElse>();
  const Var* marker = branch != nullptr ? branch->condition.as<Var>() : nullptr;
  return marker != nullptr && shares.contains(marker->name) ? marker : nullptr;
}

VarSet common(VarSet some, const VarSet& others) {
  std::erase_if(some, [&](const auto& it) { return !others.contains(it.first); });
  return some;
}

void remove(VarSet& from, const VarSet& gone) {
  for (const auto& entry : gone) from.erase(entry.first);
}

struct Write {
  Var var;
  Expr cell, value;
};

std::optional<Write> as_write(const Stmt& stmt) {
  if (const auto* it = stmt.as<Assign>()) return Write{it->var, it->var, it->value};
  const auto* it = stmt.as<Store>();
  if (it == nullptr) return std::nullopt;
  return Write{it->array, load(it->array, it->subscripts), it->value};
}

class TeamJudge {
 public:
  TeamJudge(const Block& code, const Shares& shares) : shares_(shares), own_(declared_vars(code)) {
    uneven_ = left_by_shares(code);
    const Block rest = without_merges(code);
    const Block repeated = rewrite_stmts(rest, [&](const Stmt& it) {
      return marker_of(it, shares) != nullptr ? Block{} : Block{it};
    });
    find_unset(repeated);
    for (const Accumulator& total : totals_) check_total(total, rest, repeated);
    for (const Accumulator& total : totals_) uneven_.erase(total.target.name);
    VarSet known;
    follow(rest, known);
  }

  std::optional<std::string> fault;

 private:
  void blame(const Var& var, std::string_view what) {
    if (!fault) fault = fmt::format("'{}' {}", stem_of(var.name), what);
  }

  bool is_own(const Write& write) const {
    return own_.contains(write.var.name) &&
           (write.cell.as<Var>() != nullptr || !write.var.type.is_pointer());
  }

  // The threads' own variables that the shares in `block` write.
  VarSet left_by_shares(const Block& block) const {
    VarSet left;
    visit_stmts(block, [&](const Stmt& stmt) {
      if (marker_of(stmt, shares_) == nullptr) return;
      VarSet written;
      visit_stmts({stmt}, [&](const Stmt& it) {
        const std::optional<Write> write = as_write(it);
        if (write && is_own(*write)) written.emplace(write->var.name, write->var);
      });
      remove(written, declared_vars({stmt}));
      left.merge(written);
    });
    return left;
  }

  // Takes out the statements that add a thread's total to the team's.
  Block without_merges(const Block& block) {
    Block rest;
    for (const Stmt& stmt : block) {
      const std::optional<Write> write = as_write(stmt);
      if (marker_of(stmt, shares_) != nullptr || (write && is_own(*write))) {
        rest.push_back(stmt);
      } else if (!(write && merges_once(*write)) && !merges_freely(stmt)) {
        if (write) blame(write->var, "is written by every thread of the team");
        rest.push_back(map_bodies(stmt, [&](const Block& it) { return without_merges(it); }));
      }
    }
    return rest;
  }

  // `total += mine * scale`, where nothing else may be added.
  bool merges_once(const Write& write) {
    const Expr value = without_casts(write.value);
    const auto* sum = value.as<Binary>();
    if (sum == nullptr) return false;
    const bool is_left = without_casts(sum->left) == write.cell;
    const BinaryOp op = sum->op == BinaryOp::Sub && is_left ? BinaryOp::Add : sum->op;
    if (is_idempotent(op) || (!is_left && without_casts(sum->right) != write.cell) ||
        uses_any(write.cell, uneven_) || (value.type().is_float() && !write.cell.type().is_float()))
      return false;
    Expr mine = without_casts(is_left ? sum->right : sum->left);
    if (uses(mine, write.var)) return false;
    for (const Binary* scaled = nullptr; op == BinaryOp::Add && (scaled = mine.as<Binary>());) {
      const bool is_first = !uses_any(scaled->right, uneven_);
      const bool is_even = scaled->op == BinaryOp::Mul ||
                           (scaled->op == BinaryOp::Div && is_first && mine.type().is_float());
      if (!is_even || (!is_first && uses_any(scaled->left, uneven_))) return false;
      mine = without_casts(is_first ? scaled->left : scaled->right);
    }
    const Var* var = mine.as<Load>() != nullptr ? &mine.as<Load>()->array : mine.as<Var>();
    if (var == nullptr || !uneven_.contains(var->name) || var->type.is_pointer() ||
        common(used_vars(mine), uneven_).size() > 1 ||
        (var->type.element().is_float() && !value.type().is_float()))
      return false;
    totals_.push_back({*var, op});
    return true;
  }

  // `if (mine > top) { top = mine; at = mine_at; }`, which it does no harm to repeat.
  bool merges_freely(const Stmt& stmt) {
    const auto* branch = stmt.as<IfThenElse>();
    const Block writes = branch != nullptr ? branch->then_body : Block{stmt};
    const auto is_shared_write = [&](const Stmt& it) {
      return as_write(it) && !is_own(*as_write(it));
    };
    if ((branch != nullptr && !branch->else_body.empty()) ||
        !std::ranges::all_of(writes, is_shared_write))
      return false;
    const VarSet used = common(used_vars({stmt}), uneven_);
    VarSet rivals = branch != nullptr ? common(used_vars(branch->condition), uneven_) : used;
    if (rivals.size() > 1) return false;
    for (const BinaryOp op : {BinaryOp::Min, BinaryOp::Max, BinaryOp::And, BinaryOp::Or,
                              BinaryOp::BitAnd, BinaryOp::BitOr}) {
      for (const auto& [name, target] : written_vars(writes)) {
        const auto builds_on_others = [&, gathered = target](const Stmt& it) {
          return as_write(it)->var != gathered &&
                 uses_any(as_write(it)->value, written_vars(writes));
        };
        if (!only_accumulates({stmt}, {target, op, written_vars(writes)}) ||
            std::ranges::any_of(writes, builds_on_others) || !takes_as_they_are(stmt, op) ||
            (rivals.empty() && (!used.empty() || writes.size() > 1)))
          continue;
        for (const auto& rival : rivals) totals_.push_back({rival.second, op, used});
        return true;
      }
    }
    return false;
  }

  // Whether the statement only compares the threads' values, and combines them with `op`.
  bool takes_as_they_are(const Stmt& stmt, BinaryOp op) const {
    bool holds = true;
    visit_exprs({stmt}, [&](const Expr& it) {
      const auto* two = it.as<Binary>();
      const bool is_extreme = op == BinaryOp::Min || op == BinaryOp::Max;
      const bool keeps =
          (it.as<Cast>() && !it.type().is_half()) || (it.as<Select>() && is_extreme) ||
          as_call(it, Intrinsic::Fmin) || as_call(it, Intrinsic::Fmax) ||
          (two && (two->op == op ||
                   (is_extreme ? is_comparison(two->op) : two->op == BinaryOp::NotEqual)));
      for (const Expr& operand : operands_of(it)) holds &= keeps || !uses_any(operand, uneven_);
    });
    // Only a selection may decide whether it runs.
    const auto* branch = stmt.as<IfThenElse>();
    if (branch == nullptr || !uses_any(branch->condition, uneven_)) return holds;
    return holds && (uses_any(branch->condition, written_vars({stmt})) || op == BinaryOp::Or);
  }

  // Together the threads' totals must always make the one thread's.
  void check_total(const Accumulator& total, const Block& code, const Block& repeated) {
    bool holds = count_stmts(code, [&](const Stmt& it) {
                   return marker_of(it, shares_) && !only_accumulates({it}, total);
                 }) == 0;
    const int64_t identity = total.op == BinaryOp::Mul ? 1 : 0;
    const auto is_start = [&](const Expr& value) {
      const Expr number = without_casts(value);
      return is_idempotent(total.op) || number == constant(number.type(), identity);
    };
    visit_stmts(repeated, [&](const Stmt& it) {
      const auto* declare = it.as<Declare>();
      const std::optional<Write> write = as_write(it);
      if (declare && declare->var == total.target && declare->value)
        holds &= is_start(declare->value);
      if (write && write->var == total.target) holds &= is_start(write->value);
      for (const Expr& operand : operands_of(it)) holds &= !uses(operand, total.target);
    });
    if (!holds) blame(total.target, "has a value that depends on the thread's share of the work");
  }

  void find_unset(const Block& repeated) {
    unset_ = own_;
    remove(unset_, written_vars(repeated));
    for (const Declare& it : stmts_in<Declare>(repeated)) {
      if (it.value) unset_.erase(it.var.name);
    }
    kept_ = declared_vars(repeated);
  }

  // `known` are the variables that hold here what they would for a single thread.
  void follow(const Block& block, VarSet& known) {
    for (const Stmt& stmt : block) {
      if (const Var* marker = marker_of(stmt, shares_)) {
        remove(known, left_by_shares({stmt}));
        VarSet inside = known;
        is_dealt_in_turn_ = shares_.at(marker->name);
        follow(stmt.as<IfThenElse>()->then_body, inside);
        continue;
      }
      if (stmt.as<While>() != nullptr) remove(known, left_by_shares({stmt}));
      for (const Expr& operand : operands_of(stmt)) check_reads(operand, known);
      const std::optional<Write> write = as_write(stmt);
      if (stmt.as<Store>() != nullptr && !is_own(*write)) check_reads(write->cell, known);
      if (const auto* it = stmt.as<Declare>()) known.emplace(it->var.name, it->var);
      if (write && (stmt.as<Assign>() != nullptr || unset_.contains(write->var.name)))
        known.emplace(write->var.name, write->var);
      follow_bodies(stmt, known);
    }
  }

  // A variable with no first value is read only where the program knows that it has been set. Only
  // if iterations are dealt in turn can it know that of another iteration's write.
  void follow_bodies(const Stmt& stmt, VarSet& known) {
    std::vector<VarSet> ends;
    for (const Block* body : bodies_of(stmt)) follow(*body, ends.emplace_back(known));
    const bool is_branch = stmt.as<IfThenElse>() != nullptr;
    if (is_branch) known = common(ends.front(), ends.back());
    if (is_branch && is_dealt_in_turn_) return;
    VarSet set_here = common(unset_, written_vars({stmt}));
    if (!ends.empty()) remove(set_here, left_by_shares({stmt}));
    for (const VarSet& end : ends) known.merge(common(set_here, end));
  }

  void check_reads(const Expr& value, const VarSet& known) {
    for (const Address& it : exprs_in<Address>(value)) {
      if (!it.array.type.is_pointer() && kept_.contains(it.array.name) &&
          !unset_.contains(it.array.name))
        blame(it.array, "is each thread's own, and may be changed through a pointer");
    }
    for (const auto& [name, var] : common(used_vars(value), uneven_)) {
      if (!known.contains(name))
        blame(var, "has a value that depends on the thread's share of the work");
    }
  }

  const Shares& shares_;
  VarSet own_;
  VarSet kept_;    // Own, and declared outside the shares.
  VarSet uneven_;  // Own, and written by a share that they outlive.
  VarSet unset_;   // Own, and given no value outside the shares.
  std::vector<Accumulator> totals_;
  bool is_dealt_in_turn_ = false;
};

}  // namespace

std::optional<std::string> dependence_on_team(const Block& code, const Shares& shares) {
  return TeamJudge(code, shares).fault;
}

Block without_shares(const Block& code, const Shares& shares) {
  return rewrite_stmts(code, [&](const Stmt& it) {
    return marker_of(it, shares) != nullptr ? it.as<IfThenElse>()->then_body : Block{it};
  });
}

}  // namespace heddle::frontend
