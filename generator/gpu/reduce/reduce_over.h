// Reduces the results of a loop over the group of threads that shares its iterations: some lanes, a
// block or a grid. Each thread has equal copies of the results before the loop, and again after it.
//
//   reduce add s, x[i]                =>  own = -0;  own += x[i];  s += across(own, Sum)
//   reduce greatest (m, at), (x[i], i)    if x[i] beats m: m, at, rank = x[i], i, i
//                                         the group elects a leader by (m, rank), and takes its at
#pragma once

#include <functional>

#include "ir/names.h"

namespace heddle {

struct Group {
  // Waits for the group, and gives each thread the values of all, combined in a fixed order.
  // Taking `spare` in, any number of times, changes nothing.
  std::function<ir::Expr(const ir::Var& value, const ir::Expr& combiner, const ir::Expr& spare)>
      across;
  // An iteration's place in the C's order. Only a team has one, which ties_matter() needs.
  ir::Expr rank;
  bool is_in_order = false;  // Whether a thread meets its own iterations in that order.
};

struct SharedLoop {
  ir::Block before;
  ir::Block body;  // With no Reduce left, but those of a scan's running values.
  ir::Block after;
};

// `body` is the loop's, and its reductions are plain. `earlier` is the code just before the loop.
SharedLoop reduce_over(const Group& group, const ir::Block& body, const ir::Block& earlier,
                       ir::Names& names);

}  // namespace heddle
