#include "generator/analysis/reduce_ops.h"

#include <algorithm>
#include <limits>

#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

namespace {

Expr extreme_of(const Type& type, bool is_greatest) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (type.is_float()) return float_constant(type, is_greatest ? infinity : -infinity);
  const uint64_t sign_bit = uint64_t{1} << (type.element_bytes() * 8 - 1);
  const uint64_t least = type.is_signed() ? sign_bit : 0;
  return constant(type, static_cast<int64_t>(is_greatest ? ~least : least));
}

}  // namespace

bool is_selection(ReduceOp op) { return op >= ReduceOp::FirstGreatest; }

bool restarts_at_nan(ReduceOp op) { return op >= ReduceOp::UnlessLess; }

ReduceOp without_restart(ReduceOp op) {
  switch (op) {
    case ReduceOp::UnlessLess: return ReduceOp::LastLeast;
    case ReduceOp::UnlessLessEqual: return ReduceOp::FirstLeast;
    case ReduceOp::UnlessGreater: return ReduceOp::LastGreatest;
    case ReduceOp::UnlessGreaterEqual: return ReduceOp::FirstGreatest;
    default: return op;
  }
}

bool seeks_greatest(ReduceOp op) {
  return op == ReduceOp::FirstGreatest || op == ReduceOp::LastGreatest;
}

bool last_wins_ties(ReduceOp op) {
  return op != ReduceOp::FirstGreatest && op != ReduceOp::FirstLeast;
}

bool ties_matter(const Reduce& reduce) {
  if (!is_selection(reduce.op)) return false;
  if (reduce.op >= ReduceOp::Last || reduce.cells.size() > 1) return true;
  return reduce.values.front().type().is_float() && !reduce.order.as<IntConst>();
}

bool is_scaled_sum(const Reduce& reduce) {
  return reduce.op == ReduceOp::Add && reduce.cells.size() == 2;
}

Expr lowest_shift(const Type& type) {
  return float_constant(type, type.scalar == Scalar::F32 ? std::numeric_limits<float>::lowest()
                                                         : std::numeric_limits<double>::lowest());
}

bool regroups_floats(const Reduce& reduce) {
  const bool rounds = reduce.op <= ReduceOp::MultiplyNormals;
  return rounds && reduce.values.front().type().is_float();
}

Type regrouping_type(const Type& type) {
  if (type.is_float()) return type;
  return {type.element_bytes() == 8 ? Scalar::U64 : Scalar::U32};
}

Expr identity_of(ReduceOp op, const Type& type) {
  switch (op) {
    case ReduceOp::Add: return type.is_float() ? float_constant(type, -0.0) : constant(type, 0);
    case ReduceOp::Multiply:
    case ReduceOp::MultiplyNormals: return constant(type, 1);
    case ReduceOp::BitAnd: return constant(type, -1);
    case ReduceOp::FloatMin:
    case ReduceOp::FloatMax: return float_constant(type, std::numeric_limits<double>::quiet_NaN());
    case ReduceOp::FirstGreatest:
    case ReduceOp::LastGreatest: return extreme_of(type, false);
    case ReduceOp::FirstLeast:
    case ReduceOp::LastLeast: return extreme_of(type, true);
    default: return constant(type, 0);
  }
}

Expr differs_from_identity(ReduceOp op, const Expr& value) {
  if (op == ReduceOp::FloatMin || op == ReduceOp::FloatMax)
    return binary(BinaryOp::Equal, value, value);
  Expr differs = compare(BinaryOp::NotEqual, value, identity_of(op, value.type()));
  if (op != ReduceOp::Add || !value.type().is_float()) return differs;
  return binary(BinaryOp::Or, differs,
                unary(UnaryOp::Not, call(bool_type, Intrinsic::Signbit, {value})));
}

Expr combined(ReduceOp op, const Expr& a, const Expr& b) {
  switch (op) {
    case ReduceOp::Add: return a + b;
    case ReduceOp::Multiply: return a * b;
    case ReduceOp::MultiplyNormals: return call(a.type(), Intrinsic::NormalProduct, {a, b});
    case ReduceOp::BitAnd: return binary(BinaryOp::BitAnd, a, b);
    case ReduceOp::BitOr: return binary(BinaryOp::BitOr, a, b);
    case ReduceOp::BitXor: return binary(BinaryOp::BitXor, a, b);
    default:
      return call(a.type(), op == ReduceOp::FloatMin ? Intrinsic::Fmin : Intrinsic::Fmax, {a, b});
  }
}

