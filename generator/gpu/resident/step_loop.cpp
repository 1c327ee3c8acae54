#include "generator/gpu/resident/step_loop.h"

#include <algorithm>

#include "generator/analysis/cells.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/gpu/resident/step_nest.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

const Type launches_type = record_named("heddle::Launches");

// Fit to join the block around it, where its names may be taken.
Block inlined(Block body, Names& names) {
  for (const Stmt& stmt : Block(body)) {
    if (!stmt.as<Declare>() && !stmt.as<Allocate>()) continue;
    for (const auto& [name, var] : declared_vars({stmt}))
      body = rename(body, var, names.fresh(stem_of(name), var.type));
  }
  return body;
}

VarSet outer_assigned_vars(const Block& block) { return from_outside(assigned_vars(block), block); }

// The block changes copies of `vars` instead, and `back` assigns those to the originals.
Block on_copies(Block block, const VarSet& vars, Names& names, Block& back) {
  for (const auto& [name, var] : vars) {
    const Var copy = names.derived(var, "now", var.type);
    block = rename(block, var, copy);
    block.insert(block.begin(), make(Declare{copy, var}));
    back.push_back(make(Assign{var, copy}));
  }
  return block;
}

// A thread's own test of its one loop is enough, unless a cell would be touched for nothing.
bool only_tests_for_work(const IfThenElse& branch) {
  const auto* kernel = branch.then_body.size() == 1 ? branch.then_body[0].as<Kernel>() : nullptr;
  if (!kernel || !branch.else_body.empty()) return false;
  const Nest nest = nest_of(kernel->body);
  if (nest.loops.size() != 1 || !reductions_out_of(kernel->body).empty()) return false;
  const Stmt tested = if_it_has_work(nest, *kernel, {});
  return tested.as<IfThenElse>() && tested.as<IfThenElse>()->condition == branch.condition;
}

}  // namespace

bool is_guard(const Stmt& stmt) {
  return stmt.as<IfThenElse>() && stmt.as<IfThenElse>()->has_fallback();
}

StepLoop::StepLoop(const Stmt& loop, const VarSet& cells, const PassContext& context, Names& names)
    : context_(context), is_sound_(names.fresh("is_sound", bool_type)) {
  fast_ = fast_path({loop}, names);
  if (!refusal_.empty()) return;
  Block unused;
  const Block flat = flattened(names);
  on_device_.code = simplify(on_copies(flat, outer_assigned_vars(flat), names, unused));
  take_scratch(cells, names);
  check_launcher_code();
  check_reductions();
}

void StepLoop::refuse(const std::string& why) {
  if (refusal_.empty()) refusal_ = why;
}

Block StepLoop::fast_path(const Block& block, Names& names) {
  Block fast;
  for (const Stmt& stmt : block) {
    if (stmt.as<While>() || stmt.as<Exit>()) refuse("its steps cannot be counted beforehand");
    if (stmt.as<Comment>() || !refusal_.empty()) continue;
    if (stmt.as<Kernel>()) {
      fast.push_back(prepared(stmt, names));
    } else if (is_guard(stmt)) {
      const IfThenElse& guard = *stmt.as<IfThenElse>();
      fast.push_back(make(IfThenElse{guard.condition,
                                     fast_path(guard.then_body, names),
                                     {make(Assign{is_sound_, constant(bool_type, 0)})}}));
    } else {
      fast.push_back(map_bodies(stmt, [&](const Block& body) { return fast_path(body, names); }));
    }
  }
  return fast;
}

Stmt StepLoop::prepared(const Stmt& kernel, Names& names) {
  const Nest nest = with_strips(nest_of(kernel.as<Kernel>()->body), context_.strict_fp, names);
  refuse(why_no_step(nest));
  return map_bodies(kernel, [&](const Block&) { return nest.to_block(); });
}

bool StepLoop::notes_failure(const Stmt& stmt) const {
  const auto* branch = stmt.as<IfThenElse>();
  const auto* note =
      branch && branch->else_body.size() == 1 ? branch->else_body.front().as<Assign>() : nullptr;
  return note && note->var == is_sound_;
}

Block StepLoop::flattened(Names& names) const {
  return rewrite_stmts(fast_, [&](const Stmt& stmt) -> Block {
    const auto* branch = stmt.as<IfThenElse>();
    if (notes_failure(stmt) || (branch && only_tests_for_work(*branch)))
      return inlined(branch->then_body, names);
    const auto* kernel = stmt.as<Kernel>();
    if (kernel && nest_of(kernel->body).loops.empty()) return inlined(kernel->body, names);
    return {stmt};
  });
}

