// What each pointer of a function may point into, whatever the order of its statements.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/program.h"
#include "ir/uses.h"

namespace heddle {

struct Pointee {
  ir::VarSet arrays;  // Parameters and local arrays.
  bool may_be_null = false;
  bool may_be_unknown = false;  // The result of a call.
  bool is_moved = false;        // Away from the first cell.

  bool operator==(const Pointee&) const = default;

  // The only array that an access can reach, or null.
  const ir::Var* sole_array() const;
};

// Names must be unique, and parameters never assigned.
class Pointees {
 public:
  explicit Pointees(const ir::Function& function);

  Pointee of(const ir::Expr& pointer) const;

 private:
  std::map<std::string, Pointee> variables_;
};

// Which of a function's pointers are known never to meet, with no test at the launch.
class Overlaps {
 public:
  // Names must be unique.
  Overlaps(const ir::Function& function, bool assume_none);

  // Whether a store through one may change what is loaded through the other.
  bool may_meet(const ir::Var& one, const ir::Var& other) const;

 private:
  bool arrays_may_meet(const ir::Var& one, const ir::Var& other) const;

  std::vector<ir::Parameter> parameters_;
  Pointees pointees_;
  bool assume_none_;
};

}  // namespace heddle
