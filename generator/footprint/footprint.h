// Slices a function down to the addresses that it touches, so that `heddle run` can copy each
// array's hull, from the first cell that the C touches to the last, and not a byte more.
//
//   for i in [0, n): y[i] += a * x[i]    =>    if 0 < n: read x[0], x[n - 1]; write y[0], y[n - 1]
#pragma once

#include <cstdint>
#include <optional>

#include "generator/support/diagnostics.h"
#include "ir/program.h"

namespace heddle {

// No table is copied, so its reads matter only to one who checks their subscripts.
enum class TableReads : uint8_t { Unreported, Reported };

// Where sums keep their order, the host can foresee what they decide.
enum class FloatSums : uint8_t { Regrouped, InOrder };

// Takes a serial function in normal form. The result has the same parameters after a leading
// `heddle_runtime::Region&`, to which it reports cells through heddle_runtime::read, write and
// peek. Only peek touches memory, to fetch a value that steers an address, a bound or a condition.
// Cells between the ends of a hull may go unreported, and those under a condition that the host
// cannot foresee are reported as possible.
//
// Warns and returns nothing when such a value decides an address or a number of trips.
std::optional<ir::Function> footprint_of(const ir::Function& normal, Diagnostics& diagnostics,
                                         FloatSums sums = FloatSums::Regrouped,
                                         TableReads reads = TableReads::Unreported);

// The same for a drop-in call, whose hulls must cost nothing beside its loops. Its first attempt
// takes both ways of a condition on data, and asks for the extremes of an index array, so its
// possible cells may be more than the C's. A second attempt is then as exact as footprint_of().
// It also names the cells that are overwritten before they are read.
std::optional<ir::Function> quick_footprint_of(const ir::Function& normal, Diagnostics& diagnostics,
                                               FloatSums sums = FloatSums::Regrouped);

// Serves where footprint_of() returns nothing. The region then runs on the device if all its
// arrays are there, on the host if none is, and otherwise stops the program.
ir::Function footprint_without_hulls(const ir::Function& normal);

}  // namespace heddle
