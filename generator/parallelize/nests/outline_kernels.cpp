#include "generator/parallelize/nests/outline_kernels.h"

#include <map>

#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

std::vector<Parameter> variables_of(const Function& function) {
  std::vector<Parameter> variables = function.parameters;
  visit_stmts(function.body, [&](const Stmt& stmt) {
    if (const auto* declare = stmt.as<Declare>()) variables.push_back({declare->var});
    if (const auto* allocate = stmt.as<Allocate>()) variables.push_back({allocate->array});
    if (const auto* loop = stmt.as<ForLoop>()) variables.push_back({loop->counter});
  });
  return variables;
}

}  // namespace

Program outline_kernels(Program program, const PassContext& /*context*/) {
  const std::vector<Parameter> variables = variables_of(program.host);
  std::map<std::string, int> label_counts;
  program.host.body = rewrite_stmts(program.host.body, [&](const Stmt& stmt) -> Block {
    const auto* kernel = stmt.as<Kernel>();
    if (!kernel) return {stmt};

    std::string name = program.host.name + "_" + kernel->label;
    if (const int count = ++label_counts[kernel->label]; count > 1) name += std::to_string(count);
    Function function{name,
                      {},
                      kernel->body,
                      stmt.location(),
                      kernel->summary,
                      kernel->threads,
                      kernel->resident_blocks,
                      kernel->plan,
                      kernel->remarks};
    Launch launch{name,
                  kernel->grid,
                  kernel->block,
                  {},
                  kernel->is_last_resort,
                  kernel->is_cooperative,
                  kernel->shared_bytes};
    VarSet needed = free_vars(kernel->body);
    for (const Parameter& variable : variables) {
      // Another version of the code may have a variable of this name and another type.
      const auto found = needed.find(variable.var.name);
      if (found == needed.end() || found->second.type != variable.var.type) continue;
      needed.erase(found);
      function.parameters.push_back(variable);
      launch.arguments.emplace_back(variable.var);
    }
    program.kernels.push_back(std::move(function));
    return {make(std::move(launch), stmt.location())};
  });
  return program;
}

}  // namespace heddle
