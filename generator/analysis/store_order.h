// Finds which stores of a nest can run in copies of the nest of their own, and in what order.
//
//   for i:  1: b[i] = a[i - 1]
//           2: a[i] = x[i]         =>   {2}, then {1}
//
// A store stands for its slice: itself, and the loads and scalar work that it needs. One slice must
// precede another if it may touch a cell before the other does, and either writes it. Slices that
// must precede each other share a group.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <vector>

#include "ir/stmt.h"

namespace heddle {

// Stores through pointers, by their number in the order of the text.
using StoreGroup = std::set<size_t>;

struct StoreOrder {
  std::vector<StoreGroup> groups;     // To run one after another.
  std::vector<ir::Expr> assumptions;  // About sizes. Different arrays must not overlap, either.
};

// Nothing unless the nest has only counted loops, which run to their ends, and not too many stores.
std::optional<StoreOrder> order_stores(const ir::Block& nest);

// The sizes for which no load of `array` in a `part` of `nest`, such as a slice, sees a store of
// the nest. Nothing if one may. `given` holds.
std::optional<std::vector<ir::Expr>> when_loads_come_first(
    const ir::Var& array, const ir::Block& nest,
    const std::function<ir::Block(const ir::Block&)>& part, const ir::Expr& given = {});

// The nest with only the slices of these stores.
ir::Block with_only(const ir::Block& nest, const StoreGroup& stores);

}  // namespace heddle
