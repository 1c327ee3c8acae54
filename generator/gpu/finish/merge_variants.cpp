#include "generator/gpu/finish/merge_variants.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "ir/rewrite.h"
#include "ir/text.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

const std::string& name_of(const Expr& constant) { return constant.as<IntConst>()->name; }

// `expr`, or the constant of its name.
Expr looked_up(const Expr& expr, const std::vector<Expr>& constants) {
  if (!expr.as<IntConst>()) return expr;
  const auto found = std::ranges::find(constants, name_of(expr), name_of);
  return found == constants.end() ? expr : *found;
}

// A kernel, split into what instances share and what they need not.
struct Variant {
  Function* kernel = nullptr;
  std::vector<Expr> constants;  // The bounds, and those whose name has only one value here.
  std::vector<Expr> bounds;
};

void add_constants(Variant& it) {
  std::set<std::string> ambiguous;
  it.constants = constants_in(it.kernel->body);
  for (const Expr& expr : it.constants) {
    if (looked_up(expr, it.constants) != expr) ambiguous.insert(name_of(expr));
  }
  std::erase_if(it.constants, [&](const Expr& expr) { return ambiguous.contains(name_of(expr)); });
  const auto add_bound = [&](std::string name, int value) {
    const auto means_else = [&](const Expr& bound) {
      return ambiguous.contains(name) || looked_up(bound, it.constants) != bound;
    };
    while (means_else(named_constant(name, value))) name.insert(0, "most_");
    const Expr& bound = it.bounds.emplace_back(named_constant(name, value));
    if (std::ranges::count(it.constants, bound) == 0) it.constants.push_back(bound);
  };
  add_bound("threads", it.kernel->threads);
  add_bound("resident_blocks", it.kernel->resident_blocks);
}

// The IR's own text, with numbers for names and nothing for the constants' values.
std::string shape_of(const Variant& it) {
  Block code;
  for (const Parameter& parameter : it.kernel->parameters)
    code.push_back(make(Declare{parameter.var}));
  for (const Expr& bound : it.bounds) code.push_back(make(Evaluate{bound}));
  append(code, rewrite_stmts(it.kernel->body, [](const Stmt& stmt) {
           return stmt.as<Comment>() ? Block{} : Block{stmt};
         }));
  code = rewrite_exprs(code, [&](const Expr& expr) {
    if (std::ranges::count(it.constants, expr) == 0) return expr;
    return Expr(ExprNode{expr.type(), IntConst{0, name_of(expr) + ".any"}});
  });
  const VarSet own = declared_vars(code);
  std::map<std::string, size_t> numbers;
  return to_text(rename_vars(code, [&](const Var& var) {
    if (!own.contains(var.name)) return var;
    const size_t number = numbers.try_emplace(var.name, numbers.size()).first->second;
    return Var{"own.." + std::to_string(number), var.type};
  }));
}

// Variants of one shape list their constants in one order.
void make_template(const std::vector<Variant>& variants, const std::string& name) {
  const Variant& first = variants.front();
  for (size_t at = 0; at < first.constants.size(); ++at) {
    const auto is_as_first = [&](const Variant& it) {
      return it.constants[at] == first.constants[at];
    };
    if (std::ranges::all_of(variants, is_as_first)) continue;
    for (const Variant& it : variants) it.kernel->template_parameters.push_back(it.constants[at]);
  }
  for (const Variant& it : variants) {
    it.kernel->template_name = name;
    for (const Expr& bound : it.bounds) {
      const bool varies = std::ranges::count(it.kernel->template_parameters, bound) > 0;
      it.kernel->launch_bounds.push_back(varies ? bound
                                                : constant(int_type, *constant_value(bound)));
    }
    *it.kernel = modelled_on(*first.kernel, *it.kernel);
  }
}

}  // namespace

Function modelled_on(const Function& model, Function instance) {
  instance.parameters = model.parameters;
  instance.location = model.location;
  instance.body = rewrite_exprs(
      model.body, [&](const Expr& it) { return looked_up(it, instance.template_parameters); });
  return instance;
}

Program merge_variants(Program program, const PassContext& /*context*/) {
  std::map<std::tuple<const SourceFile*, int, int, std::string>, std::vector<Variant>> families;
  std::map<std::string, std::string> replacements;
  for (Function& kernel : program.kernels) {
    Variant variant{&kernel};
    add_constants(variant);
    const SourceLocation& at = kernel.location;
    auto& family = families[{at.file.get(), at.line, at.column, shape_of(variant)}];
    const auto equal = std::ranges::find(family, variant.constants, &Variant::constants);
    if (equal == family.end()) {
      family.push_back(std::move(variant));
    } else {
      replacements[kernel.name] = equal->kernel->name;
      std::vector<Remark>& remarks = equal->kernel->remarks;
      for (const Remark& it : kernel.remarks) {
        if (std::ranges::count(remarks, it) == 0) remarks.push_back(it);
      }
    }
  }
  // In the kernels' order, since that of the families depends on addresses.
  std::map<const Function*, const std::vector<Variant>*> templates;
  for (const auto& [key, family] : families) {
    if (family.size() > 1) templates[family.front().kernel] = &family;
  }
  for (const auto& [first, family] : templates)
    make_template(*family, (templates.size() == 1 ? program.host.name : first->name) + "_variant");
  std::erase_if(program.kernels,
                [&](const Function& it) { return replacements.contains(it.name); });
  program.host.body = rewrite_stmts(program.host.body, [&](const Stmt& stmt) -> Block {
    if (!stmt.as<Launch>() || !replacements.contains(stmt.as<Launch>()->kernel)) return {stmt};
    Launch launch = *stmt.as<Launch>();
    launch.kernel = replacements.at(launch.kernel);
    return {make(std::move(launch), stmt.location())};
  });
  return program;
}

}  // namespace heddle
