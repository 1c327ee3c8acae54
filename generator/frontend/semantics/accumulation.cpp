#include "generator/frontend/semantics/accumulation.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "generator/frontend/semantics/operations.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle::frontend {
namespace {

using namespace ir;

// What a value has to do with the accumulator.
struct Part {
  bool is_plain = true;  // Nothing.
  Expr cell;             // If set, it is what that cell holds, with plain values gathered in.

  bool operator==(const Part&) const = default;
};

const Part spoiled{false};

// A test that holds, or fails, only where a plain value is to take the cell's place.
struct Selection {
  Expr cell;
  Expr rival;
  bool wins_if = true;
};

class Follower {
 public:
  Follower(const Block& block, const Accumulator& accumulator)
      : it_(accumulator),
        temporaries_(declared_vars(block)),
        targets_{{it_.target.name, it_.target}} {
    visit_stmts(block, [&](const Stmt& stmt) {
      const auto it = as_definition(stmt);
      if (it && it->var.type.is_pointer() && uses_any(it->value, targets_))
        targets_.emplace(it->var.name, it->var);
    });
  }

  bool allows(const Block& block) {
    return std::ranges::all_of(block, [&](const Stmt& stmt) { return allows(stmt); });
  }

 private:
  using Parts = std::map<std::string, Part>;  // Of the temporaries that are not plain.

  bool is_logical() const { return it_.op == BinaryOp::And || it_.op == BinaryOp::Or; }
  bool is_extreme() const { return it_.op == BinaryOp::Min || it_.op == BinaryOp::Max; }
  bool is_plain(const Expr& value) const { return part_of(value).is_plain; }

  bool allows(const Stmt& stmt) {
    if (const auto* it = stmt.as<Declare>()) {
      if (it->value) hold(it->var, part_of(it->value));
      return true;
    }
    if (const auto* it = stmt.as<Assign>()) return allows_write(it->var, it->var, it->value);
    if (const auto* it = stmt.as<Store>()) {
      return (it_.may_be_read || is_plain(it->subscripts.front())) &&
             allows_write(it->array, load(it->array, it->subscripts), it->value);
    }
    if (const auto* it = stmt.as<IfThenElse>()) return allows_branch(*it);
    const auto* loop = stmt.as<While>();
    if (loop == nullptr) return stmt.as<Exit>() == nullptr || !selection_;
    for (Parts before;;) {
      before = parts_;
      if (!(it_.may_be_read || is_plain(loop->condition)) || !allows(loop->body) ||
          !allows(loop->next))
        return false;
      join(before);
      if (parts_ == before) return true;
    }
  }

  bool allows_write(const Var& var, const Expr& cell, const Expr& value) {
    const bool is_variable = cell.as<Var>() != nullptr;
    if (is_variable && var.type.is_pointer()) return is_plain(value);
    const Part part = selection_ ? outcome(value, *selection_, is_won_) : part_of(value);
    if (targets_.contains(var.name)) {
      const bool settles =
          is_logical() && constant_value(value) == (it_.op == BinaryOp::Or ? 1 : 0);
      return settles || (part.cell && part.cell == cell);
    }
    if (is_variable && temporaries_.contains(var.name)) {
      hold(var, part);
      return true;
    }
    const bool follows = it_.followers.contains(var.name);
    return it_.may_be_read ||
           (is_plain(value) && (selection_ ? is_won_ && follows : !follows || !is_extreme()));
  }

  bool allows_branch(const IfThenElse& branch) {
    const std::optional<Selection> outer = selection_;
    const bool was_won = is_won_;
    const std::optional<Selection> own = selection_in(branch.condition);
    if (!own && !it_.may_be_read && !is_plain(branch.condition)) return false;
    if (own) selection_ = own;
    Parts other = parts_;
    for (const bool holds : {true, false}) {
      if (own) is_won_ = own->wins_if == holds;
      if (!allows(holds ? branch.then_body : branch.else_body)) return false;
      if (holds) std::swap(other, parts_);
    }
    join(other);
    selection_ = outer;
    is_won_ = was_won;
    return true;
  }

  void hold(const Var& temporary, const Part& part) {
    parts_.erase(temporary.name);
    if (!part.is_plain) parts_.emplace(temporary.name, part);
  }

  // After one of two paths, of which the other ends with `other`.
  void join(const Parts& other) {
    for (auto& [name, part] : parts_) {
      if (!other.contains(name) || other.at(name) != part) part = spoiled;
    }
    for (const auto& entry : other) parts_.emplace(entry.first, spoiled);
  }

  Part part_of(const Expr& value) const {
    if (const auto* it = value.as<Var>()) {
      if (targets_.contains(it->name) && it->type.is_value()) return {false, value};
      return parts_.contains(it->name) ? parts_.at(it->name) : Part{};
    }
    if (const auto* it = value.as<Select>()) return part_of_choice(*it);
    const auto operands = mapped(operands_of(value), [&](const Expr& it) { return part_of(it); });
    const auto others = std::ranges::count(operands, false, &Part::is_plain);
    const auto* cell = value.as<Load>();
    if (others == 0)
      return cell && targets_.contains(cell->array.name) ? Part{false, value} : Part{};
    const auto other = std::ranges::find(operands, false, &Part::is_plain);
    return others == 1 && gathers(value, static_cast<size_t>(other - operands.begin())) ? *other
                                                                                        : spoiled;
  }

