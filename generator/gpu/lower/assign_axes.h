// Gives the parallel loops that are left to the grid's axes: the innermost to x, the next to y, and
// the rest to z. Several can share z only if their bounds are fixed; otherwise the outer ones run
// in every thread.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program assign_axes(ir::Program program, const PassContext& context);

}  // namespace heddle
