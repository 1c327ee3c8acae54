#include "generator/parallelize/nests/place_tables.h"

#include <set>
#include <utility>

#include "ir/intrinsics.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

const Call* as_fetch(const Expr& expr) { return as_call(expr, Intrinsic::Fetch); }

// Its name is that of no kernel and no other table.
Var file_level_name(const Program& program, const Var& table, std::set<std::string>& taken) {
  const std::string stem = program.host.name + "_" + stem_of(table.name);
  std::string name = stem;
  for (int number = 2; !taken.insert(name).second; ++number)
    name = stem + "_" + std::to_string(number);
  return {name + ".table", table.type};
}

Block with_own_reads(const Block& launcher, const Var& table, const Var& own) {
  return rewrite_exprs(launcher, [&](const Expr& expr) {
    const Address* cell = as_fetch(expr) ? as_fetch(expr)->arguments[0].as<Address>() : nullptr;
    return cell && cell->array == table ? load(own, cell->subscripts) : expr;
  });
}

}  // namespace

Program place_tables(Program program, const PassContext& context) {
  Function& host = program.host;
  if (host.tables.empty()) return program;
  Names names(host);
  std::set<std::string> taken;
  for (const Function& kernel : program.kernels) taken.insert(kernel.name);
  for (const auto& [table, values] : std::exchange(host.tables, {})) {
    const Var shared = file_level_name(program, table, taken);
    bool is_shared = false;
    for (Function& kernel : program.kernels) {
      is_shared |= used_vars(kernel.body).contains(table.name);
      kernel.body = rename(kernel.body, table, shared);
    }
    Var own = table;
    if (context.target.platform != Platform::Cpu) {
      own = names.fresh(table.name, table.type);
      host.body = with_own_reads(host.body, table, own);
      if (used_vars(host.body).contains(table.name)) {
        const Expr address = call(table.type, Intrinsic::DeviceAddress, {shared});
        host.body.insert(host.body.begin(), make(Declare{table, address}));
        is_shared = true;
      }
    }
    if (is_shared) host.tables.push_back({shared, values});
    if (used_vars(host.body).contains(own.name)) host.tables.push_back({own, values});
  }
  if (!any_expr(host.body, as_fetch)) {
    std::erase_if(program.caveats,
                  [](const Caveat& it) { return it.kind == CaveatKind::WaitsForStream; });
  }
  return program;
}

}  // namespace heddle
