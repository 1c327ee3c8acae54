#include "tests/support/interpreter.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <compare>
#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <utility>

#include "ir/internal_error.h"
#include "ir/intrinsics.h"
#include "ir/text.h"

namespace heddle {

using namespace ir;

namespace {

using Wide = __int128;

struct Undefined {};

struct Buffer;

// An integer, a float, or a pointer whose offset is `whole`.
struct Value {
  Wide whole = 0;
  double real = 0;
  Buffer* buffer = nullptr;
};

struct Buffer {
  std::vector<std::optional<Value>> cells;
  std::vector<Wide> extents;
};

void require(bool holds) {
  if (!holds) throw Undefined{};
}

Value wrapped(const Type& type, Wide value) {
  const int64_t bits = wrap_to(type, static_cast<int64_t>(value));
  return {type.is_signed() ? Wide{bits} : Wide{static_cast<uint64_t>(bits)}};
}

Value exactly(const Type& type, Wide value) {
  require(wrapped(type, value).whole == value);
  return {value};
}

Value integer(const Type& type, Wide value) {
  return type.is_signed() ? exactly(type, value) : wrapped(type, value);
}

// To nearest, and ties to even, in a format of so many digits whose normal exponents start at
// `least`.
double rounded(double value, int digits, int least) {
  if (!std::isnormal(value)) return value * (std::isfinite(value) ? 0 : 1);
  const int unit = std::max(std::ilogb(value), least) - digits + 1;
  const double near = std::ldexp(std::nearbyint(std::ldexp(value, -unit)), unit);
  return std::fabs(near) < std::ldexp(1, 2 - least) ? near : std::copysign(HUGE_VAL, value);
}

Value real(const Type& type, double value) {
  if (type.scalar == Scalar::F16) return {.real = rounded(value, 11, -14)};
  if (type.scalar == Scalar::BF16) return {.real = rounded(value, 8, -126)};
  return {.real = type.scalar == Scalar::F32 ? static_cast<float>(value) : value};
}

Value truth(bool holds) { return {holds ? 1 : 0}; }

Value convert(const Value& value, const Type& from, const Type& to) {
  if (from.is_pointer()) return truth(value.buffer != nullptr);
  if (to.is_float() || to.is_half())
    return real(to,
                from.is_float() || from.is_half() ? value.real : static_cast<double>(value.whole));
  if (!from.is_float()) return wrapped(to, value.whole);
  return to.is_bool() ? truth(value.real != 0) : exactly(to, static_cast<Wide>(value.real));
}

bool compare(BinaryOp op, const Value& a, const Value& b) {
  const std::partial_ordering order =
      std::tie(a.buffer, a.whole, a.real) <=> std::tie(b.buffer, b.whole, b.real);
  switch (op) {
    case BinaryOp::Less: return std::is_lt(order);
    case BinaryOp::LessEqual: return std::is_lteq(order);
    case BinaryOp::Greater: return std::is_gt(order);
    case BinaryOp::GreaterEqual: return std::is_gteq(order);
    case BinaryOp::Equal: return std::is_eq(order);
    default: return std::is_neq(order);
  }
}

double float_result(BinaryOp op, double a, double b) {
  switch (op) {
    case BinaryOp::Add: return a + b;
    case BinaryOp::Sub: return a - b;
    case BinaryOp::Mul: return a * b;
    default: return a / b;
  }
}

Wide integer_result(BinaryOp op, Wide a, Wide b, int bits) {
  using Bits = unsigned __int128;
  if (op == BinaryOp::Div || op == BinaryOp::Mod) require(b != 0);
  if (op == BinaryOp::ShiftLeft || op == BinaryOp::ShiftRight) require(b >= 0 && b < bits);
  switch (op) {
    case BinaryOp::Add: return a + b;
    case BinaryOp::Sub: return a - b;
    case BinaryOp::Mul: return static_cast<Wide>(static_cast<Bits>(a) * static_cast<Bits>(b));
    case BinaryOp::Div: return a / b;
    case BinaryOp::Mod: return a % b;
    case BinaryOp::Min: return std::min(a, b);
    case BinaryOp::Max: return std::max(a, b);
    case BinaryOp::ShiftLeft: return a << b;
    case BinaryOp::ShiftRight: return a >> b;
    case BinaryOp::BitAnd: return a & b;
    case BinaryOp::BitOr: return a | b;
    default: return a ^ b;
  }
}

class Interpreter {
 public:
  std::vector<Cells> run(const Function& function, const std::vector<int64_t>& arguments) {
    size_t taken = 0;
    for (const Parameter& parameter : function.parameters) {
      const Type& type = parameter.var.type;
      variables_[parameter.var.name] = type.is_pointer()
                                           ? filled_buffer(type.element())
                                           : convert({arguments.at(taken++)}, index_type, type);
    }
    std::vector<Cells> result(buffers_.size());
    for (const auto& [table, values] : function.tables) {
      Buffer& buffer = buffers_.emplace_back();
      for (const Expr& value : values) buffer.cells.emplace_back(value_of(value));
      variables_[table.name] = {.buffer = &buffer};
    }
    execute(function.body);
    for (size_t index = 0; index < result.size(); ++index) {
      for (const auto& cell : buffers_[index].cells) {
        const Value value = defined(cell);
        result[index].emplace_back(static_cast<int64_t>(value.whole),
                                   std::bit_cast<uint64_t>(value.real));
      }
    }
    return result;
  }