  // Whether `value` is its operand number `at`, with the others gathered in.
  bool gathers(const Expr& value, size_t at) const {
    if (const auto* it = value.as<Cast>())
      return is_extreme() || value.type().is_float() || value.type().is_half() ||
             !it->operand.type().is_float();
    if (const auto* it = value.as<Call>()) {
      return (it_.op == BinaryOp::Add && it->intrinsic == Intrinsic::Fma && at == 2) ||
             (it_.op == BinaryOp::Min && it->intrinsic == Intrinsic::Fmin) ||
             (it_.op == BinaryOp::Max && it->intrinsic == Intrinsic::Fmax);
    }
    const auto* it = value.as<Binary>();
    if (it == nullptr) return false;
    switch (it->op) {
      case BinaryOp::Sub: return it_.op == BinaryOp::Add && at == 0;
      case BinaryOp::Div: return it_.op == BinaryOp::Mul && at == 0 && value.type().is_float();
      case BinaryOp::BitAnd:
      case BinaryOp::And: return it_.op == it->op || is_like(BinaryOp::And, BinaryOp::BitAnd);
      case BinaryOp::BitOr:
      case BinaryOp::Or: return it_.op == it->op || is_like(BinaryOp::Or, BinaryOp::BitOr);
      case BinaryOp::NotEqual:
        return (is_logical() || is_truth()) && constant_value(it->right) == 0;
      default: return it_.op == it->op;
    }
  }

  bool is_truth() const { return it_.target.type.scalar == Scalar::Bool; }

  bool is_like(BinaryOp logical, BinaryOp on_bits) const {
    return it_.op == logical || (it_.op == on_bits && is_truth());
  }

  Part part_of_choice(const Select& choice) const {
    const std::optional<Selection> selection = selection_in(choice.condition);
    if (!selection && !is_plain(choice.condition)) return spoiled;
    const auto arm = [&](const Expr& value, bool holds) {
      return selection ? outcome(value, *selection, selection->wins_if == holds) : part_of(value);
    };
    const Part first = arm(choice.if_true, true);
    return first == arm(choice.if_false, false) ? first : spoiled;
  }

  // Of a value that is chosen by the selection. A rival that is worked out twice may not look
  // alike.
  Part outcome(const Expr& value, const Selection& selection, bool is_won) const {
    const Part part = part_of(value);
    if (!part.is_plain) return part;
    const Expr winner = without_casts(value);
    bool is_other = selection.rival && winner != selection.rival && used_vars(winner).empty();
    for (const Expr& operand : operands_of(winner))
      visit_exprs(operand,
                  [&](const Expr& it) { is_other |= selection.rival && it == selection.rival; });
    return is_won && !is_other ? Part{false, selection.cell} : spoiled;
  }

  std::optional<Selection> selection_in(const Expr& test) const {
    if (!is_logical() && !is_extreme()) return std::nullopt;
    if (const auto* it = test.as<Unary>()) {
      std::optional<Selection> selection = selection_in(it->operand);
      if (selection) selection->wins_if = !selection->wins_if;
      return selection;
    }
    const auto* it = test.as<Binary>();
    if (it != nullptr && it->op == BinaryOp::And && is_plain(it->left) != is_plain(it->right)) {
      const std::optional<Selection> selection =
          selection_in(is_plain(it->left) ? it->right : it->left);
      return selection && selection->wins_if ? selection : std::nullopt;
    }
    if (is_logical()) {
      const Expr cell = part_of(test).cell;
      return cell ? std::optional(Selection{cell, {}, it_.op == BinaryOp::And}) : std::nullopt;
    }
    if (it == nullptr || !is_ordering(it->op)) return std::nullopt;
    const Part left = part_of(it->left);
    const Part right = part_of(it->right);
    if (left.is_plain == right.is_plain || (!left.cell && !right.cell)) return std::nullopt;
    const bool is_less = it->op == BinaryOp::Less || it->op == BinaryOp::LessEqual;
    return Selection{left.is_plain ? right.cell : left.cell,
                     without_casts(left.is_plain ? it->left : it->right),
                     (is_less == left.is_plain) == (it_.op == BinaryOp::Min)};
  }

  const Accumulator& it_;
  VarSet temporaries_;
  VarSet targets_;  // With the pointers into it.
  Parts parts_;
  std::optional<Selection> selection_;  // That the statement is under,
  bool is_won_ = false;                 // and on which side.
};

}  // namespace

bool only_accumulates(const Block& block, const Accumulator& accumulator) {
  return Follower(block, accumulator).allows(block);
}

bool is_idempotent(BinaryOp op) {
  return op != BinaryOp::Add && op != BinaryOp::Mul && op != BinaryOp::BitXor;
}

Expr without_casts(Expr value) {
  while (value.as<Cast>() && !value.type().is_half()) value = Expr(value.as<Cast>()->operand);
  return value;
}

Block with_flag_gathered(const Block& block, const Var& flag, BinaryOp op) {
  if (!is_idempotent(op) || op == BinaryOp::And || op == BinaryOp::Or || flag.type.is_float())
    return block;
  Expr raised;
  bool is_flag = true;
  const Block gathered = rewrite_stmts(block, [&](const Stmt& stmt) -> Block {
    const auto* it = stmt.as<Assign>();
    if (it == nullptr || it->var != flag) return {stmt};
    if (!raised) raised = it->value;
    is_flag &= constant_value(raised) && it->value == raised;
    return {make(Assign{flag, convert(flag.type, arithmetic(op, flag, raised))}, stmt.location())};
  });
  return is_flag ? gathered : block;
}

}  // namespace heddle::frontend
