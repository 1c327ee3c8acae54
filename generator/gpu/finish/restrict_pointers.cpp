#include "generator/gpu/finish/restrict_pointers.h"

#include <utility>

#include "generator/parallelize/nests/outline_kernels.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// The launcher's own tests say so for every kernel, whichever pass made it.
VarSet possibly_identical(const Block& launcher) {
  VarSet pointers;
  visit_exprs(launcher, [&](const Expr& expr) {
    const auto* it = expr.as<Binary>();
    if (it && it->op == BinaryOp::Equal && it->left.type().is_pointer() &&
        !it->right.as<IntConst>())
      pointers.merge(used_vars(expr));
  });
  return pointers;
}

// The serial code around a reduction may have joined its kernel, and a resident one has many nests.
bool is_one_guarded_nest(const Kernel& kernel) {
  return kernel.root == RootOperation::Elements || kernel.root == RootOperation::Vectors ||
         kernel.root == RootOperation::Stencil || kernel.root == RootOperation::Transpose;
}

bool has_waits(const Block& body) {
  return contains_stmt<Barrier>(body) ||
         any_expr(body, [](const Expr& it) { return has(it, Trait::Syncs); });
}

}  // namespace

Program outline_with_pointers_restricted(Program program, const PassContext& /*context*/) {
  const VarSet identical = possibly_identical(program.host.body);
  return outline_restricting(std::move(program), [&](const Kernel& kernel, const Var& pointer) {
    return is_one_guarded_nest(kernel) && !kernel.is_last_resort &&
           !identical.contains(pointer.name) && (pointer.type.read_only || !has_waits(kernel.body));
  });
}

}  // namespace heddle
