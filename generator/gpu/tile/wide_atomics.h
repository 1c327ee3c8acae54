// Joins a thread's atomic adds into neighbouring floats.
//
//   unrolled e < 4: atomic_add(&y[at + e], f(e))   =>   unrolled e < 4: terms[e] = f(e)
//                                                       atomic_add_vector(&y[at], terms)
//
// Each cell's add is still atomic by itself, which is all that the adds had promised.
#pragma once

#include "ir/names.h"

namespace heddle {

inline constexpr int vector_floats = 4;

ir::Block with_wide_adds(const ir::Block& body, ir::Names& names);

// Marks the body's aligned vector loads as read once, so that the cache keeps the cells added to.
ir::Block with_loads_streamed(const ir::Block& body);

}  // namespace heddle
