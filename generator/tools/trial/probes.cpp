#include "generator/tools/trial/probes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "generator/emit/expr_printer.h"
#include "generator/footprint/footprint.h"
#include "generator/target/card.h"
#include "generator/tools/trial/count_work.h"
#include "ir/intrinsics.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

const Type probe_type = record_named("heddle_trial::Probe&");

Stmt report(const char* callee, std::vector<Expr> arguments) {
  return make(Evaluate{call(void_type, callee, std::move(arguments))});
}

Expr below(const Expr& value, int64_t end) {
  return call(index_type, "heddle_trial::below", {value, constant(index_type, end)});
}

Expr checked_arithmetic(const Expr& expr) {
  const auto* it = expr.as<Binary>();
  const Type& type = expr.type();
  if (it == nullptr || !type.is_integer()) return expr;
  const auto checked = [&](char sign) {
    const std::string callee =
        fmt::format("heddle_trial::checked<'{}', {}>", sign, type_name(type));
    return type.is_signed() ? call(type, callee, {it->left, it->right}) : expr;
  };
  switch (it->op) {
    case BinaryOp::Add: return checked('+');
    case BinaryOp::Sub: return checked('-');
    case BinaryOp::Mul: return checked('*');
    case BinaryOp::Div:
    case BinaryOp::Mod:
      return binary(
          it->op, it->left,
          call(type, fmt::format("heddle_trial::divisor<{}>", type_name(type)), {it->right}));
    case BinaryOp::ShiftLeft:
    case BinaryOp::ShiftRight:
      return binary(it->op, it->left, below(it->right, int64_t{8} * type.element_bytes()));
    default: return expr;
  }
}

Block with_checked_local_arrays(const Block& body) {
  std::map<std::string, std::vector<Expr>> extents;
  visit_stmts(body, [&](const Stmt& stmt) {
    if (const auto* it = stmt.as<Allocate>(); it && it->memory != Memory::Scratch)
      extents[it->array.name] = it->extents;
  });
  const auto checked = [&](auto cell) {
    const std::vector<Expr>& own = extents[cell.array.name];
    for (size_t at = 0; at < own.size(); ++at)
      cell.subscripts[at] = below(cell.subscripts[at], evaluate(own[at]).value());
    return cell;
  };
  const Block with_loads = rewrite_exprs(body, [&](const Expr& expr) {
    return expr.as<Load>() ? Expr(ExprNode{expr.type(), checked(*expr.as<Load>())}) : expr;
  });
  return rewrite_stmts(with_loads, [&](const Stmt& stmt) -> Block {
    return {stmt.as<Store>() ? make(checked(*stmt.as<Store>())) : stmt};
  });
}

// A probe meets arguments on which the C is undefined or never ends, and must come back from them.
Block made_safe(const Block& body, const Var& probe) {
  const auto spending = [&](Block trip) {
    trip.insert(trip.begin(), report("heddle_trial::spend", {probe}));
    return trip;
  };
  const Block checked = with_checked_local_arrays(rewrite_exprs(body, checked_arithmetic));
  return rewrite_stmts(checked, [&](const Stmt& stmt) -> Block {
    if (const auto* loop = stmt.as<While>()) {
      return {make(While{loop->condition, spending(loop->body), loop->next})};
    }
    return {stmt.as<ForLoop>() ? map_bodies(stmt, spending) : stmt};
  });
}

// The launcher's tests and loops. It gives up at the first value that it would read from memory.
Block survey_of(const Program& lowered, const Var& probe) {
  const Block reporting = rewrite_stmts(lowered.host.body, [&](const Stmt& stmt) -> Block {
    if (const auto* launch = stmt.as<Launch>()) {
      const auto kernel = std::ranges::find(lowered.kernels, launch->kernel, &Function::name);
      return {report("heddle_trial::would_launch",
                     {probe, constant(int_type, kernel - lowered.kernels.begin())})};
    }
    if (const auto* it = stmt.as<Allocate>(); it && it->memory == Memory::Scratch) {
      return {make(Declare{it->array, constant(it->array.type, 0)})};
    }
    const auto* store = stmt.as<Store>();
    const bool has_effect = stmt.as<Evaluate>() || (store && store->array.type.is_pointer());
    return has_effect || stmt.as<Comment>() ? Block{} : Block{stmt};
  });
  return rewrite_exprs(simplify(reporting), [&](const Expr& expr) {
    const auto* helper = expr.as<Call>();
    const auto* cell = expr.as<Load>();
    if (helper && helper->intrinsic == Intrinsic::IsHealthy) return constant(bool_type, 1);
    if (helper && helper->intrinsic == Intrinsic::DeviceAddress) return constant(expr.type(), 0);
    if (as_call(expr, Intrinsic::AllocationOf) || as_call(expr, Intrinsic::Existing))
      return call(expr.type(), "heddle_trial::room_around<heddle::Span>", helper->arguments);
    if (!has(expr, Trait::TakesStream) && !(cell && cell->array.type.is_pointer())) return expr;
    return call(expr.type(), fmt::format("heddle_trial::unforeseeable<{}>", type_name(expr.type())),
                {probe});
  });
}

