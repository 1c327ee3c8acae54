// Numbers for a launcher's variables, and the values of expressions under them.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "generator/target/target.h"
#include "ir/uses.h"

namespace heddle::cost {

using LoopSet = uint64_t;  // A bit for each loop of a kernel.

struct Sample {
  long double number = 0;
  bool is_known = true;  // Otherwise data decides it, and the number only stands in.
  LoopSet varies = 0;
};

// Arrays lie apart and aligned, and the card is a large one of the target.
class Sizes {
 public:
  explicit Sizes(const Target& target) : target_(&target) {}

  void set(const ir::Var& var, const Sample& value) { values_[var.name] = value; }
  void set_to(const ir::Var& var, int64_t number) { set(var, {static_cast<long double>(number)}); }
  // The variable follows whatever its value is made of, even if that is set later.
  void define(const ir::Var& var, const ir::Expr& value) { definitions_[var.name] = value; }
  void define_all(const ir::Block& launcher);
  void define_block(const ir::Expr& shape) { block_ = shape; }

  // Sees each operation with its value, and may replace that. A Load comes with its subscript's.
  using Observer = std::function<Sample(const ir::Expr&, const Sample&)>;
  Sample sample(const ir::Expr& expr, const Observer& observer = {}) const;
  std::optional<double> value_of(const ir::Expr& expr) const;

  // The variables that decide `expr` and have no definition.
  ir::VarSet roots_of(const ir::Expr& expr) const;
  double largest() const;
  const Target& target() const { return *target_; }

 private:
  Sample of_variable(const ir::Var& var) const;
  Sample of_call(const ir::Call& call, const std::vector<Sample>& arguments) const;
  Sample side_of(const ir::Expr& shape, int axis) const;

  const Target* target_;
  std::map<std::string, Sample> values_;
  std::map<std::string, ir::Expr> definitions_;
  ir::Expr block_;
};

}  // namespace heddle::cost
