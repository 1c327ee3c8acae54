// Finds the kernels of one nest that are equal but for names, comments, launch bounds and the
// values of named constants, and makes them instances of one template.
//
//     kernel large: .. $rows(64) ..         template <int rows> kernel f_variant: .. rows ..
//     kernel small: .. $rows(32) ..   =>    large = f_variant<64>;  small = f_variant<32>;
//
// Each instance stays a Function, with its own name, values, plan and remarks, so that no other
// pass or tool need know of templates. Kernels that differ in no value become one. Those of
// different nests stay apart, since a name or a line of the one would mislead in the other.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program merge_variants(ir::Program program, const PassContext& context);

// `instance` with the parameters, statements and locations of `model`, an instance of its template.
ir::Function modelled_on(const ir::Function& model, ir::Function instance);

}  // namespace heddle
