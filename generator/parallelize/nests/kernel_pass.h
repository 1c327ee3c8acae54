#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "generator/analysis/nest.h"
#include "generator/support/pass.h"
#include "ir/names.h"

namespace heddle {

// One kernel, as a pass meets it.
struct KernelSite {
  ir::Kernel kernel;
  Nest nest;  // Of the kernel's body.
  ir::SourceLocation location;
  ir::Names& names;
  const PassContext& context;

  // The kernel as a statement, around `body`.
  ir::Stmt with_body(ir::Block body) const;
  ir::Block unchanged() const { return {with_body(kernel.body)}; }
  // For one of the kernels that take this one's place.
  std::string label_for(const std::string& role) const;
  // Say what was done to the kernel, and what was not.
  void remark(std::string message) const;
  void decline(std::string message) const;
};

// `kernel` around the nest, behind the test that it would change something: that the loops
// around one of its effects have trips, whether or not they are parallel.
ir::Stmt if_it_has_work(const Nest& nest, ir::Kernel kernel, const ir::SourceLocation& location);

// Launcher code that runs one of two variants, and only that one where the test is decided.
ir::Block either(const ir::Expr& test, ir::Block chosen, ir::Block otherwise,
                 ir::BranchRole role = ir::BranchRole::Variant);

// Launcher code for an int of scratch memory that starts as zero.
ir::Block cleared_flag(const ir::Var& flag, const Target& target);

// Replaces each kernel in the launcher by the statements that `rewriter` gives for it.
ir::Program rewrite_kernels(ir::Program program, const PassContext& context,
                            const std::function<ir::Block(KernelSite&)>& rewriter);
ir::Block rewrite_kernels(const ir::Block& launcher, ir::Names& names, const PassContext& context,
                          const std::function<ir::Block(KernelSite&)>& rewriter);

// A kernel keeps what the passes have said of it, and of the kernels that it came from.
// Those that the running pass has made at `location`, after the first `heard` diagnostics.
std::vector<ir::Remark> remarks_at(const ir::SourceLocation& location, size_t heard,
                                   const PassContext& context);

// Gives the kernels in `heirs`, which take the place of `parent`, its remarks and the `fresh` ones.
// A fresh one that some of them hold already is theirs alone.
ir::Block with_remarks(const ir::Block& heirs, const ir::Kernel& parent,
                       const std::vector<ir::Remark>& fresh);

}  // namespace heddle