Block with_reversible_promises(const Function& normal, const Var& probe) {
  Names names(normal);
  return rewrite_stmts(normal.body, [&](const Stmt& stmt) -> Block {
    const auto* loop = stmt.as<ForLoop>();
    if (loop == nullptr || loop->binding != Binding::Promised) return {stmt};
    const Var trip = names.fresh("trip", loop->counter.type);
    const Expr is_reversed = call(bool_type, "heddle_trial::runs_backwards", {probe});
    Block body = {make(
        Declare{loop->counter, select(is_reversed, loop->end - 1 - (trip - loop->begin), trip)})};
    append(body, loop->body);
    return {make(ForLoop{trip, loop->begin, loop->end, std::move(body)})};
  });
}

// The product in `a * b + c`, `c - a * b` and their likes, if this is one.
const Expr* fusable_product(const Expr& expr) {
  const auto* sum = expr.as<Binary>();
  if (!sum || !expr.type().is_float() || (sum->op != BinaryOp::Add && sum->op != BinaryOp::Sub))
    return nullptr;
  for (const Expr* side : {&sum->left, &sum->right}) {
    if (side->as<Binary>() && side->as<Binary>()->op == BinaryOp::Mul) return side;
  }
  return nullptr;
}

Expr with_optional_fusing(const Expr& expr, const Var& probe) {
  const Expr* product = fusable_product(expr);
  if (product == nullptr) return expr;
  const Binary& sum = *expr.as<Binary>();
  const bool is_first = product == &sum.left;
  Expr factor = product->as<Binary>()->left;
  Expr term = is_first ? sum.right : sum.left;
  Expr& second = is_first ? term : factor;
  if (sum.op == BinaryOp::Sub) second = unary(UnaryOp::Negate, second);
  return call(expr.type(), fmt::format("heddle_trial::product_plus<{}>", type_name(expr.type())),
              {probe, factor, product->as<Binary>()->right, term});
}

Function probe_function(std::string name, const Function& like, const Var& probe,
                        const Block& body) {
  Function function{std::move(name), like.parameters, made_safe(body, probe)};
  function.parameters.insert(function.parameters.begin(), Parameter{{probe.name, probe_type}});
  function.tables = like.tables;
  return function;
}

}  // namespace

std::vector<Function> probes_for(const Subject& subject) {
  const Function& normal = subject.compiled.normal.host;
  const Program& lowered = subject.compiled.lowered;
  std::vector<Function> probes;
  Diagnostics about_drop_in;
  if (const std::optional<Function> footprint =
          footprint_of(normal, about_drop_in, FloatSums::Regrouped, TableReads::Reported)) {
    probes.push_back(
        probe_function("footprint", normal, footprint->parameters[0].var, footprint->body));
  }
  std::map<std::string, int> arguments;
  for (size_t at = 0; at < normal.parameters.size(); ++at) {
    arguments[normal.parameters[at].var.name] = subject.argument_numbers[at];
  }
  const Var probe = Names(normal).fresh("probe", probe_type);
  probes.push_back(probe_function("estimate", normal, probe,
                                  count_work(normal, arguments, probe, Precision::Rough)));
  probes.push_back(probe_function("count", normal, probe,
                                  count_work(normal, arguments, probe, Precision::Exact)));
  bool may_fuse = false;
  visit_exprs(normal.body, [&](const Expr& expr) { may_fuse |= fusable_product(expr) != nullptr; });
  if (subject.traits.has_promise || may_fuse) {
    const Block body =
        rewrite_exprs(with_reversible_promises(normal, probe),
                      [&](const Expr& expr) { return with_optional_fusing(expr, probe); });
    probes.push_back(probe_function("replay", normal, probe, body));
  }
  const Var surveyor = Names(lowered.host).fresh("probe", probe_type);
  probes.push_back(probe_function("survey", lowered.host, surveyor, survey_of(lowered, surveyor)));
  return probes;
}

std::set<int64_t> thresholds_in(const Function& launcher, const Target& target) {
  constexpr int64_t least = 8;  // Sizes below this are tried anyway.
  constexpr int64_t most = int64_t{1} << 30;
  std::set<int64_t> thresholds;
  visit_exprs(launcher.body, [&](const Expr& expr) {
    const auto* test = expr.as<Binary>();
    if (test == nullptr || !is_comparison(test->op)) return;
    for (const Expr& side : {test->left, test->right}) {
      const int64_t value = evaluate(on_card_of(target, side)).value_or(0);
      if (value >= least && value <= most) thresholds.insert(value);
    }
  });
  return thresholds;
}

}  // namespace heddle
