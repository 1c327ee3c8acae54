#pragma once

#include <set>
#include <string>
#include <vector>

#include "generator/emit/identifiers.h"
#include "ir/expr.h"

namespace heddle {

std::string type_name(const ir::Type& type);

// The call that an operator or a conversion is printed as. Any other expression stays as it is.
ir::Expr as_helper_call(const ir::Expr& expr);

// The name under which a named constant is declared in Identifiers.
std::string constant_key(const ir::Expr& constant);

// Its value, for a place that gives the type.
std::string literal_text(const ir::Expr& constant);

// Spells expressions in C++, marked for CodeWriter. It leaves out each bracket and conversion that
// the language would supply with the same meaning.
class ExprPrinter {
 public:
  // `retyped` are pointers whose declared type is only equivalent to the IR's: char for int8_t.
  ExprPrinter(const Identifiers& identifiers, std::set<std::string> retyped,
              bool is_for_cpu = false);

  // With exactly the expression's type.
  std::string exact(const ir::Expr& expr) const;
  // For a place that converts to that type by itself, such as the right side of an assignment.
  std::string converted(const ir::Expr& expr) const;
  std::string cell(const ir::Var& array, const std::vector<ir::Expr>& subscripts) const;
  // "target = value" or, where the value is made from `target`, "target += more".
  std::string assignment(const ir::Expr& target, const ir::Expr& value) const;

 private:
  struct Code {
    std::string text;
    int precedence = 0;  // 0 binds tightest.

    std::string within(int loosest) const;
  };

  Code print(const ir::Expr& expr) const;
  Code print_variable(const ir::Var& var) const;
  Code print_unary(const ir::Unary& it) const;
  Code print_binary(const ir::Binary& it) const;
  Code print_select(const ir::Select& it) const;
  Code print_cast(const ir::Type& type, const ir::Expr& operand) const;
  Code print_call(const ir::Call& it) const;
  Code print_address(const ir::Address& it) const;
  std::string within(int precedence, const ir::Expr& expr) const;

  const Identifiers& identifiers_;
  std::set<std::string> retyped_;
  bool is_for_cpu_;
};

}  // namespace heddle
