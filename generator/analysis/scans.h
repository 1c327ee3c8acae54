// A scan is a sweep that reads a variable which it reduces into, and so sees the running value.
//
//   team i: reduce add s, x[i]; y[i] = s
#pragma once

#include <optional>
#include <vector>

#include "generator/analysis/nest.h"

namespace heddle {

bool is_scan(const ir::ForLoop& loop);
bool holds_scan(const ir::Block& block);

// Of the reductions out of a sweep's body: those that it reads, and the others. Only the others'
// values may depend on running ones.
std::vector<ir::Reduce> running_values_of(const ir::Block& body);
std::vector<ir::Reduce> results_of(const ir::Block& body);

// What the block adds to its running values: their Reduce statements and what those need, with no
// store.
ir::Block aggregate_of(const ir::Block& block);

// The only access to an array, at a count that grows by one beside it: out[count++] = x[i].
struct CountedStore {
  ir::Var array, count;
  ir::Expr offset;  // Of the cell, from the count before it grows. The same in every iteration.
};

std::vector<CountedStore> counted_stores(const ir::ForLoop& loop);

// The block with only the loads of those stores.
ir::Block without_stores(const ir::Block& block, const std::vector<CountedStore>& stores);

// Whether, with no assumption, iterations share nothing but the running values, and what each adds
// to those can be worked out before any has run.
bool is_sound_scan(const ir::ForLoop& loop);

}  // namespace heddle
