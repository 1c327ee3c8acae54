#include "generator/gpu/tile/wide_atomics.h"

#include "generator/analysis/integers/polynomial.h"
#include "generator/parallelize/reductions/scatters.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

Block with_wide_adds(const Block& body, Names& names) {
  return rewrite_stmts(body, [&](const Stmt& stmt) -> Block {
    const auto* lanes = stmt.as<ForLoop>();
    if (!lanes || lanes->binding != Binding::Unrolled || evaluate(lanes->begin) != 0 ||
        evaluate(lanes->end) != vector_floats || exits_early(lanes->body)) {
      return {stmt};
    }
    ForLoop loop = *lanes;
    VarSet changing = computed_vars(loop.body);
    changing.merge(stored_arrays(loop.body));
    Block before;
    Block after;
    for (Stmt& it : loop.body) {
      const auto add = as_scatter_add(it);
      if (!add || add->array.type.scalar != Scalar::F32 || uses_any(add->subscript, changing) ||
          Polynomial(add->subscript).slope(loop.counter) != 1) {
        continue;
      }
      const Var terms = names.derived(add->array, "terms", vector_of(Scalar::F32, vector_floats));
      const Expr first = simplify(substitute(add->subscript, {{loop.counter.name, loop.begin}}));
      before.push_back(make(Declare{terms}));
      it = make(Store{terms, {loop.counter}, add->amount}, it.location());
      after.push_back(make(Evaluate{
          call(void_type, Intrinsic::AtomicAddVector, {address(add->array, {first}), terms})}));
    }
    before.push_back(make(loop, stmt.location()));
    append(before, after);
    return before;
  });
}

Block with_loads_streamed(const Block& body) {
  return rewrite_exprs(body, [](const Expr& expr) {
    const Call* it = as_call(expr, Intrinsic::Load);
    return it ? call(expr.type(), Intrinsic::LoadStreamed, it->arguments, it->template_arguments)
              : expr;
  });
}

}  // namespace heddle
