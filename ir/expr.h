// Expressions: immutable, typed, shared through handles, and free of side effects.
//
// Arithmetic is C's, with every conversion an explicit Cast. Operands of arithmetic are at least as
// wide as int. Signed overflow does not happen, unsigned values wrap, and division truncates.
// Floats are IEEE, so no rewrite may regroup them or fold x + 0 or x * 0. And, Or and Select
// evaluate only the operands that C would, which is what keeps a guarded Load in bounds.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ir/lists.h"
#include "ir/source_location.h"
#include "ir/type.h"

namespace heddle::ir {

// A name is the user's, with ".N" added to tell namesakes apart; printers drop that part. No
// declaration hides another of the same name.
struct Var {
  std::string name;
  Type type;

  bool operator==(const Var& other) const { return name == other.name; }
};

struct ExprNode;

class Expr {
 public:
  Expr() = default;
  Expr(const Var& var);  // NOLINT(google-explicit-constructor): a variable is an expression.
  explicit Expr(ExprNode node);

  explicit operator bool() const { return node_ != nullptr; }
  const ExprNode& node() const { return *node_; }
  const Type& type() const;
  template <typename Kind>
  const Kind* as() const;

  // Compares structure, and ignores locations.
  bool operator==(const Expr& other) const;

 private:
  std::shared_ptr<const ExprNode> node_;
};

// An integer, a bool or, with a pointer type, null. One with a name prints as a named constant,
// and the simplifier leaves it standing.
struct IntConst {
  int64_t value = 0;
  std::string name;
  bool operator==(const IntConst&) const = default;
};

struct FloatConst {
  double value = 0;
  bool operator==(const FloatConst& other) const;  // Compares bits.
};

enum class UnaryOp : uint8_t { Negate, Not, Complement };

struct Unary {
  UnaryOp op{};
  Expr operand;
  bool operator==(const Unary&) const = default;
};

// Both operands have one type, shifts aside. Min and Max take integers only.
// clang-format off
enum class BinaryOp : uint8_t {
  Add, Sub, Mul, Div, Mod, Min, Max, ShiftLeft, ShiftRight, BitAnd, BitOr, BitXor,
  Less, LessEqual, Greater, GreaterEqual, Equal, NotEqual,
  And, Or,
};
// clang-format on

struct Binary {
  BinaryOp op{};
  Expr left, right;
  bool operator==(const Binary&) const = default;
};

// Converts to the expression's type: between scalars, or from a pointer to bool.
struct Cast {
  Expr operand;
  bool operator==(const Cast&) const = default;
};

struct Select {
  Expr condition, if_true, if_false;
  bool operator==(const Select&) const = default;
};

enum class Intrinsic : uint16_t;  // Listed in intrinsics.h, with signatures and effects.

// Calls an intrinsic: a function of libm, or a helper from templates/.
struct Call {
  std::string callee;  // Of Intrinsic::Named.
  std::vector<Expr> arguments;
  std::vector<Expr> template_arguments;
  std::vector<Type> type_arguments;  // Printed before the other template arguments.
  Intrinsic intrinsic{};
  bool operator==(const Call&) const = default;
};

// Reads a cell. A pointer takes one subscript, of index_type; an Array takes one a dimension.
struct Load {
  Var array;
  std::vector<Expr> subscripts;
  SourceLocation location;
  bool operator==(const Load& other) const;
};

// Points at a cell, which need not exist. Subscripts are as in Load.
struct Address {
  Var array;
  std::vector<Expr> subscripts;
  bool operator==(const Address&) const = default;
};

struct Field {
  Expr record;
  std::string name;
  bool operator==(const Field&) const = default;
};

enum class GridValue : uint8_t { ThreadIndex, BlockIndex, BlockSize, GridSize };

// Where a thread stands in its launch, along axis 0, 1 or 2. Its type is unsigned_type.
struct GridQuery {
  GridValue value{};
  int axis = 0;
  bool operator==(const GridQuery&) const = default;
};

struct ExprNode {
  Type type;
  std::variant<IntConst, FloatConst, Var, Unary, Binary, Cast, Select, Call, Load, Address, Field,
               GridQuery>
      kind;
};

inline const Type& Expr::type() const { return node_->type; }

template <typename Kind>
const Kind* Expr::as() const {
  return node_ ? std::get_if<Kind>(&node_->kind) : nullptr;
}

bool is_comparison(BinaryOp op);
bool is_ordering(BinaryOp op);   // <, <=, > or >=.
BinaryOp opposite(BinaryOp op);  // The comparison of integers that holds where `op` fails.

// Null unless it is one of these operations.
template <typename... Ops>
const Binary* as_binary(const Expr& expr, Ops... ops) {
  const auto* it = expr.as<Binary>();
  return it && ((it->op == ops) || ...) ? it : nullptr;
}

// An expression that evaluates only some of its operands, as a choice: a && b is a ? b : false.
std::optional<Select> as_lazy(const Expr& expr);

// Factories work out the result's type. They neither check nor simplify.
Expr constant(const Type& type, int64_t value);        // Of any scalar type, or null.
Expr named_constant(std::string name, int64_t value);  // An int.
Expr float_constant(const Type& type, double value);
Expr unary(UnaryOp op, Expr operand);
Expr binary(BinaryOp op, Expr left, Expr right);
Expr cast(const Type& type, Expr operand);  // Returns an operand that already has the type.
Expr select(Expr condition, Expr if_true, Expr if_false);
// Of a Routine, or a hook of a tool. Other calls are made in intrinsics.h.
Expr call(const Type& type, std::string callee, std::vector<Expr> arguments,
          std::vector<Expr> template_arguments = {});
Expr load(const Var& array, std::vector<Expr> subscripts, SourceLocation location = {});
Expr address(const Var& array, std::vector<Expr> subscripts);
Expr field(const Type& type, Expr record, std::string name);
Expr grid_query(GridValue value, int axis);

// The value of an integer constant, named or not.
std::optional<int64_t> constant_value(const Expr& expr);

// Shorthand for passes that build index arithmetic. The narrower operand is widened to the other's
// type, and a literal takes the type of the expression beside it.
Expr operator+(const Expr& left, const Expr& right);
Expr operator-(const Expr& left, const Expr& right);
Expr operator*(const Expr& left, const Expr& right);
Expr operator/(const Expr& left, const Expr& right);
Expr operator%(const Expr& left, const Expr& right);
Expr operator+(const Expr& left, int64_t right);
Expr operator-(const Expr& left, int64_t right);
Expr operator*(const Expr& left, int64_t right);
Expr operator/(const Expr& left, int64_t right);
Expr operator%(const Expr& left, int64_t right);
Expr less(const Expr& left, const Expr& right);
Expr minimum(const Expr& left, const Expr& right);
Expr maximum(const Expr& left, const Expr& right);
Expr all_of(const std::vector<Expr>& conditions);  // True when there are none.

// Adds the operands of a chain of And, in order, but for those that `all` has.
void add_conjuncts(const Expr& condition, std::vector<Expr>& all);

}  // namespace heddle::ir
