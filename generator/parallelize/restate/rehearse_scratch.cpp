#include "generator/parallelize/restate/rehearse_scratch.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "generator/analysis/cells.h"
#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/nest.h"
#include "generator/parallelize/guards/device_values.h"
#include "generator/target/thresholds/placement.h"
#include "ir/intrinsics.h"
#include "ir/records.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

struct CannotFollow {};

// The loops directly inside one another whose bounds the launcher knows.
Nest outer_loops(const Block& region) {
  const Domain launcher(region);
  Nest nest{.body = region};
  for (const ForLoop* it = as_lone_loop(region); it && launcher.is_parameter(it->begin + it->end);
       it = as_lone_loop(it->body)) {
    nest.loops.push_back({it->counter, it->begin, it->end, {}, it->binding});
    nest.body = it->body;
  }
  return nest;
}

// The launcher fetches the cells that every iteration loads alike, outside its loops and branches.
Block with_settings_fetched(const Block& body, const Block& region) {
  const Domain launcher(region);
  const VarSet stored = stored_arrays(region);
  const auto is_unsteady = [&](const Expr& expr) {
    const auto* it = expr.as<Load>();
    return as_lazy(expr) ||
           (it &&
            (!it->array.type.is_pointer() || !launcher.is_parameter(Expr(it->array)) ||
             stored.contains(it->array.name) || !launcher.is_parameter(it->subscripts.front())));
  };
  return mapped(body, [&](const Stmt& stmt) {
    const auto* it = stmt.as<Declare>();
    const bool is_steady = it && it->value && !any_expr(it->value, is_unsteady);
    return is_steady ? make(Declare{it->var, fetched(it->value)}) : stmt;
  });
}

// What may differ from one iteration to the next.
VarSet varying_in(const Nest& nest) {
  VarSet sources = from_outside(assigned_vars(nest.body), nest.body);
  for (const ForLoop& it : nest.loops) sources.emplace(it.counter.name, it.counter);
  const Expr data = load(Var{"'data", pointer_to(Scalar::I64)}, {index_constant(0)});
  Block code;
  for (const auto& [name, var] : sources) code.push_back(make(Declare{var, data}));
  return loaded_vars(concat({code, nest.body}));
}

// Those that the body fills and then reads, at subscripts that do not vary.
VarSet scratch_in(const Block& body, const VarSet& varying) {
  const std::vector<Access> accesses = accesses_in(body);
  VarSet arrays = from_outside(pointers_among(stored_arrays(body)), body);
  std::erase_if(arrays, [&](const auto& entry) {
    const std::vector<Access> own = accesses_to(entry.second, accesses);
    const auto varies = [&](const Access& it) { return depends_on_data(it.subscript, varying); };
    const auto is_one_cell = [](const Access& it) { return it.domain.is_parameter(it.subscript); };
    const auto first = std::ranges::find_if_not(own, is_one_cell);
    return is_pointed_into(body, entry.second) || std::ranges::any_of(own, varies) ||
           first == own.end() || !first->is_write || std::ranges::all_of(own, &Access::is_write);
  });
  return arrays;
}

// Writes the code that tells each array's Rehearsal of the accesses of one iteration.
class Rehearser {
 public:
  Rehearser(std::map<std::string, Var> rehearsals, VarSet varying)
      : rehearsals_(std::move(rehearsals)), varying_(std::move(varying)) {}

  // Unless `is_sure`, data decides whether the block runs.
  Block of(const Block& block, bool is_sure) const {
    Block code;
    for (const Stmt& stmt : block) {
      for (const Expr& operand : operands_of(stmt)) note_loads(operand, is_sure, code);
      if (const auto* it = stmt.as<Store>()) note(it->array, it->subscripts, true, is_sure, code);
      if (matters(stmt)) append(code, steering_of(stmt, is_sure));
    }
    return code;
  }

 private:
  bool matters(const Stmt& stmt) const {
    if (stmt.as<Declare>()) return !varying_.contains(stmt.as<Declare>()->var.name);
    const auto is_steady = [&](const auto& it) { return !varying_.contains(it.first); };
    const auto is_scratch = [&](const auto& it) { return rehearsals_.contains(it.first); };
    return exits_early({stmt}) ||
           std::ranges::any_of(from_outside(assigned_vars({stmt}), {stmt}), is_steady) ||
           (!bodies_of(stmt).empty() && std::ranges::any_of(used_vars({stmt}), is_scratch));
  }

  Block steering_of(const Stmt& stmt, bool is_sure) const {
    const bool varies = std::ranges::any_of(
        operands_of(stmt), [&](const Expr& it) { return depends_on_data(it, varying_); });
    if (const auto* it = stmt.as<IfThenElse>(); it && varies && !exits_early({stmt}))
      return concat({of(it->then_body, false), of(it->else_body, false)});
    if (varies || (stmt.as<While>() && !is_sure)) throw CannotFollow{};
    const Stmt head =
        is_sure ? stmt : map_operands(stmt, [](const Expr& it) { return without_traps(it); });
    return {map_bodies(head, [&](const Block& body) { return of(body, is_sure); })};
  }

  void note_loads(const Expr& expr, bool is_sure, Block& code) const {
    for (const Expr& operand : operands_of(expr))
      note_loads(operand, is_sure && !as_lazy(expr), code);
    if (const auto* it = expr.as<Load>()) note(it->array, it->subscripts, false, is_sure, code);
  }

  void note(const Var& array, const std::vector<Expr>& subscripts, bool is_write, bool is_sure,
            Block& code) const {
    const auto rehearsal = rehearsals_.find(array.name);
    if (rehearsal == rehearsals_.end()) return;
    const Expr cell = is_sure ? subscripts.front() : without_traps(subscripts.front());
    code.push_back(make(Evaluate{call(
        void_type, Intrinsic::Rehearse,
        {rehearsal->second, cell, constant(bool_type, is_write), constant(bool_type, is_sure)})}));
  }