// Every thread keeps its own copy of a cell that no nest stores to.
void StepLoop::take_scratch(const VarSet& cells, Names& names) {
  Block& code = on_device_.code;
  VarSet changed = stored_arrays(in_sequence(code));
  for (const Kernel& kernel : stmts_in<Kernel>(code)) {
    for (const auto& [name, array] : stored_arrays(kernel.body)) changed.erase(name);
  }
  const VarSet inner = declared_vars(code);
  const std::vector<Expr> first = {constant(index_type, 0)};
  for (const auto& [name, cell] : changed) {
    if (!cells.contains(name)) continue;
    const bool outlives = !inner.contains(name);
    const Var var = outlives ? names.derived(cell, "now", cell.type.element())
                             : names.fresh(stem_of(name), cell.type.element());
    code = through_variable(code, cell, var, outlives ? load(cell, first) : Expr());
    if (outlives) code.push_back(make(Store{cell, first, var}));
  }

  const Domain launcher(code);
  code = rewrite_stmts(code, [&](const Stmt& stmt) -> Block {
    const auto* it = stmt.as<Allocate>();
    if (!it || it->memory != Memory::Scratch) return {stmt};
    if (!launcher.is_parameter(it->extents.front()) ||
        declared_vars(on_device_.allocations).contains(it->array.name)) {
      refuse("its scratch memory differs from step to step");
    }
    on_device_.allocations.push_back(stmt);
    return {};
  });
}

// The rehearsal must take the kernel's way, and the device may round otherwise than the host.
void StepLoop::check_launcher_code() {
  const Block launcher = rewrite_stmts(
      fast_, [](const Stmt& stmt) { return stmt.as<Kernel>() ? Block{} : Block{stmt}; });
  visit_exprs(launcher, [&](const Expr& expr) {
    const auto is_worked_out = [&](const Expr& it) {
      return it.type().is_float() && !it.as<FloatConst>() &&
             (!it.as<Var>() || !Domain(launcher).is_parameter(it));
    };
    if (!expr.type().is_float() && std::ranges::any_of(operands_of(expr), is_worked_out))
      refuse("floats steer its steps");
    if (as_call(expr, Intrinsic::Fetch)) refuse("values from the device steer its steps");
  });
  visit_exprs(on_device_.code, [&](const Expr& expr) {
    if (has(expr, Trait::HostOnly) || as_call(expr, Intrinsic::Span) ||
        as_call(expr, Intrinsic::SpanOfRows))
      refuse("a step has a test that only the launcher can make");
  });
}

// A group loads and stores a reduction's cell whenever the nest runs, so the C must do so too.
void StepLoop::check_reductions() {
  for (const Kernel& kernel : stmts_in<Kernel>(on_device_.code)) {
    const Nest nest = nest_of(kernel.body);
    for (const Reduce& reduce : reductions_out_of(kernel.body)) {
      const auto is_sure = [&](const Stmt& it) {
        return it.as<Reduce>() && it.as<Reduce>()->cells == reduce.cells;
      };
      if (reduce.cells.front().as<Var>()) continue;
      if (!nest.is_rectangular() || std::ranges::none_of(nest.body, is_sure))
        refuse("a reduction may leave its cell alone");
    }
  }
}

Rehearsal StepLoop::rehearsal(const std::optional<LaunchGuard>& apart, Names& names) const {
  Rehearsal result{.launches = names.fresh("launches", launches_type)};
  const auto counted = [&](const Stmt& stmt) -> Block {
    if (stmt.as<Allocate>() && stmt.as<Allocate>()->memory == Memory::Scratch) return {};
    if (const auto* kernel = stmt.as<Kernel>()) {
      const Expr work = work_of(nest_of(kernel->body));
      return {make(Assign{result.launches,
                          call(launches_type, Intrinsic::WithLaunch, {result.launches, work})})};
    }
    if (!apart || !notes_failure(stmt)) return {stmt};
    return {map_operands(stmt, [](const Expr& test) {
      return rewrite_exprs(test, [](const Expr& it) {
        return as_call(it, Intrinsic::Apart) ? constant(bool_type, 1) : it;
      });
    })};
  };
  Block walk = simplify(rewrite_stmts(fast_, counted));

  VarSet carried = outer_assigned_vars(walk);
  const bool has_guards = carried.erase(is_sound_.name) > 0;
  carried.erase(result.launches.name);
  // Where all steps are alike, one tells the average.
  if (const auto* loop = walk.size() == 1 ? walk.front().as<ForLoop>() : nullptr;
      loop && carried.empty() && !used_vars(loop->body).contains(loop->counter.name)) {
    walk = {make(IfThenElse{less(loop->begin, loop->end), loop->body})};
  }

  Block& code = result.code;
  code = {comment("Small steps run in one kernel. First size them up, and test their guards.")};
  if (apart) append(code, apart->setup);
  if (has_guards || (apart && !apart->conditions.empty())) {
    code.push_back(declare(is_sound_, all_of(apart ? apart->conditions : std::vector<Expr>{})));
    result.is_sound = is_sound_;
  }
  code.push_back(declare(result.launches, call(launches_type, Intrinsic::Launches, {})));
  append(code, on_copies(walk, carried, names, result.catching_up));
  return result;
}

}  // namespace heddle
