#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "generator/support/pass.h"
#include "generator/tools/compile/slow_paths.h"

namespace heddle {

// The passes for a platform, in the order in which they run.
std::vector<Pass> passes_for(Platform platform);

struct Compiled {
  ir::Program normal;   // The serial function in normal form, from which hulls are worked out.
  ir::Program lowered;  // The launcher and its kernels, ready to print.
  SlowKernels slow_kernels;
  ir::Block planned;  // A GPU's launcher, when its kernels have their plans and are still nests.
};

using PassObserver = std::function<void(std::string_view pass, const ir::Program&)>;

// Runs and verifies each pass. Returns nothing when one of them refuses the function.
std::optional<Compiled> compile(ir::Function function, const PassContext& context,
                                const PassObserver& after_each = {});

}  // namespace heddle
