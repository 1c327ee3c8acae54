// The part of the text form's parser that reads types and expressions.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/expr.h"
#include "ir/text_tokens.h"

namespace heddle::ir {

class ExprParser {
 public:
  // `visible` holds the variables in scope, innermost last, and is kept up by the caller.
  ExprParser(Tokens& tokens, const std::vector<Var>& visible)
      : tokens_(tokens), visible_(visible) {}

  Type type();
  Expr expr();
  Var variable();
  int64_t integer();
  std::vector<Expr> exprs(std::string_view open, std::string_view close);

 private:
  Expr infix(int least_level);
  Expr prefix();
  Expr atom();
  Expr number(bool is_negative);
  bool at_non_finite() const;
  Expr non_finite(bool is_negative);
  Expr named();
  Expr applied();

  Tokens& tokens_;
  const std::vector<Var>& visible_;
};

}  // namespace heddle::ir
