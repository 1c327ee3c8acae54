#include "generator/parallelize/nests/kernel_pass.h"

#include <algorithm>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/sweeps.h"
#include "generator/normalize/invariance.h"
#include "generator/parallelize/nests/remarks.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {

using namespace ir;

namespace {

using Tests = std::vector<Expr>;  // All must hold.

void add_once(const Expr& test, Tests& tests) {
  if (constant_value(test) != 1 && std::ranges::count(tests, test) == 0) tests.push_back(test);
}

// Finds what must hold of the parameters for a kernel's threads to change anything.
class WorkFinder {
 public:
  explicit WorkFinder(const Block& kernel) : kernel_(kernel), launcher_(kernel) {
    search(kernel, {});
  }

  // What all the effects need, and then what else any one of them does.
  Expr condition() const {
    Tests shared = ways_.empty() ? Tests() : ways_.front();
    for (const Tests& way : ways_)
      std::erase_if(shared, [&](const Expr& it) { return std::ranges::count(way, it) == 0; });
    Expr any = constant(bool_type, 0);
    for (Tests way : ways_) {
      std::erase_if(way, [&](const Expr& it) { return std::ranges::count(shared, it) > 0; });
      any = binary(BinaryOp::Or, any, all_of(way));
    }
    shared.push_back(any);
    return simplify(all_of(shared));
  }

 private:
  void search(const Block& block, const Tests& outer) {
    for (const Stmt& stmt : block) {
      if (!writes_memory({stmt}) && !contains_stmt<Reduce>({stmt})) continue;
      Tests tests = outer;
      const auto* loop = stmt.as<ForLoop>();
      const auto* branch = stmt.as<IfThenElse>();
      if (loop) {
        loops_.push_back(*loop);
        const auto trips = most_trips(loops_, loops_.size() - 1, kernel_);
        if (trips) add_once(at_most(1, *trips), tests);
      } else if (branch && branch->else_body.empty() && launcher_.is_parameter(branch->condition) &&
                 is_speculable(branch->condition)) {
        add_once(branch->condition, tests);
      }
      if (bodies_of(stmt).empty() && std::ranges::count(ways_, tests) == 0) ways_.push_back(tests);
      for (const Block* body : bodies_of(stmt)) search(*body, tests);
      if (loop) loops_.pop_back();
    }
  }

  const Block& kernel_;
  const Domain launcher_;
  std::vector<ForLoop> loops_;  // Around the statement in hand.
  std::vector<Tests> ways_;     // What each effect needs.
};

}  // namespace

Stmt KernelSite::with_body(Block body) const {
  Kernel changed = kernel;
  changed.body = std::move(body);
  return make(std::move(changed), location);
}

std::string KernelSite::label_for(const std::string& role) const {
  return kernel.label == "kernel" ? role : kernel.label + "_" + role;
}

void KernelSite::decline(std::string message) const {
  context.diagnostics.decline(location, std::move(message));
}

void KernelSite::remark(std::string message) const {
  context.diagnostics.remark(location, std::move(message));
}

Stmt if_it_has_work(const Nest& nest, Kernel kernel, const SourceLocation& location) {
  kernel.body = nest.to_block();
  const Expr condition =
      nest.loops.empty() ? constant(bool_type, 1) : WorkFinder(kernel.body).condition();
  Stmt launch = make(std::move(kernel), location);
  if (constant_value(condition) == 1) return launch;
  return make(IfThenElse{condition, {launch}, {}, BranchRole::HasWork});
}

Block either(const Expr& test, Block chosen, Block otherwise, BranchRole role) {
  if (const auto decided = evaluate(test)) return *decided != 0 ? chosen : otherwise;
  return {make(IfThenElse{simplify(test), std::move(chosen), std::move(otherwise), role})};
}

Program rewrite_kernels(Program program, const PassContext& context,
                        const std::function<Block(KernelSite&)>& rewriter) {
  Names names(program.host);
  program.host.body = rewrite_stmts(program.host.body, [&](const Stmt& stmt) -> Block {
    const auto* kernel = stmt.as<Kernel>();
    if (!kernel) return {stmt};
    KernelSite site{*kernel, nest_of(kernel->body), stmt.location(), names, context};
    const size_t heard = context.diagnostics.all().size();
    const Block heirs = rewriter(site);
    return with_remarks(heirs, *kernel, remarks_at(stmt.location(), heard, context));
  });
  return program;
}

}  // namespace heddle
