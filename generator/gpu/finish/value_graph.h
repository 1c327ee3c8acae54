// Numbers the values that code computes, so that two with one number are equal however the code
// names and orders its steps.
//
//   t = a - b; if t < 0: t = 0    and    a - b < 0 ? 0 : a - b    give t and the choice one number
//
// A short counted loop is followed trip by trip. Any other loop that only computes is one
// operation, known by its text. What is not understood gets a number of its own.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "ir/uses.h"

namespace heddle {

using ValueNumber = size_t;

// Whether the code does nothing but give values to variables, and ends at its end.
bool only_computes(const ir::Block& block);
bool has_effect(const ir::Expr& expr);

class ValueGraph {
 public:
  struct Node {
    std::string operation;  // With all its types. Empty for a value that is not understood.
    std::vector<ValueNumber> operands;
    ir::Expr constant;
  };

  // What holds at one place in the code. A variable that is missing may have any value.
  struct State {
    std::map<std::string, ValueNumber> vars;
    ValueNumber memory = 0;
  };

  const Node& operator[](ValueNumber value) const { return nodes_[value]; }

  ValueNumber unknown();
  ValueNumber of(const ir::Expr& expr, const State& state);
  ValueNumber choice(ValueNumber test, ValueNumber if_true, ValueNumber if_false,
                     const ir::Type& type);
  void run(const ir::Stmt& stmt, State& state);

  // These may change at any call, as what a Routine assigns does.
  ir::VarSet untracked;

 private:
  ValueNumber node(std::string operation, std::vector<ValueNumber> operands,
                   ir::Expr constant = {});
  void define(const ir::Var& var, const ir::Expr& value, State& state);
  void run_branch(const ir::Stmt& stmt, State& state);
  void run_loop(const ir::Stmt& stmt, State& state);

  std::vector<Node> nodes_{1};
  std::map<std::pair<std::string, std::vector<ValueNumber>>, ValueNumber> numbers_;
};

}  // namespace heddle
