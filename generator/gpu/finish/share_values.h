// Drops a variable that repeats one in scope, and names a launch's shape after its kernel where the
// usual name is taken.
//
//     let team = team_for(n); kernel part [team]         let team = team_for(n); kernel part [team]
//     let team.2 = team_for(n); kernel apply [team.2] => kernel apply [team]
//     let team.3 = team_for(m); kernel sum [team.3]      let sum_team = team_for(m); ..
//
// Legal because nothing assigns either variable or what the value is made of, and the value reads
// no memory and no other thread's. Variables of different names both stay, since each tells
// something.
#pragma once

#include "generator/support/pass.h"

namespace heddle {

ir::Program share_values(ir::Program program, const PassContext& context);

}  // namespace heddle
