#include "generator/emit/table_printer.h"

#include <fmt/core.h>

#include <vector>

#include "generator/emit/expr_printer.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {

using namespace ir;

bool holds_table(const Function& host, const ConstantTable& table) {
  bool is_on_device = false;
  visit_exprs(host.body, [&](const Expr& expr) {
    const auto* it = expr.as<Call>();
    is_on_device |= it && it->intrinsic == Intrinsic::DeviceAddress && uses(expr, table.array);
  });
  return !is_on_device && used_vars(host.body).contains(table.array.name);
}

void print_table(const ConstantTable& table, const std::string& qualifier, const std::string& name,
                 CodeWriter& out) {
  const Identifiers none({});
  const ExprPrinter exprs(none, {});
  std::vector<std::string> values;
  values.reserve(table.values.size());
  for (const Expr& value : table.values) values.push_back(exprs.converted(value));
  const std::string head = fmt::format("{}const {} {}[{}] = ", qualifier,
                                       type_name(table.array.type.element()), name, values.size());
  out.line(head + layout::list("{", values, "}") + ";");
}

}  // namespace heddle
