// Gives every value the smallest scope that holds it, wherever the user declared its variable.
//
//   let t: f32                             for i in 0L .. n {
//   for i in 0L .. n {               =>      let k.2 = k + i * 2
//     t = x[i]                               let t = x[i]
//     y[k] = t * t; k = k + 2                y[k.2] = t * t
//   }                                      }
//
// Unrelated live ranges become separate variables, and parameters are no longer assigned. A
// declaration moves into a loop or branch when all that is read there was written there first. An
// integer that every iteration moves by the same amount is computed from the loop's counter.
#pragma once

#include "generator/support/pass.h"
#include "ir/program.h"

namespace heddle {

ir::Program privatize(ir::Program program, const PassContext& context);

}  // namespace heddle
