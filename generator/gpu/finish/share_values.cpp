#include "generator/gpu/finish/share_values.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "ir/intrinsics.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// Whether the operands alone decide the value. On the device only a record, such as a row's
// sections, is worth the registers that would keep it.
bool is_repeatable(const Expr& value, bool is_on_device) {
  bool is_so = !contains_expr<Load>(value);
  visit_exprs(value, [&](const Expr& it) {
    if (!it.as<Call>()) return;
    for (size_t at = 0; at < it.as<Call>()->arguments.size(); ++at)
      is_so &= use_of(*it.as<Call>(), at) == PointerUse::None;
    is_so &= !has(it, Trait::Syncs) && !as_call(it, Intrinsic::IsHealthy) &&
             (!is_on_device || it.type().form == Form::Record);
  });
  return is_so;
}

class Sharer {
 public:
  explicit Sharer(const Function& launcher)
      : names_(launcher), changed_(assigned_vars(launcher.body)) {
    for (const auto& [name, array] : stored_arrays(launcher.body)) {
      if (!array.type.is_pointer()) changed_.emplace(name, array);
    }
  }

  struct Scope {
    std::vector<Declare> values;
    bool is_on_device = false;
  };

  Block shared(Block block, Scope scope) {
    for (size_t at = 0; at < block.size();) {
      const Stmt stmt = block[at];
      const auto* it = stmt.as<Declare>();
      if (const Var* twin = it ? twin_of(*it, scope) : nullptr) {
        const auto rest = block.erase(block.begin() + static_cast<ptrdiff_t>(at));
        std::ranges::copy(rename({rest, block.end()}, it->var, *twin), rest);
        continue;
      }
      if (it && is_fixed(*it, scope)) scope.values.push_back(*it);
      block[at++] = map_bodies(stmt, [&](const Block& body) {
        return shared(body, stmt.as<Kernel>() ? Scope{.is_on_device = true} : scope);
      });
    }
    return block;
  }

  // `shapes` are the constants and the launches' shapes in scope, by what they are called.
  Block with_named_shapes(Block block, std::map<std::string, Expr> shapes) {
    for (const Expr& it : own_constants_in(block)) shapes.try_emplace(it.as<IntConst>()->name, it);
    std::string family;  // "untiled_", after the kernel "untiled_part".
    for (size_t at = 0; at < block.size(); ++at) {
      if (!block[at].as<Kernel>()) {
        block[at] = map_bodies(block[at],
                               [&](const Block& body) { return with_named_shapes(body, shapes); });
        continue;
      }
      const Kernel kernel = *block[at].as<Kernel>();
      const std::string role =
          kernel.label.substr(kernel.label.starts_with(family) ? family.size() : 0);
      family = kernel.label.substr(0, kernel.label.rfind('_') + 1);
      for (const Expr& shape : {kernel.grid, kernel.block}) {
        const auto* var = shape.as<Var>();
        const auto* number = shape.as<IntConst>();
        const std::string stem = var ? stem_of(var->name) : number ? number->name : "";
        if (stem.empty() || shapes.try_emplace(stem, shape).first->second == shape) continue;
        const std::string name = role + "_" + stem;
        if (number) {
          block = with_constant(block, shape, named_constant(name, number->value));
        } else if (declared_vars(block).contains(var->name)) {
          const Var renamed = names_.fresh(name, var->type);
          block = rename(block, *var, renamed);
          shapes.emplace(name, renamed);
        }
      }
    }
    return block;
  }

 private:
  bool is_fixed(const Declare& it, const Scope& scope) const {
    return it.value && !changed_.contains(it.var.name) && !uses_any(it.value, changed_) &&
           is_repeatable(it.value, scope.is_on_device);
  }

  const Var* twin_of(const Declare& it, const Scope& scope) const {
    if (!is_fixed(it, scope)) return nullptr;
    const std::string stem = stem_of(it.var.name);
    if (const auto* copied = it.value.as<Var>(); copied && stem_of(copied->name) == stem)
      return copied->type == it.var.type ? copied : nullptr;
    const auto found = std::ranges::find_if(scope.values, [&](const Declare& other) {
      return other.value == it.value && other.var.type == it.var.type &&
             stem_of(other.var.name) == stem;
    });
    return found == scope.values.end() ? nullptr : &found->var;
  }

  // In the block's own statements. A kernel has its own names.
  static Block with_constant(Block block, const Expr& from, const Expr& to) {
    for (Stmt& stmt : block) {
      stmt = map_operands(stmt, [&](const Expr& operand) {
        return rewrite_exprs(operand, [&](const Expr& it) { return it == from ? to : it; });
      });
    }
    return block;
  }

  Names names_;
  VarSet changed_;
};

}  // namespace

Program share_values(Program program, const PassContext& /*context*/) {
  Sharer sharer(program.host);
  program.host.body = sharer.with_named_shapes(sharer.shared(program.host.body, {}), {});
  return program;
}

}  // namespace heddle
