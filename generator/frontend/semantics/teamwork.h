// Tells whether a team of threads comes to the same result as one thread that runs its code once.
//
// Each thread runs all of the code but its shares: loops and blocks that are dealt out. So the rest
// may change only what is the thread's own, and nothing may read what an earlier share, or
// iteration, left there. The exception is a total that each thread gathers and then adds to one
// that they all have:
//
//   mine = 0;  share { for i: mine += x[i] }  total += mine
#pragma once

#include <map>
#include <optional>
#include <string>

#include "ir/stmt.h"

namespace heddle::frontend {

// A share stands in the team's code as a branch on a variable of its own. By that variable's name,
// whether it deals its iterations in turn, so that the program knows which thread has which.
using Shares = std::map<std::string, bool>;

// Why the result depends on the team, if it may. What `code` declares is each thread's own.
std::optional<std::string> dependence_on_team(const ir::Block& code, const Shares& shares);

// The code for one thread.
ir::Block without_shares(const ir::Block& code, const Shares& shares);

}  // namespace heddle::frontend
