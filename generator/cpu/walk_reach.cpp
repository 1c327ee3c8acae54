#include "generator/cpu/walk_reach.h"

#include <algorithm>
#include <utility>

#include "generator/analysis/reduce_ops.h"
#include "generator/parallelize/guards/reach.h"
#include "generator/support/errors.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

bool has_parallel_loop(const Block& code) {
  return std::ranges::count(stmts_in<ForLoop>(code), Binding::Parallel, &ForLoop::binding) > 0;
}

Block in_kernels(const Block& walk) {
  Block code;
  for (const Stmt& stmt : walk) {
    if (const auto* note = stmt.as<Reduce>()) {
      append(code, in_sequence(*note));
    } else if (stmt.as<ForLoop>()) {
      const Stmt loop = map_bodies(stmt, [](const Block& body) {
        return with_binding(body, Binding::Parallel, Binding::Serial);
      });
      const Kernel kernel{.label = "reach", .body = {loop}, .root = RootOperation::Reach};
      const Expr has_work = less(stmt.as<ForLoop>()->begin, stmt.as<ForLoop>()->end);
      code.push_back(make(IfThenElse{has_work, {make(kernel, stmt.location())}}));
    } else {
      code.push_back(map_bodies(stmt, in_kernels));
    }
  }
  return code;
}

// The guard's loose conditions on the spans that the subscripts' form allows, or false.
Expr by_form(const LooseGuard& guard) {
  Substitution spans;
  for (const MeasuredArray& it : guard.arrays) {
    if (!it.loose.by_form) return constant(bool_type, 0);
    spans[it.span.name] = it.loose.by_form;
  }
  return substitute(guard.loose, spans);
}

Block walking(const LooseGuard& guard, const Var& are_apart) {
  Substitution spans;
  for (const MeasuredArray& it : guard.arrays)
    spans[it.span.name] =
        call(it.span.type, Intrinsic::SpanBetween, {it.loose.array, it.first, it.last});
  const Stmt test = make(Assign{are_apart, substitute(guard.loose, spans)});
  return concat({guard.start, in_kernels(*guard.walk), {test}});
}

Block tested(const LooseGuard& guard, Names& names, Diagnostics& diagnostics) {
  if (!has_parallel_loop(guard.kernels)) return guard.otherwise;
  const Expr is_plain = by_form(guard);
  if (!guard.walk && constant_value(is_plain)) {
    const std::string array = stem_of(guard.arrays.front().loose.array.name);
    const std::string why =
        "only the loop itself finds out which cells of '" + array +
        "' it uses, so on a CPU no test shows that they overlap no other array; 'restrict' says so";
    diagnostics.report(one_thread_warning(guard.otherwise.back().location(), {{{}, why}}));
    return guard.otherwise;
  }
  const Var are_apart = names.fresh("are_apart", bool_type);
  Block code = {make(Declare{are_apart, is_plain})};
  const Expr is_unsure =
      all_of({guard.exact,
              constant_value(is_plain) ? constant(bool_type, 1) : unary(UnaryOp::Not, are_apart)});
  if (guard.walk) code.push_back(make(IfThenElse{simplify(is_unsure), walking(guard, are_apart)}));
  code.push_back(make(IfThenElse{simplify(all_of({guard.exact, are_apart})), guard.kernels,
                                 guard.otherwise, BranchRole::Guard}));
  return code;
}

}  // namespace

Program walk_reach(Program program, const PassContext& context) {
  return rewrite_loose_guards(std::move(program), context.target,
                              [&](const LooseGuard& guard, Names& names) {
                                return tested(guard, names, context.diagnostics);
                              });
}

}  // namespace heddle
