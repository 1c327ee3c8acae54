#include "generator/parallelize/guards/reach.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/normalize/invariance.h"
#include "generator/parallelize/guards/replay.h"
#include "generator/parallelize/guards/stale_loads.h"
#include "generator/parallelize/guards/subscript_notes.h"
#include "ir/expr.h"
#include "ir/intrinsics.h"
#include "ir/records.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// The subscript of the record that holds a cell such as p[4 * j + 3], if it has that form.
std::optional<Polynomial> record_of(const Expr& subscript) {
  const Polynomial index(subscript);
  Polynomial record;
  int64_t cells = 0;
  for (const Polynomial::Term& term : index.terms()) {
    if (term.factors.empty()) continue;
    record = record + Polynomial(term);
    cells = std::gcd(cells, term.coefficient);
  }
  const int64_t field = (index - record).as_constant().value_or(-1);
  return cells > 1 && field >= 0 && field < cells ? std::optional(record) : std::nullopt;
}

// Fields count as touched where their record surely is. That saves working out their test.
Block with_whole_records(const Stmt& stmt) {
  if (!stmt.as<ForLoop>()) return {stmt};
  ForLoop loop = *stmt.as<ForLoop>();
  const Block body = std::exchange(loop.body, {});
  const auto is_in_noted_record = [&](const Stmt& it) {
    const auto* note = it.as<Reduce>();
    const auto record = note ? record_of(note->values.front()) : std::nullopt;
    return record && std::ranges::any_of(loop.body, [&](const Stmt& earlier) {
             const auto* other = earlier.as<Reduce>();
             return other && other->cells == note->cells &&
                    record_of(other->values.front()) == record;
           });
  };
  for (const Stmt& it : body) {
    const auto* branch = it.as<IfThenElse>();
    const bool is_spared = branch && branch->else_body.empty() &&
                           std::ranges::all_of(branch->then_body, is_in_noted_record);
    append(loop.body, is_spared ? branch->then_body : Block{it});
  }
  return {make(loop, stmt.location())};
}

// Cells that counters alone pick count as touched, whatever the data says of each. A row then needs
// no walk.
Block without_tests_of_data(const Block& walk) {
  VarSet loaded = loaded_vars(walk);
  for (const ForLoop& loop : stmts_in<ForLoop>(walk)) loaded.erase(loop.counter.name);
  return rewrite_stmts(walk, [&](const Stmt& stmt) -> Block {
    const auto* branch = stmt.as<IfThenElse>();
    if (!branch || !contains_expr<Load>(branch->condition)) return {stmt};
    // A test of the counter itself is a bound.
    VarSet deciding = computed_vars({stmt});
    deciding.merge(used_vars(rewrite_exprs(branch->condition, [](const Expr& it) {
      return it.as<Load>() ? constant(it.type(), 0) : it;
    })));
    Block hoisted;
    const Stmt rest = map_bodies(stmt, [&](Block body) {
      std::erase_if(body, [&](const Stmt& it) {
        const auto* note = it.as<Reduce>();
        const bool is_plain = note && !depends_on_data(note->values.front(), loaded) &&
                              !uses_any(note->values.front(), deciding) &&
                              is_speculable(note->values.front());
        if (is_plain) hoisted.push_back(it);
        return is_plain;
      });
      return body;
    });
    hoisted.push_back(rest);
    return hoisted;
  });
}

Block parallel_if_free(const Stmt& stmt) {
  const bool is_free = stmt.as<ForLoop>() && carries_nothing(*stmt.as<ForLoop>());
  return {is_free ? with_binding(stmt, Binding::Parallel) : stmt};
}

bool are_outer_loops_parallel(const Block& walk) {
  return std::ranges::all_of(walk, [](const Stmt& stmt) {
    if (const auto* loop = stmt.as<ForLoop>()) return loop->binding == Binding::Parallel;
    return !stmt.as<While>() && !stmt.as<Exit>() &&
           std::ranges::all_of(bodies_of(stmt),
                               [](const Block* it) { return are_outer_loops_parallel(*it); });
  });
}

// Without the variables that only tests of their own updates still read.
Block notes_alone(const Block& walk) {
  return simplify(slice_for(walk, [](const Stmt&) { return false; }));
}

const MeasuredArray* measured(const LooseGuard& guard, const Var& array) {
  const auto it =
      std::ranges::find_if(guard.arrays, [&](auto& a) { return a.loose.array == array; });
  return it == guard.arrays.end() ? nullptr : &*it;
}

