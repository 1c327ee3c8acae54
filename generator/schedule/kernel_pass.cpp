#include "generator/schedule/kernel_pass.h"

#include <algorithm>

#include "generator/analysis/bounds.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

Stmt KernelSite::with_body(Block body) const {
  Kernel changed = kernel;
  changed.body = std::move(body);
  return make(std::move(changed), location);
}

std::string KernelSite::label_for(const std::string& role) const {
  return kernel.label == "kernel" ? role : kernel.label + "_" + role;
}

void KernelSite::remark(std::string message) const {
  context.diagnostics.remark(location, std::move(message));
}

Stmt if_it_has_work(const Nest& nest, Kernel kernel, const SourceLocation& location) {
  kernel.body = nest.to_block();
  std::vector<Expr> has_work;
  for (size_t at = 0; at < nest.loops.size(); ++at) {
    const Expr test = at_most(1, *most_trips(nest.loops, at, kernel.body));
    if (std::ranges::find(has_work, test) == has_work.end()) has_work.push_back(test);
  }
  Stmt launch = make(std::move(kernel), location);
  const Expr condition = simplify(all_of(has_work));
  if (constant_value(condition) == 1) return launch;
  return make(IfThenElse{condition, {launch}});
}

Block either(const Expr& test, Block chosen, Block otherwise) {
  if (const auto decided = evaluate(test)) return *decided != 0 ? chosen : otherwise;
  return {make(IfThenElse{simplify(test), std::move(chosen), std::move(otherwise)})};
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
