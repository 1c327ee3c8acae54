// Which cells of a shared array each thread of a block touches. A condition that is not known at
// compile time is taken as true, since it can only switch lanes off.
#pragma once

#include <vector>

#include "generator/analysis/lanes/thread_values.h"
#include "generator/target/target.h"
#include "ir/stmt.h"

namespace heddle {

struct ThreadLayout {
  std::vector<ThreadValues> subscripts;
  ThreadValues is_active;  // Exact.
};

// One place in the kernel's text.
struct SharedAccess {
  // Just one, unless the loops around it do more than shift all threads alike.
  std::vector<ThreadLayout> layouts;
  int cells = 1;  // That a thread moves in one instruction.
  bool is_store = false;
};

std::vector<SharedAccess> shared_accesses(const ir::Kernel& kernel, const ir::Var& array,
                                          const Target& target);

}  // namespace heddle