 private:
  using Jump = std::optional<ExitKind>;

  Value filled_buffer(const Type& element) {
    Buffer& buffer = buffers_.emplace_back();
    for (size_t cell = 0; cell < 64; ++cell) {
      buffer.cells.emplace_back(convert({((cell * 5) + buffers_.size()) % 7}, index_type, element));
    }
    return {.whole = 16, .buffer = &buffer};
  }

  static Value defined(const std::optional<Value>& value) {
    if (!value) throw Undefined{};
    return *value;
  }

  Value pointer_into(const Var& array, const std::vector<Expr>& subscripts) {
    Value pointer = defined(variables_.at(array.name));
    Wide offset = 0;
    for (size_t axis = 0; axis < subscripts.size(); ++axis) {
      if (axis > 0) offset *= pointer.buffer->extents[axis];
      offset += value_of(subscripts[axis]).whole;
    }
    pointer.whole += offset;
    return pointer;
  }

  std::optional<Value>& cell(const Var& array, const std::vector<Expr>& subscripts) {
    const Value pointer = pointer_into(array, subscripts);
    require(pointer.buffer && pointer.whole >= 0 &&
            pointer.whole < std::ssize(pointer.buffer->cells));
    return pointer.buffer->cells[static_cast<size_t>(pointer.whole)];
  }

  bool holds(const Expr& condition) { return value_of(condition).whole != 0; }

  Value value_of(const Unary& it, const Type& type) {
    const Value operand = value_of(it.operand);
    if (it.op == UnaryOp::Not) return truth(operand.whole == 0);
    if (type.is_float()) return real(type, -operand.real);
    return integer(type, it.op == UnaryOp::Negate ? -operand.whole : ~operand.whole);
  }

  Value value_of(const Binary& it, const Type& type) {
    if (it.op == BinaryOp::And) return truth(holds(it.left) && holds(it.right));
    if (it.op == BinaryOp::Or) return truth(holds(it.left) || holds(it.right));
    const Value a = value_of(it.left);
    const Value b = value_of(it.right);
    if (is_comparison(it.op)) return truth(compare(it.op, a, b));
    if (type.is_float()) return real(type, float_result(it.op, a.real, b.real));
    return integer(type, integer_result(it.op, a.whole, b.whole, type.element_bytes() * 8));
  }

