#include "generator/gpu/plan/cost/sizes.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle::cost {
namespace {

using namespace ir;
using Number = long double;

constexpr Sample unknown{1, false};

int64_t whole(Number number) {
  return std::fabs(number) < 0x1p63L ? static_cast<int64_t>(number) : 0;
}
Number tiles(Number extent, Number tile) { return std::ceil(extent / std::max<Number>(tile, 1)); }

Number result_of(BinaryOp op, Number a, Number b) {
  switch (op) {
    case BinaryOp::Add: return a + b;
    case BinaryOp::Sub: return a - b;
    case BinaryOp::Mul: return a * b;
    case BinaryOp::Div: return b == 0 ? 0 : a / b;
    case BinaryOp::Mod: return b == 0 ? 0 : std::fmod(a, b);
    case BinaryOp::Min: return std::min(a, b);
    case BinaryOp::Max: return std::max(a, b);
    case BinaryOp::ShiftLeft: return a * std::exp2(b);
    case BinaryOp::ShiftRight: return std::floor(a / std::exp2(b));
    case BinaryOp::BitAnd: return whole(a) & whole(b);
    case BinaryOp::BitOr: return whole(a) | whole(b);
    case BinaryOp::BitXor: return whole(a) ^ whole(b);
    case BinaryOp::Less: return a < b;
    case BinaryOp::LessEqual: return a <= b;
    case BinaryOp::Greater: return a > b;
    case BinaryOp::GreaterEqual: return a >= b;
    case BinaryOp::Equal: return a == b;
    case BinaryOp::NotEqual: return a != b;
    case BinaryOp::And: return a != 0 && b != 0;
    case BinaryOp::Or: return a != 0 || b != 0;
  }
  return 0;
}

Sample of_binary(BinaryOp op, const Sample& a, const Sample& b) {
  const auto decides = [&](const Sample& it) {
    return it.is_known && op == (it.number == 0 ? BinaryOp::And : BinaryOp::Or);
  };
  return {result_of(op, a.number, b.number),
          (a.is_known && b.is_known) || decides(a) || decides(b)};
}

Number as_type(const Type& type, Number number) {
  if (type.is_bool()) return number != 0;
  if (!type.is_integer()) return number;
  return type.element_bytes() == 8 ? std::trunc(number) : wrap_to(type, whole(number));
}

// As templates/device/team_helpers.cuh works them out.
Number team_side(Number wanted, int warp_lanes, int axis) {
  constexpr int shared_block = 128;
  if (wanted > warp_lanes) return axis == 0 ? tiles(wanted, warp_lanes) * warp_lanes : 1;
  const Number team = std::bit_ceil(static_cast<uint64_t>(std::max<Number>(wanted, 1)));
  return axis == 0 ? team : shared_block / team;
}

Number bits_across(Number columns, Number rows, Number threads) {
  const Number wanted = std::floor(std::log2(std::clamp<Number>(columns / 8, 1, 8)));
  return std::max(wanted, std::ceil(std::log2(threads / std::max<Number>(rows, 1))));
}

Number run_for(Number length, Number others, Number wanted, Number grain) {
  const Number parts =
      std::clamp<Number>(std::floor(wanted / std::max<Number>(others, 1)), 1, 32768);
  return std::max<Number>(tiles(tiles(length, parts), grain), 1) * grain;
}

}  // namespace

void Sizes::define_all(const Block& launcher) {
  for (const Stmt& stmt : launcher) {
    if (const auto* it = stmt.as<Declare>(); it && it->value) define(it->var, it->value);
  }
}

Sample Sizes::of_variable(const Var& var) const {
  if (const auto found = values_.find(var.name); found != values_.end()) return found->second;
  if (const auto found = definitions_.find(var.name); found != definitions_.end())
    return sample(found->second);
  if (!var.type.is_pointer()) return unknown;
  return {static_cast<Number>(std::hash<std::string>()(var.name) >> 8U << 8U)};
}

Sample Sizes::side_of(const Expr& shape, int axis) const {
  if (!shape) return unknown;
  if (shape.type().is_integer()) return axis == 0 ? sample(shape) : Sample{1};
  if (const auto* var = shape.as<Var>(); var && definitions_.contains(var->name))
    return side_of(definitions_.at(var->name), axis);
  if (const Call* it = as_call(shape, Intrinsic::Dim3))
    return axis < std::ssize(it->arguments) ? sample(it->arguments[axis]) : Sample{1};
  const Call* team = as_call(shape, Intrinsic::TeamFor);
  if (!team) return unknown;
  const Sample length = sample(team->arguments[0]);
  const Number wanted = std::min(tiles(length.number, sample(team->arguments[1]).number),
                                 sample(team->arguments[2]).number);
  return {team_side(wanted, target_->warp_lanes, axis), length.is_known};
}

