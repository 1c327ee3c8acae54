#pragma once

#include <functional>

#include "generator/analysis/nest.h"
#include "generator/driver/pass.h"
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
  void remark(std::string message) const;
};

// Replaces each kernel in the launcher by the statements that `rewriter` gives for it.
ir::Program rewrite_kernels(ir::Program program, const PassContext& context,
                            const std::function<ir::Block(KernelSite&)>& rewriter);

}  // namespace heddle
