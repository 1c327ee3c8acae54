// A team is the threads that run one iteration of a kernel's parallel loops together: a few lanes
// of a warp, or a whole block. The launcher sizes it to the sweeps.
#pragma once

#include "generator/analysis/sweeps.h"
#include "generator/parallelize/nests/kernel_pass.h"

namespace heddle {

// Of a team that strides along its sweeps.
inline constexpr int most_streaming_threads = 256;

// Declares the shape of a block whose teams give each thread about `cells` of `length` iterations.
ir::Var declare_team(ir::Block& launcher, const ir::Expr& length, int cells, int most_threads,
                     ir::Names& names);
ir::Var declare_streaming_team(ir::Block& launcher, const MainSweep& sweep, ir::Names& names);

ir::Expr threads_in(const ir::Var& team);
// Nothing if they depend on the arguments.
std::optional<int64_t> fixed_threads_in(const ir::Expr& team, const ir::Block& launcher);

// A kernel like the site's, whose teams stride along the sweeps of `nest`.
ir::Kernel streaming_kernel(const KernelSite& site, const Nest& nest, const ir::Var& team);

}  // namespace heddle