Sample Sizes::of_call(const Call& call, const std::vector<Sample>& arguments) const {
  const auto at = [&](size_t place) { return arguments[place].number; };
  const auto known = [&](Number number) {
    return Sample{number, std::ranges::all_of(arguments, &Sample::is_known)};
  };
  switch (call.intrinsic) {
    case Intrinsic::Apart:
    case Intrinsic::IsAligned:
    case Intrinsic::IsHealthy: return {1};
    case Intrinsic::Multiprocessors: return known(target_->multiprocessors);
    case Intrinsic::CardThreads: return known(target_->multiprocessors * target_->resident_threads);
    case Intrinsic::TilesIn: return known(tiles(at(0), at(1)));
    case Intrinsic::RunFor: return known(run_for(at(0), at(1), at(2), at(3)));
    case Intrinsic::LongRunFor:
      return known(std::max(run_for(at(0), at(1), at(2), at(3)),
                            tiles(std::sqrt(8 * std::fabs(at(0))), at(3)) * at(3)));
    case Intrinsic::PitchFor: return known(at(0));
    case Intrinsic::TileSide: return known(std::min(at(0), at(1)));
    case Intrinsic::BitsAcross: return known(bits_across(at(0), at(1), at(2)));
    case Intrinsic::Abs:
    case Intrinsic::Fabs: return known(std::fabs(at(0)));
    case Intrinsic::Floor: return known(std::floor(at(0)));
    case Intrinsic::Fmin: return known(std::min(at(0), at(1)));
    case Intrinsic::Fmax: return known(std::max(at(0), at(1)));
    default: return arguments.empty() ? unknown : Sample{at(0), false};
  }
}

Sample Sizes::sample(const Expr& expr, const Observer& observer) const {
  if (const auto* it = expr.as<IntConst>()) {
    if (expr.type().scalar == Scalar::U64)
      return {static_cast<Number>(static_cast<uint64_t>(it->value))};
    return {static_cast<Number>(it->value)};
  }
  if (const auto* it = expr.as<FloatConst>()) return {it->value};
  if (const auto* it = expr.as<Var>()) return of_variable(*it);
  if (const auto* it = expr.as<Field>()) return side_of(it->record, it->name == "x" ? 0 : 1);
  if (const auto* it = expr.as<GridQuery>())
    return it->value == GridValue::BlockSize ? side_of(block_, it->axis) : Sample{0, false};

  std::vector<Sample> operands;
  for (const Expr& it : operands_of(expr)) operands.push_back(sample(it, observer));
  Sample result = operands.empty() ? unknown : operands.front();
  if (const auto* it = expr.as<Binary>()) result = of_binary(it->op, operands[0], operands[1]);
  if (const auto* it = expr.as<Call>()) result = of_call(*it, operands);
  if (const auto* it = expr.as<Unary>()) {
    const Number complement = it->op == UnaryOp::Complement ? 1 : 0;
    result.number = it->op == UnaryOp::Not ? result.number == 0 : -result.number - complement;
  }
  if (expr.as<Select>()) {
    result = operands[operands[0].number != 0 ? 1 : 2];
    result.is_known &= operands[0].is_known;
  }
  for (const Sample& it : operands) result.varies |= it.varies;
  const bool is_cell = expr.as<Load>() || expr.as<Address>();
  if (!is_cell) result.number = as_type(expr.type(), result.number);
  if (observer) return observer(expr, result);
  return is_cell ? unknown : result;
}

std::optional<double> Sizes::value_of(const Expr& expr) const {
  const Sample it = sample(expr);
  return it.is_known ? std::optional(static_cast<double>(it.number)) : std::nullopt;
}

VarSet Sizes::roots_of(const Expr& expr) const {
  VarSet roots;
  for (const auto& [name, var] : used_vars(expr)) {
    const auto found = definitions_.find(name);
    roots.merge(found == definitions_.end() ? VarSet{{name, var}} : roots_of(found->second));
  }
  return roots;
}

double Sizes::largest() const {
  Number most = 1;
  for (const auto& [name, value] : values_) most = std::max(most, value.number);
  return static_cast<double>(most);
}

}  // namespace heddle::cost