  std::map<std::string, Var> rehearsals_;
  VarSet varying_;
};

// The host may round these otherwise than the device.
bool may_differ_on_host(const Expr& expr) {
  return has(expr, Trait::Libm) || (expr.as<Binary>() && expr.type().is_float());
}

// `lines` numbers the iterations. Neighbouring threads get neighbouring cells.
void give_copies(const Var& array, const Var& rehearsal, const Slots& lines, Block& before,
                 Nest& nest, Block& after, Restatement& result, Names& names) {
  const auto found = [&](const char* name) {
    const Var value = names.derived(array, name, index_type);
    result.setup.push_back(make(Declare{value, field(rehearsal, name)}));
    return Expr(value);
  };
  const Expr first = found("first");
  const Expr cells = found("cells");
  const Expr count = value_of(lines.count());
  result.scratch.require(binary(BinaryOp::Equal, field(rehearsal, "faults"), index_constant(0)));
  result.scratch.require(binary(BinaryOp::LessEqual, field(rehearsal, "touches"),
                                count * thresholds::touches_for_a_launch));
  Slots slots = lines;
  slots.add(0, Polynomial(cells));
  const Var all = result.scratch.allocate(names.derived(array, "all", array.type), slots);
  nest.body = rewrite_cells(nest.body, [&](const Load& it) {
    if (it.array != array) return Expr();
    return load(all, {(it.subscripts.front() - first) * count + value_of(lines.slot)}, it.location);
  });

  result.touched = rewrite_cells(result.touched, [&](const Load& it) {
    return it.array == array ? load(array, {first}) : Expr();
  });
  result.touched.push_back(make(Store{array, {first + cells - 1}, load(array, {first})}));

  // The last copy goes back whole, so it starts with the cells that no iteration writes.
  const Expr is_given = less(index_constant(0), field(rehearsal, "given"));
  const Var first_line = names.derived(array, "first_line", index_type);
  result.setup.push_back(make(Declare{first_line, select(is_given, index_constant(0), count - 1)}));
  const Var cell = names.fresh("cell", index_type);
  const Var line = names.fresh("line", index_type);
  const Store copy_in{all, {Expr(cell) * count + line}, load(array, {first + cell})};
  const Store copy_out{array, {first + cell}, load(all, {Expr(cell) * count + count - 1})};
  const auto over_cells = [&](const Stmt& body) {
    return names.renewed({make(ForLoop{cell, index_constant(0), cells, {body}})});
  };
  append(before, over_cells(make(ForLoop{line, first_line, count, {make(copy_in)}})));
  append(after, over_cells(make(copy_out)));
}

}  // namespace

std::optional<Restatement> rehearse_scratch(const Block& region, ScheduleContext& context) {
  Nest nest = outer_loops(region);
  if (nest.loops.empty() || exits_early(nest.body)) return {};
  const Block steady = with_settings_fetched(nest.body, region);
  const VarSet varying = varying_in({nest.loops, steady});
  const VarSet arrays = scratch_in(nest.body, varying);
  const VarSet assigned = assigned_vars(nest.body);
  // Steps in time reuse all of their arrays, and affine subscripts have had their proof.
  const auto is_irregular = [&](const Access& it) {
    const auto bends = [&](const Expr& node) {
      const bool is_linear = as_binary(node, BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul);
      return node.as<Binary>() && !is_linear && !it.domain.is_parameter(node);
    };
    return arrays.contains(it.array.name) &&
           (!it.domain.is_static(it.subscript) || uses_any(it.subscript, assigned) ||
            any_expr(it.subscript, bends));
  };
  const auto is_result = [&](const Access& it) {
    return it.is_write && uses(it.subscript, nest.loops.front().counter);
  };
  const std::vector<Access> accesses = accesses_in(region);
  const auto lines = slots_for(nest.loops, Domain(region));
  if (!lines || std::ranges::none_of(accesses, is_irregular) ||
      std::ranges::none_of(accesses, is_result))
    return {};

  Restatement result{.remark =
                         "the launcher follows one iteration, and each gets its own copy of "
                         "the arrays that it reuses",
                     .kept_apart = arrays,
                     .needs_kernels = true,
                     .suits_few_sizes = true};
  std::map<std::string, Var> rehearsals;
  for (const auto& [name, array] : arrays) {
    const Var it = context.names.derived(array, "rehearsal", records::rehearsal);
    rehearsals.emplace(name, it);
    result.setup.push_back(make(Declare{it, call(it.type, Intrinsic::Rehearsal, {})}));
  }
  Block walk;
  try {
    walk = slice_for(Rehearser(rehearsals, varying).of(steady, true),
                     [](const Stmt&) { return false; });
  } catch (const CannotFollow&) {
    return {};
  }
  if (any_expr(walk, may_differ_on_host)) return {};
  const VarSet settings = pointers_among(used_vars(walk));
  result.kept_apart = united(result.kept_apart, settings);
  result.waits = !settings.empty();
  const auto has_trips = [](const ForLoop& it) { return less(it.begin, it.end); };
  result.setup.push_back(make(
      IfThenElse{simplify(all_of(mapped(nest.loops, has_trips))), context.names.renewed(walk)}));

  result.touched = region;
  Block before;
  Block after;
  for (const auto& [name, array] : arrays)
    give_copies(array, rehearsals.at(name), *lines, before, nest, after, result, context.names);
  result.code = located(concat({before, nest.to_block(), after}), region.front().location());
  return result;
}

}  // namespace heddle