Expr compare(BinaryOp op, const Expr& a, const Expr& b) {
  const Type& type = a.type().element_bytes() < int_type.element_bytes() ? int_type : a.type();
  return binary(op, cast(type, a), cast(type, b));
}

Expr beats(ReduceOp op, const Expr& key, const Expr& holder, bool or_ties) {
  if (seeks_greatest(op))
    return compare(or_ties ? BinaryOp::GreaterEqual : BinaryOp::Greater, key, holder);
  return compare(or_ties ? BinaryOp::LessEqual : BinaryOp::Less, key, holder);
}

Expr outranks(ReduceOp op, const Expr& key, const Expr& holder, const Expr& wins_a_tie) {
  if (op == ReduceOp::Last) return wins_a_tie;
  const Expr ties = compare(BinaryOp::Equal, key, holder);
  return binary(BinaryOp::Or, beats(op, key, holder, false), all_of({ties, wins_a_tie}));
}

Expr keeps(ReduceOp op, const Expr& held, const Expr& later) {
  const int offset = static_cast<int>(op) - static_cast<int>(ReduceOp::UnlessLess);
  return binary(static_cast<BinaryOp>(static_cast<int>(BinaryOp::Less) + offset), held, later);
}

const Var& holder_of(const Expr& cell) {
  return cell.as<Address>() ? cell.as<Address>()->array : *cell.as<Var>();
}

Expr read_cell(const Expr& cell) {
  const auto* it = cell.as<Address>();
  return it ? load(it->array, it->subscripts) : cell;
}

Stmt write_cell(const Expr& cell, const Expr& value) {
  const auto* it = cell.as<Address>();
  return it ? make(Store{it->array, it->subscripts, value}) : make(Assign{*cell.as<Var>(), value});
}

Block write_cells(const Reduce& reduce) {
  Block writes;
  for (size_t at = 0; at < reduce.cells.size(); ++at)
    writes.push_back(write_cell(reduce.cells[at], reduce.values[at]));
  return writes;
}

Block in_sequence(const Reduce& reduce) {
  const Expr& cell = reduce.cells.front();
  const Expr& value = reduce.values.front();
  const Expr old = read_cell(cell);
  if (reduce.op == ReduceOp::Last) return write_cells(reduce);
  if (is_scaled_sum(reduce)) {
    const Expr& shift = reduce.cells.back();
    const Expr& power = reduce.values.back();
    return {write_cell(cell, call(old.type(), Intrinsic::ScaledSum, {old, shift, value, power})),
            write_cell(shift, combined(ReduceOp::FloatMax, shift, power))};
  }
  if (restarts_at_nan(reduce.op))
    return {write_cell(cell, select(keeps(reduce.op, old, value), old, value))};
  if (!is_selection(reduce.op))
    return {
        write_cell(cell, cast(old.type(), combined(reduce.op, cast(value.type(), old), value)))};
  const Expr wins = beats(reduce.op, value, old, last_wins_ties(reduce.op));
  return {make(IfThenElse{wins, write_cells(reduce)})};
}

Block in_sequence(const Block& block) {
  return rewrite_stmts(with_binding(block, Binding::Team, Binding::Serial), [](const Stmt& stmt) {
    return stmt.as<Reduce>() ? in_sequence(*stmt.as<Reduce>()) : Block{stmt};
  });
}

std::vector<Reduce> reductions_out_of(const Block& block) {
  const VarSet own = declared_vars(block);
  std::vector<Reduce> found;
  for (const Reduce& it : stmts_in<Reduce>(block)) {
    if (!uses_any(it.cells.front(), own) &&
        std::ranges::count(found, it.cells, &Reduce::cells) == 0)
      found.push_back(it);
  }
  return found;
}

bool has_selection(const Block& block) {
  return std::ranges::any_of(reductions_out_of(block), is_selection, &Reduce::op);
}

Block rewrite_reduces(const Block& block, const Reduce& like,
                      const std::function<Block(const Reduce&)>& rewriter) {
  return rewrite_stmts(block, [&](const Stmt& stmt) {
    const auto* reduce = stmt.as<Reduce>();
    return reduce && reduce->cells == like.cells ? rewriter(*reduce) : Block{stmt};
  });
}

}  // namespace heddle
