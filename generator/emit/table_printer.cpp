#include "generator/emit/table_printer.h"

#include <fmt/core.h>

#include "generator/emit/expr_printer.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

bool holds_table(const Function& host, const ConstantTable& table) {
  const auto is_its_address = [&](const Expr& it) {
    return as_call(it, Intrinsic::DeviceAddress) && uses(it, table.array);
  };
  return !any_expr(host.body, is_its_address) && used_vars(host.body).contains(table.array.name);
}

void print_table(const ConstantTable& table, const std::string& qualifier, const std::string& name,
                 CodeWriter& out) {
  const Identifiers none({});
  const ExprPrinter exprs(none, {});
  const auto values = mapped(table.values, [&](const Expr& it) { return exprs.converted(it); });
  const std::string head = fmt::format("{}const {} {}[{}] = ", qualifier,
                                       type_name(table.array.type.element()), name, values.size());
  out.line(head + layout::list("{", values, "}") + ";");
}

}  // namespace heddle
