#include "generator/tools/explain/forecast.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "generator/analysis/nest.h"
#include "generator/gpu/plan/cost/predict.h"
#include "generator/gpu/plan/cost/typical_sizes.h"
#include "generator/support/errors.h"
#include "generator/tools/compile/plain_text.h"
#include "ir/intrinsics.h"
#include "ir/names.h"
#include "ir/rewrite.h"

namespace heddle::explain {
namespace {

using namespace cost;
using namespace ir;
using WayVisitor = std::function<void(const Stmt&, const Way&)>;

void visit_ways(const Block& block, Way way, const VarSet& assigned, const WayVisitor& visitor) {
  for (const Stmt& stmt : block) {
    if (stmt.as<Kernel>() || stmt.as<Launch>()) {
      visitor(stmt, way);
    } else if (const auto* it = stmt.as<Declare>()) {
      if (!assigned.contains(it->var.name)) way.declared.push_back(stmt);
    } else if (const auto* it = stmt.as<Allocate>()) {
      // Scratch of no cells is null.
      way.declared.push_back(make(Declare{it->array, it->extents.front()}));
    } else if (const auto* it = stmt.as<IfThenElse>()) {
      Way inside = way;
      inside.tests.push_back(it->condition);
      visit_ways(it->then_body, inside, assigned, visitor);
      inside = way;
      (it->has_fallback() ? inside.failed_guards : inside.tests)
          .push_back(unary(UnaryOp::Not, it->condition));
      visit_ways(it->else_body, inside, assigned, visitor);
      if (!it->then_body.empty() && it->then_body.back().as<Exit>()) way = inside;
    } else if (const auto* it = stmt.as<ForLoop>()) {
      Way inside = way;
      inside.declared.push_back(make(Declare{it->counter, (it->begin + it->end) / 2}));
      // The slices of a grid count as one launch.
      if (!it->step) inside.times = way.times * maximum(trip_count(*it), constant(index_type, 0));
      visit_ways(it->body, inside, assigned, visitor);
    } else if (const auto* it = stmt.as<While>()) {
      Way inside = way;
      inside.times = call(index_type, Intrinsic::Unknown, {});
      visit_ways(it->body, inside, assigned, visitor);
    }
  }
}

void visit_ways(const Function& launcher, const WayVisitor& visitor) {
  visit_ways(launcher.body, {}, assigned_vars(launcher.body), visitor);
}

std::optional<double> launches_by(const Way& way, Sizes sizes) {
  sizes.define_all(way.declared);
  return sizes.value_of(select(binary(BinaryOp::And, all_of(way.tests), all_of(way.failed_guards)),
                               way.times, constant(index_type, 0)));
}

Sizes given_sizes(const Function& launcher, const std::map<std::string, long double>& arguments,
                  const Target& target) {
  Sizes sizes(target);
  for (const Parameter& it : launcher.parameters) {
    const Type& type = it.var.type;
    const auto found = arguments.find(stem_of(it.var.name));
    if (found == arguments.end() || !type.is_value()) continue;
    const long double number = type.is_integer() ? std::floor(found->second) : found->second;
    const long double limit = std::exp2(8.0L * type.element_bytes() - (type.is_signed() ? 1 : 0));
    if (type.is_integer() && (number >= limit || number < (type.is_signed() ? -limit : 0))) {
      throw UsageError(fmt::format("'--arg {}' gives {}, which its type in '{}' cannot hold",
                                   found->first, number, launcher.name));
    }
    sizes.set(it.var, {number});
  }
  return sizes;
}

SizeList listed(const Function& launcher, const Sizes& sizes) {
  SizeList list;
  for (const Parameter& it : launcher.parameters) {
    const auto value = it.var.type.is_integer() ? sizes.value_of(it.var) : std::nullopt;
    if (value) list.emplace_back(stem_of(it.var.name), *value);
  }
  return list;
}

}  // namespace

std::vector<Fallback> fallbacks_of(const Compiled& compiled,
                                   const std::map<std::string, long double>& arguments,
                                   const Target& target) {
  const Program& program = compiled.lowered;
  std::vector<Fallback> fallbacks;
  visit_ways(program.host, [&](const Stmt& stmt, Way way) {
    const Launch& launch = *stmt.as<Launch>();
    const auto slow = compiled.slow_kernels.find(launch.kernel);
    if (slow == compiled.slow_kernels.end()) return;
    Fallback& it = fallbacks.emplace_back();
    visit_stmts(std::ranges::find(program.kernels, launch.kernel, &Function::name)->body,
                [&](const Stmt& each) {
                  if (each.as<ForLoop>() || each.as<While>())
                    it.loops.insert(place_of(each.location()));
                });
    if (slow->second.is_gated) {
      it.causes = {"its data fails a test on the device"};
      return;
    }
    if (way.failed_guards.empty() && launch.is_last_resort) std::swap(way.failed_guards, way.tests);
    if (way.failed_guards.empty()) return;
    Sizes sizes = given_sizes(program.host, arguments, target);
    sizes.define_all(way.declared);
    it.is_certain =
        sizes.value_of(all_of(way.failed_guards)) == 1 && sizes.value_of(all_of(way.tests)) != 0;
    for (const Claim& cause : parts_of({way.failed_guards.back()}, false)) {
      if (sizes.value_of(cause.test) != (cause.holds ? 1 : 0) && it.is_certain) continue;
      const bool is_overlap =
          any_expr(cause.test, [](const Expr& part) { return as_call(part, Intrinsic::Apart); });
      append_once(it.causes, is_overlap ? "arrays overlap" : in_words(cause, {}));
    }
  });
  return fallbacks;
}

void Forecaster::watch(const Program& program) {
  visit_ways(program.host, [&](const Stmt& stmt, const Way& way) {
    const auto* kernel = stmt.as<Kernel>();
    if (kernel && kernel->plan) planned_.try_emplace(kernel->plan.get(), *kernel, way);
  });
}

std::optional<Forecast> Forecaster::forecast_for(const Function& kernel, const Function& launcher,
                                                 Sizes sizes) const {
  const auto found = planned_.find(kernel.plan.get());
  const bool has_plan = found != planned_.end();
  if (sizes.target().platform == Platform::Cpu || (!has_plan && kernel.threads > 1)) return {};
  Forecast forecast{listed(launcher, sizes)};
  if (has_plan) sizes.define_all(found->second.second.declared);
  const Prediction it =
      predict(has_plan ? found->second.first : Kernel{.body = kernel.body}, sizes);
  forecast.seconds = it.seconds();
  forecast.limit = it.limit();
  forecast.guesses_trips = it.guesses_trips;
  for (const auto [name, seconds] : llvm::zip(limit_names, it.limits))
    forecast.limits.emplace_back(name, seconds);
  return forecast;
}

void Forecaster::fill_in(LauncherReport& report, const Block& formed, const Program& lowered,
                         const std::map<std::string, long double>& arguments,
                         const Target& target) const {
  const Function& launcher = lowered.host;
  const TypicalSizes typical(formed, given_sizes(launcher, arguments, target));
  for (const Parameter& it : launcher.parameters) {
    if (it.var.type.is_value()) report.scalars.push_back(stem_of(it.var.name));
  }
  const Sizes usual = typical.passing(launcher.expected, {}).value_or(typical.usual());
  if (!arguments.empty()) {
    report.arguments = listed(launcher, usual);
    for (KernelReport& it : report.kernels) it.launches = 0;
  }
  visit_ways(launcher, [&](const Stmt& stmt, const Way& way) {
    const auto kernel =
        std::ranges::find(lowered.kernels, stmt.as<Launch>()->kernel, &Function::name);
    KernelReport& it = report.kernels[kernel - lowered.kernels.begin()];
    const auto launches = launches_by(way, usual);
    it.launches = it.launches && launches ? std::optional(*it.launches + *launches) : std::nullopt;
    std::optional<Sizes> sizes = launches > 0 ? usual : typical.passing(way.tests, way.declared);
    if (!sizes || (it.forecast && !(launches > 0))) return;
    sizes->define_all(way.declared);
    it.forecast = forecast_for(*kernel, launcher, *sizes);
  });
}

}  // namespace heddle::explain
