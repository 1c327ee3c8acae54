#include "generator/parallelize/nests/outline_kernels.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

std::vector<Parameter> variables_of(const Function& function) {
  std::vector<Parameter> variables = function.parameters;
  visit_stmts(function.body, [&](const Stmt& stmt) {
    if (const Var* var = declared_by(stmt)) variables.push_back({*var});
  });
  return variables;
}

// What the kernel stores to, itself or through a helper. Scratch goes by the value that it is for.
std::vector<std::string> results_of(const Kernel& kernel, const Function& host) {
  VarSet written = stored_arrays(kernel.body);
  for (const Evaluate& effect : stmts_in<Evaluate>(kernel.body)) {
    const std::vector<Expr> arguments = operands_of(effect.call);
    if (const auto* cell = arguments.empty() ? nullptr : arguments.front().as<Address>())
      written.emplace(cell->array.name, cell->array);
  }
  std::vector<std::string> results;
  for (const auto& [name, var] : free_vars(kernel.body)) {
    if (!written.contains(name) || var.type.read_only) continue;
    const std::string stem = stem_of(name);
    const bool is_users = std::ranges::count(host.parameters, var, &Parameter::var) > 0;
    results.push_back(is_users ? stem : stem.substr(0, stem.rfind('_')));
  }
  return results;
}

// Kernels that share a label are told apart by their results, and only then by numbers.
std::string name_for(const Kernel& kernel, const Function& host, std::set<std::string>& taken) {
  const std::string plain = host.name + "_" + kernel.label;
  const std::vector<std::string> results = results_of(kernel, host);
  std::string name = plain;
  for (size_t tries = 0; !taken.insert(name).second; ++tries) {
    name = plain + "_" +
           (tries < results.size() ? results[tries] : std::to_string(tries - results.size() + 2));
  }
  return name;
}

}  // namespace

Program outline_restricting(Program program, const PointerTest& is_restrict) {
  const std::vector<Parameter> variables = variables_of(program.host);
  std::set<std::string> names;
  program.host.body = rewrite_stmts(program.host.body, [&](const Stmt& stmt) -> Block {
    const auto* kernel = stmt.as<Kernel>();
    if (!kernel) return {stmt};

    const std::string name = name_for(*kernel, program.host, names);
    Function function{name,
                      {},
                      kernel->body,
                      stmt.location(),
                      kernel->summary,
                      kernel->threads,
                      kernel->resident_blocks,
                      kernel->plan,
                      kernel->remarks};
    Launch launch{name, kernel->grid,           kernel->block,
                  {},   kernel->is_last_resort, kernel->is_cooperative};
    VarSet needed = free_vars(kernel->body);
    for (const Parameter& variable : variables) {
      // Another version of the code may have a variable of this name and another type.
      const auto found = needed.find(variable.var.name);
      if (found == needed.end() || found->second.type != variable.var.type) continue;
      needed.erase(found);
      function.parameters.emplace_back(variable).is_restrict =
          variable.var.type.is_pointer() && is_restrict(*kernel, variable.var);
      launch.arguments.emplace_back(variable.var);
    }
    program.kernels.push_back(std::move(function));
    return {make(std::move(launch), stmt.location())};
  });
  return program;
}

Program outline_kernels(Program program, const PassContext& /*context*/) {
  return outline_restricting(std::move(program), [](const Kernel&, const Var&) { return false; });
}

}  // namespace heddle