  Value value_of(const Expr& expr) {
    const Type& type = expr.type();
    if (const auto* it = expr.as<Var>()) return defined(variables_.at(it->name));
    if (const auto* it = expr.as<IntConst>()) return wrapped(type, it->value);
    if (const auto* it = expr.as<Binary>()) return value_of(*it, type);
    if (const auto* it = expr.as<Unary>()) return value_of(*it, type);
    if (const auto* it = expr.as<FloatConst>()) return real(type, it->value);
    if (const auto* it = expr.as<Load>()) return defined(cell(it->array, it->subscripts));
    if (const auto* it = expr.as<Address>()) return pointer_into(it->array, it->subscripts);
    if (const auto* it = expr.as<Cast>()) {
      return convert(value_of(it->operand), it->operand.type(), type);
    }
    if (const auto* it = expr.as<Select>()) {
      return value_of(holds(it->condition) ? it->if_true : it->if_false);
    }
    if (const auto* it = expr.as<Call>()) return value_of(*it, type);
    throw InternalError("cannot interpret " + to_text(expr));
  }

  Value value_of(const Call& it, const Type& type) {
    const auto whole = [&](size_t at) { return value_of(it.arguments[at]).whole; };
    const auto number = [&](size_t at) { return value_of(it.arguments[at]).real; };
    switch (it.intrinsic) {
      case Intrinsic::ExactCast: return exactly(type, whole(0));
      case Intrinsic::Fmin: return real(type, std::fmin(number(0), number(1)));
      case Intrinsic::Fmax: return real(type, std::fmax(number(0), number(1)));
      default: throw InternalError("cannot interpret " + spelling_of(it));
    }
  }

  void allocate(const Allocate& it) {
    Buffer& buffer = buffers_.emplace_back();
    size_t cells = 1;
    for (const Expr& extent : it.extents) {
      cells *= static_cast<size_t>(buffer.extents.emplace_back(value_of(extent).whole));
    }
    buffer.cells.resize(cells);
    variables_[it.array.name] = Value{.buffer = &buffer};
  }

  // Runs one iteration, and returns the jump that ends the loop, if any.
  Jump iterate(const Block& body) {
    require(--iterations_left_ > 0);
    const Jump jump = execute(body);
    return jump == ExitKind::Continue ? Jump() : jump;
  }

  Jump run_loop(const ForLoop& it) {
    // The end is read again each time, as emitted code does.
    for (Wide at = value_of(it.begin).whole; at < value_of(it.end).whole; ++at) {
      variables_[it.counter.name] = Value{at};
      if (const Jump jump = iterate(it.body)) return jump == ExitKind::Return ? jump : Jump();
    }
    return {};
  }

  Jump run_loop(const While& it) {
    for (; holds(it.condition); execute(it.next)) {
      if (const Jump jump = iterate(it.body)) return jump == ExitKind::Return ? jump : Jump();
    }
    return {};
  }

  Jump execute_stmt(const Stmt& stmt) {
    if (const auto* it = stmt.as<Exit>()) return it->kind;
    if (const auto* it = stmt.as<ForLoop>()) return run_loop(*it);
    if (const auto* it = stmt.as<While>()) return run_loop(*it);
    if (const auto* it = stmt.as<IfThenElse>()) {
      return execute(holds(it->condition) ? it->then_body : it->else_body);
    }
    if (const auto* declare = stmt.as<Declare>()) {
      variables_[declare->var.name].reset();
      if (declare->value) variables_[declare->var.name] = value_of(declare->value);
    } else if (const auto* assign = stmt.as<Assign>()) {
      variables_.at(assign->var.name) = value_of(assign->value);
    } else if (const auto* store = stmt.as<Store>()) {
      cell(store->array, store->subscripts) = value_of(store->value);
    } else if (const auto* array = stmt.as<Allocate>()) {
      allocate(*array);
    } else if (!stmt.as<Comment>()) {
      throw InternalError("cannot interpret " + to_text(Block{stmt}));
    }
    return {};
  }

  Jump execute(const Block& block) {
    for (const Stmt& stmt : block) {
      if (const Jump jump = execute_stmt(stmt)) return jump;
    }
    return {};
  }

  std::map<std::string, std::optional<Value>> variables_;
  std::deque<Buffer> buffers_;
  int iterations_left_ = 300;
};

}  // namespace

std::optional<std::vector<Cells>> interpret(const Function& function,
                                            const std::vector<int64_t>& arguments) {
  try {
    return Interpreter().run(function, arguments);
  } catch (const Undefined&) {
    return std::nullopt;
  }
}

}  // namespace heddle
