#include "generator/parallelize/nests/kernel_pass.h"

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/sweeps.h"
#include "generator/normalize/invariance.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

using Tests = std::vector<Expr>;  // All must hold.

void add_once(const Expr& test, Tests& tests) {
  if (constant_value(test) != 1) append_once(tests, test);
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
      if (bodies_of(stmt).empty()) append_once(ways_, tests);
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

Block cleared_flag(const Var& flag, const Target& target) {
  const Expr one = constant(index_type, 1);
  return {make(Allocate{flag, {one}, Memory::Scratch}),
          target.platform == Platform::Cpu
              ? make(Store{flag, {constant(index_type, 0)}, constant(int_type, 0)})
              : make(Evaluate{call(void_type, Intrinsic::Clear, {flag, one})})};
}

Program rewrite_kernels(Program program, const PassContext& context,
                        const std::function<Block(KernelSite&)>& rewriter) {
  Names names(program.host);
  program.host.body = rewrite_kernels(program.host.body, names, context, rewriter);
  return program;
}

Block rewrite_kernels(const Block& launcher, Names& names, const PassContext& context,
                      const std::function<Block(KernelSite&)>& rewriter) {
  return rewrite_stmts(launcher, [&](const Stmt& stmt) -> Block {
    const auto* kernel = stmt.as<Kernel>();
    if (!kernel) return {stmt};
    KernelSite site{*kernel, nest_of(kernel->body), stmt.location(), names, context};
    const size_t heard = context.diagnostics.all().size();
    const Block heirs = rewriter(site);
    return with_remarks(heirs, *kernel, remarks_at(stmt.location(), heard, context));
  });
}

std::vector<Remark> remarks_at(const SourceLocation& location, size_t heard,
                               const PassContext& context) {
  std::vector<Remark> remarks;
  for (const Diagnostic& it : std::span(context.diagnostics.all()).subspan(heard)) {
    if (it.severity == Severity::Remark && it.location.file == location.file &&
        it.location.line == location.line && it.location.column == location.column)
      remarks.push_back({std::string(context.pass), it.message, !it.is_declined});
  }
  return remarks;
}

Block with_remarks(const Block& heirs, const Kernel& parent, const std::vector<Remark>& fresh) {
  if (parent.remarks.empty() && fresh.empty()) return heirs;
  // What a pass did to some variants is not said of the one that it left for later passes.
  const auto counters = [](const Kernel& it) {
    return mapped(nest_of(it.body).loops, &ForLoop::counter);
  };
  const auto is_left = [&](const Kernel& it) {
    return it.root == RootOperation::None && !it.plan && counters(it) == counters(parent);
  };
  const auto holds = [](const auto& all, const Remark& it) {
    return std::ranges::count(all, it) > 0;
  };
  bool has_variants = false;
  std::vector<Remark> held;
  for (const Kernel& it : stmts_in<Kernel>(heirs)) {
    has_variants |= !is_left(it);
    append(held, it.remarks);
  }
  return edit_stmts<Kernel>(heirs, [&](Kernel& heir) {
    const std::vector<Remark> own = std::exchange(heir.remarks, parent.remarks);
    for (const Remark& it : fresh) {
      const bool is_anothers =
          holds(held, it) ? !holds(own, it) : it.is_applied && has_variants && is_left(heir);
      if (!is_anothers) append_once(heir.remarks, it);
    }
  });
}

}  // namespace heddle
