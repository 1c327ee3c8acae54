#include "generator/cpu/run_in_strips.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "generator/analysis/accesses.h"
#include "generator/analysis/cells.h"
#include "generator/cpu/loop_shapes.h"
#include "generator/target/thresholds/cpu.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Variables that may differ between iterations of the loop over `counter`, and that counter.
VarSet varying_vars(const Var& counter, const Block& body) {
  VarSet varying = assigned_vars(body);
  varying.emplace(counter.name, counter);
  visit_stmts(body, [&](const Stmt& stmt) {
    if (const auto* it = stmt.as<Allocate>()) varying.emplace(it->array.name, it->array);
    const auto* it = stmt.as<Declare>();
    if (it && (!it->value || uses_any(it->value, varying))) varying.emplace(it->var.name, it->var);
  });
  return varying;
}

class Stripper {
 public:
  Stripper(const Nest& nest, Names& names)
      : varying_(varying_vars(nest.loops.back().counter, nest.body)),
        strip_(nest.loops.back(), named_extent("strip", width()), names),
        names_(names) {}

  // Nothing if a long loop or a local array would have to stay inside the strip's loop.
  std::optional<Stmt> run(const Block& body) {
    const Block inside = divided(body);
    return has_failed_ ? std::nullopt : std::optional(strip_.for_each_tile(inside));
  }

 private:
  int width() const {
    int bytes = 0;
    for (const auto& [name, var] : varying_) bytes += var.type.element_bytes();
    return std::max(
        thresholds::cpu::narrowest_strip,
        static_cast<int>(std::bit_floor<unsigned>(2 * thresholds::cpu::strip_bytes / bytes)));
  }

  // Whether the statement is the same for the whole strip, but for what its bodies hold. A cell
  // that all iterations load is one that none of several stores.
  bool stays_outside(const Stmt& stmt) const {
    const auto varies = [&](const Expr& it) { return uses_any(it, varying_); };
    if (std::ranges::any_of(operands_of(stmt), varies)) return false;
    if (const auto* it = stmt.as<Declare>()) return !varying_.contains(it->var.name);
    if (!holds_long_loop({stmt}) || stmt.as<While>()) return false;
    return std::ranges::none_of(bodies_of(stmt), [](const Block* it) { return exits_early(*it); });
  }

  Block divided(Block rest) {
    Block code;
    while (!rest.empty()) {
      const auto outside =
          std::ranges::find_if(rest, [&](const Stmt& it) { return stays_outside(it); });
      if (outside == rest.begin()) {
        code.push_back(map_bodies(rest.front(), [&](const Block& it) { return divided(it); }));
        rest.erase(rest.begin());
        continue;
      }
      Block run(rest.begin(), outside);
      rest.erase(rest.begin(), outside);
      has_failed_ |= holds_long_loop(run);
      widen_lasting_vars(run, rest, code);
      code.push_back(strip_.inside(run, Binding::Parallel));
    }
    return code;
  }

  void widen_lasting_vars(Block& run, Block& later, Block& allocations) {
    const VarSet needed = free_vars(later);
    for (const auto& [name, var] : declared_vars(run)) {
      if (!needed.contains(name)) continue;
      has_failed_ |= !var.type.is_value();
      if (has_failed_) return;
      const Var array = names_.derived(var, "strip", array_of(var.type.scalar, 1));
      allocations.push_back(make(Allocate{array, {strip_.extent}}));
      run = through_cell(run, var, array, strip_.offset());
      later = through_cell(later, var, array, strip_.offset());
    }
  }

  VarSet varying_;
  Tile strip_;
  Names& names_;
  bool has_failed_ = false;
};

// What it costs a vector loop over `counter` to make the access. `unknown` may move it anywhere.
int cost_along(const Access& access, const Var& counter, VarSet unknown) {
  unknown.erase(counter.name);
  const auto step = access.index.slope(counter);
  const auto stride =
      step && !uses_any(access.subscript, unknown) ? step->as_constant() : std::nullopt;
  if (!stride || std::abs(*stride) > thresholds::cpu::widest_close_stride) return 4;
  return std::abs(*stride) > 1 ? 1 : 0;
}

// How much cheaper the accesses in the block's innermost long loops are along `counter`.
int saving_along(const Var& counter, const VarSet& varying, const Block& block) {
  int saving = 0;
  visit_stmts(block, [&](const Stmt& stmt) {
    const auto* loop = stmt.as<ForLoop>();
    if (!loop || is_short_loop(stmt) || holds_long_loop(loop->body)) return;
    VarSet moving = varying_vars(loop->counter, loop->body);
    for (const Access& access : accesses_in(loop->body))
      saving += cost_along(access, loop->counter, moving) - cost_along(access, counter, varying);
  });
  return saving;
}

Block strip_in_kernel(KernelSite& site) {
  if (site.kernel.root != RootOperation::Vectors) return site.unchanged();
  Nest& nest = site.nest;
  const std::string counter = stem_of(nest.loops.back().counter.name);
  nest.body = {Stripper(nest, site.names).run(nest.body).value()};
  nest.loops.pop_back();
  site.remark("loop '" + counter + "' runs innermost, in strips");
  site.kernel.summary = "Loop " + counter + " runs innermost, a strip at a time.";
  return {site.with_body(nest.to_block())};
}

}  // namespace

bool is_better_in_strips(const Nest& nest) {
  const ForLoop& innermost = nest.loops.back();
  if (!holds_long_loop(nest.body) ||
      evaluate(trip_count(innermost)).value_or(thresholds::cpu::least_strip_trips) <
          thresholds::cpu::least_strip_trips) {
    return false;
  }
  Names names(Function{.body = nest.to_block()});
  return Stripper(nest, names).run(nest.body) &&
         saving_along(innermost.counter, varying_vars(innermost.counter, nest.body), nest.body) >=
             0;
}

Program run_in_strips(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, strip_in_kernel);
}

}  // namespace heddle