// A walk stops at a cell that lies in an exact span of stores, whose note then fails the guard.
// Loose stores are not known yet. So what their cells may steer must be bounded by allocations, and
// the notes made before any stale load show the overlap.
std::optional<Block> safe_from_stale_loads(const Block& walk, const LooseGuard& guard,
                                           const VarSet& array_of_span, bool knows_allocations,
                                           Names& names) {
  VarSet bounded;
  for (const MeasuredArray& it : guard.arrays) {
    if (knows_allocations) bounded.emplace(it.loose.array.name, it.loose.array);
  }
  std::map<std::string, std::vector<Expr>> exact_rivals;
  bool needs_bounds = false;
  for (Call test : exprs_in<Call>(guard.loose)) {
    if (test.intrinsic != Intrinsic::Apart) continue;
    for (int side = 0; side < 2; ++side) {
      std::ranges::reverse(test.arguments);
      const Var& input = array_of_span.at(test.arguments.front().as<Var>()->name);
      const Var& output = array_of_span.at(test.arguments.back().as<Var>()->name);
      if (!may_alias(input, output)) continue;
      if (!measured(guard, output)) {
        exact_rivals[input.name].push_back(test.arguments.back());
      } else if (steers(input, walk)) {
        if (steers(input, walk, bounded)) return {};
        needs_bounds = true;
      }
    }
  }
  const auto doubt = [&](const Var& array, const Expr& subscript) -> std::optional<IfThenElse> {
    const MeasuredArray* it = measured(guard, array);
    if (!it) return {};
    const Expr cell = call(records::span, Intrinsic::SpanBetween, {array, subscript, subscript});
    std::vector<Expr> is_safe;
    for (const Expr& rival : exact_rivals[array.name])
      is_safe.push_back(call(bool_type, Intrinsic::Apart, {cell, rival}));
    if (needs_bounds)
      is_safe.push_back(unary(UnaryOp::Not, call(bool_type, Intrinsic::Apart, {cell, it->span})));
    if (is_safe.empty()) return {};
    return IfThenElse{simplify(unary(UnaryOp::Not, all_of(is_safe))),
                      extremes_of(subscript, it->first, it->last)};
  };
  return stopping_in_doubt(walk, doubt, names);
}

std::optional<Block> walk_of(const Block& code, const LooseGuard& guard, Names& names) {
  const SubscriptNotes notes([&](const Var& array, const Expr& subscript) -> Block {
    const MeasuredArray* it = measured(guard, array);
    return it ? extremes_of(subscript, it->first, it->last) : Block{};
  });
  const Block kernels = with_tests_inside(code);
  if (!notes.can_all_be_placed(kernels)) return {};
  const auto walk =
      replay(kernels, Moment::Before, [&](const Stmt& it) { return notes.of(it); }, names);
  if (!walk) return {};
  const Block records =
      notes_alone(without_tests_of_data(rewrite_stmts(*walk, with_whole_records)));
  const Block shared =
      rewrite_stmts(simplify(rewrite_stmts(records, at_ends_only)), parallel_if_free);
  // The guard of an inner launch may steer subscripts, and only the launcher can test it.
  if (any_expr(shared, [](const Expr& it) { return has(it, Trait::HostOnly); })) return {};
  return are_outer_loops_parallel(shared) ? std::optional(shared) : std::nullopt;
}

std::optional<Block> walk_of(const LooseGuard& guard, Names& names) {
  // The kernels will be gated on the device, and the launcher must not wait for what they skip.
  if (any_expr(guard.kernels, [](const Expr& it) { return as_call(it, Intrinsic::Fetch); }))
    return {};
  if (auto walk = walk_of(guard.kernels, guard, names)) return walk;
  // Subscripts may pass through the kernels' own scratch, but not so in the loops as written.
  const auto* written =
      guard.otherwise.size() == 1 ? guard.otherwise.front().as<Kernel>() : nullptr;
  if (!written || !contains_stmt<Allocate>(guard.kernels)) return {};
  return walk_of(names.renewed(written->body), guard, names);
}

}  // namespace

Program rewrite_loose_guards(Program program, const Target& target,
                             const std::function<Block(const LooseGuard&, Names&)>& rewriter) {
  Names names(program.host);
  VarSet spans;
  VarSet array_of_span;
  std::map<std::string, LooseSpan> loose_spans;
  for (const auto& [var, value] : stmts_in<Declare>(program.host.body)) {
    const auto loose = as_loose_span(value);
    if (as_call(value, Intrinsic::Span) || as_call(value, Intrinsic::SpanOfRows))
      array_of_span.emplace(var.name, *operands_of(value).front().as<Var>());
    if (!loose) continue;
    array_of_span.emplace(var.name, loose->array);
    spans.emplace(var.name, var);
    loose_spans.emplace(var.name, *loose);
  }
  program.host.body = rewrite_stmts(program.host.body, [&](const Stmt& stmt) -> Block {
    const auto* branch = stmt.as<IfThenElse>();
    if (!branch || !uses_any(branch->condition, spans) || !contains_stmt<Kernel>(branch->then_body))
      return {stmt};
    std::vector<Expr> exact;
    add_conjuncts(branch->condition, exact);
    const auto loose =
        std::ranges::stable_partition(exact, [&](const Expr& it) { return !uses_any(it, spans); });
    LooseGuard guard{all_of({exact.begin(), loose.begin()}), all_of({loose.begin(), loose.end()}),
                     branch->then_body, branch->else_body};
    for (const auto& [name, span] : used_vars(guard.loose)) {
      if (!spans.contains(name)) continue;
      const Var& array = loose_spans.at(name).array;
      const MeasuredArray it{span, loose_spans.at(name), names.derived(array, "first", index_type),
                             names.derived(array, "last", index_type)};
      guard.arrays.push_back(it);
      append(guard.start,
             {make(Declare{it.first, identity_of(ReduceOp::FirstLeast, index_type)}),
              make(Declare{it.last, identity_of(ReduceOp::FirstGreatest, index_type)})});
    }
    if (const auto walk = walk_of(guard, names)) {
      guard.walk = safe_from_stale_loads(*walk, guard, array_of_span,
                                         target.platform == Platform::Cuda, names);
    }
    return rewriter(guard, names);
  });
  return program;
}

}  // namespace heddle
