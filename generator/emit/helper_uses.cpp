#include "generator/emit/helper_uses.h"

#include <llvm/ADT/StringRef.h>

#include "generator/emit/checked_calls.h"
#include "generator/emit/expr_printer.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {

using namespace ir;

HelperNames helpers_of(const Function& function, const PrintStyle& style) {
  HelperNames names;
  const auto add = [&](llvm::StringRef spelling) {
    if (spelling.consume_front("heddle::")) names.insert(spelling.str());
  };
  const auto add_type = [&](const Type& type) {
    add(type.form == Form::Vector ? "heddle::Vector" : type.record);
  };
  const auto add_expr = [&](const Expr& expr) {
    add_type(expr.type());
    const Expr printed = as_helper_call(expr);
    if (const auto* it = printed.as<Call>()) add(spelling_of(*it, style.is_for_cpu));
  };
  for (const Parameter& it : function.parameters) add_type(it.var.type);
  for (const Expr& it : function.launch_bounds) visit_exprs(it, add_expr);
  visit_exprs(function.body, add_expr);
  visit_stmts(function.body, [&](const Stmt& stmt) {
    if (const Expr made = call_in(stmt)) add_expr(made);
    if (const auto* it = stmt.as<Declare>()) add_type(it->var.type);
    if (const auto* it = stmt.as<Allocate>(); it && it->memory == Memory::Scratch) {
      if (!style.is_for_cpu || !fits_stack(*it))
        names.insert(style.is_for_cpu ? "Buffer" : "Scratch");
    }
    if (const auto* it = stmt.as<Launch>()) {
      if (it->is_cooperative) names.insert("launch_together");
      if (style.is_for_cpu && !it->grid.type().is_integer()) names.insert("launch");
    }
  });
  const bool is_bounded = !style.is_for_cpu && style.dialect.bounds_resident_blocks;
  if (is_bounded && function.threads * function.resident_blocks > threads_on_any_card)
    names.insert("resident");
  return names;
}

HelperNames helpers_of(const Program& program, const PrintStyle& style) {
  HelperNames names =
      helpers_of(style.is_for_cpu ? program.host : with_checked_calls(program.host), style);
  for (const Function& kernel : program.kernels) names.merge(helpers_of(kernel, style));
  return names;
}

}  // namespace heddle
