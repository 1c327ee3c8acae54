#include "generator/schedule/kernel_pass.h"

#include "ir/rewrite.h"

namespace heddle {

using namespace ir;

Stmt KernelSite::with_body(Block body) const {
  Kernel changed = kernel;
  changed.body = std::move(body);
  return make(std::move(changed), location);
}

void KernelSite::remark(std::string message) const {
  context.diagnostics.remark(location, std::move(message));
}

Program rewrite_kernels(Program program, const PassContext& context,
                        const std::function<Block(KernelSite&)>& rewriter) {
  Names names(program.host);
  program.host.body = rewrite_stmts(program.host.body, [&](const Stmt& stmt) -> Block {
    const auto* kernel = stmt.as<Kernel>();
    if (!kernel) return {stmt};
    KernelSite site{*kernel, nest_of(kernel->body), stmt.location(), names, context};
    return rewriter(site);
  });
  return program;
}

}  // namespace heddle
