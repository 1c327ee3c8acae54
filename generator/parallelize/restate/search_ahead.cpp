#include "generator/parallelize/restate/search_ahead.h"

#include <algorithm>
#include <ranges>

#include "generator/analysis/data_flow.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/store_order.h"
#include "generator/analysis/sweeps.h"
#include "generator/normalize/loop_exits.h"
#include "generator/normalize/loop_tests.h"
#include "generator/parallelize/guards/subscript_notes.h"
#include "generator/parallelize/reductions/partial.h"
#include "generator/parallelize/restate/store_sites.h"
#include "ir/intrinsics.h"
#include "ir/records.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// A loop whose condition is only the bound of its counter.
struct Bounded {
  While loop;
  Counter counter;
};

std::optional<Bounded> as_bounded(const While& loop) {
  const VarSet changing = computed_vars({make(loop)});
  std::vector<Expr> tests;
  add_conjuncts(loop.condition, tests);
  for (const Stmt& stmt : concat({loop.next, loop.body})) {
    const auto counter = stmt.as<Assign>() ? counter_of(*stmt.as<Assign>()) : std::nullopt;
    if (!counter) continue;
    VarSet others = changing;
    others.erase(counter->var.name);
    std::vector<Expr> bounds;
    std::vector<Expr> rest;
    for (const Expr& it : tests)
      (uses(it, counter->var) && !depends_on_data(it, others) ? bounds : rest).push_back(it);
    const auto moves_it = [&](const Assign& it) { return it.var == counter->var; };
    if (bounds.empty() || std::ranges::count_if(stmts_in<Assign>({make(loop)}), moves_it) != 1)
      continue;
    Bounded it{{all_of(bounds), loop.body, loop.next}, *counter};
    if (!rest.empty()) {
      it.loop.body.insert(it.loop.body.begin(), make(IfThenElse{unary(UnaryOp::Not, all_of(rest)),
                                                                {make(Exit{ExitKind::Break})}}));
    }
    return it;
  }
  return {};
}

// Puts `instead` in the place of each way out of the loop, and of what leads straight to it.
Block with_exits_replaced(const Block& body, const Block& instead, bool is_own = true) {
  Block code;
  size_t kept = 0;
  for (const Stmt& stmt : body) {
    const auto* exit = stmt.as<Exit>();
    if (exit && (exit->kind == ExitKind::Return || (is_own && exit->kind == ExitKind::Break))) {
      code.erase(code.begin() + static_cast<ptrdiff_t>(kept), code.end());
      return concat({code, instead});
    }
    code.push_back(map_bodies(stmt, [&](const Block& inner) {
      return with_exits_replaced(inner, instead, is_own && stmt.as<IfThenElse>());
    }));
    if (exits_early({stmt})) kept = code.size();
  }
  return code;
}

class Searcher {
 public:
  Searcher(const Bounded& bounded, const SourceLocation& location, ScheduleContext& context)
      : bounded_(bounded), location_(location), context_(context) {}

  Restatement result{.remark = "threads search for the iteration that leaves this loop",
                     .may_stop_short = true};

  // Declares `stop`, the counter's value in the first iteration that leaves, or at the end.
  std::optional<Block> search(const Block& earlier, const Var& stop) {
    const auto only_exits = [&](const Block& block) {
      return simplify(
          slice_for(block, [&](const Stmt& it) { return it.as<Store>()->array == exit_; }));
    };
    const Block whole =
        with_own_stores_forwarded(normalized(without_exits(earlier), context_), context_.names);
    Block tests = only_exits(whole);
    const auto* loop = tests.empty() ? nullptr : tests.back().as<ForLoop>();
    const auto is_endless = [](const While& it) { return !as_bounded(it); };
    if (!loop || !carried_vars(*loop).empty() || contains_stmt<Allocate, Evaluate>(tests) ||
        contains_stmt<While>(tests, is_endless) || !can_run_first(tests, whole, only_exits))
      return {};
    Expr here;
    for (const Store& it : stmts_in<Store>(tests)) here = it.value;
    for (const Stmt& stmt : loop->body | std::views::reverse) {
      if (const auto* it = stmt.as<Declare>(); it && it->value)
        here = substitute(here, {{it->var.name, it->value}});
    }
    const Var first = context_.names.derived(stop, "trip", index_type);
    const auto checked = with_loads_checked(*loop, first);
    if (!checked || depends_on_data(here, declared_vars(loop->body))) return {};
    const Block search = {make(Declare{first, maximum(loop->end, loop->begin)}), make(*checked),
                          make(Declare{stop, substitute(here, {{loop->counter.name, first}})})};
    tests.pop_back();
    return located(concat({memories_, tests, search}), location_);
  }

 private:
  // The loop to its end, on copies of its variables. A store of the counter stands for each exit.
  Block without_exits(const Block& earlier) const {
    const Var& counter = bounded_.counter.var;
    const Var here = context_.names.derived(counter, "here", counter.type);
    While loop = bounded_.loop;
    loop.body =
        concat({{make(Declare{here, counter})},
                with_exits_replaced(loop.body, {make(Store{exit_, {index_constant(0)}, here})})});
    Block code = {make(loop, location_)};
    Block copies;
    for (const auto& [name, var] : from_outside(assigned_vars(code), code)) {
      const Var copy = context_.names.fresh(stem_of(name), var.type);
      const Expr start = constant_in(var, earlier);
      copies.push_back(make(Declare{copy, start ? start : var}));
      code = rename(code, var, copy);
    }
    return concat({copies, code});
  }

  bool can_run_first(const Block& tests, const Block& whole, const BlockRewriter& only_tests) {
    const bool stores = !stored_arrays(with_exits_replaced(bounded_.loop.body, {})).empty();
    for (const auto& [name, array] : used_vars(tests)) {
      if (array.type.form == Form::Array) return false;
      if (!array.type.is_pointer() || array == exit_ || !stores) continue;
      result.kept_apart.emplace(name, array);
      const auto conditions = when_loads_come_first(array, whole, only_tests);
      if (!conditions || uses_any(all_of(*conditions), declared_vars(whole))) return false;
      for (const Expr& it : *conditions) result.scratch.require(it);
    }
    return true;
  }

  // Null where the cell is sure to exist.
  Expr exists(const Var& array, const Expr& subscript) {
    if (context_.scratch.contains(array.name) && evaluate(subscript)) return {};
    if (const auto table = context_.table_sizes.find(array.name);
        table != context_.table_sizes.end())
      return call(bool_type, Intrinsic::InRange, {subscript, index_constant(table->second)});
    auto [known, is_new] = memory_of_.try_emplace(array.name);
    if (is_new) {
      known->second = context_.names.derived(array, "memory", records::span);
      memories_.push_back(
          make(Declare{known->second, call(records::span, Intrinsic::Existing, {array})}));
    }
    return call(bool_type, Intrinsic::Holds, {known->second, array, subscript});
  }

  // `first` gets the least iteration that leaves, or that would load a cell which may not exist.
  std::optional<ForLoop> with_loads_checked(ForLoop loop, const Var& first) {
    const Stmt stop =
        make(IfThenElse{less(loop.counter, first), {make(Assign{first, loop.counter})}});
    const auto if_there = [&](const Expr& node) {
      const auto* it = node.as<Load>();
      const Expr test = it ? exists(it->array, it->subscripts.front()) : Expr();
      return test ? select(test, node, cast(node.type(), constant(int_type, 0))) : node;
    };
    const SubscriptNotes notes([&](const Var& array, const Expr& subscript) -> Block {
      const Expr test = exists(array, subscript);
      return test ? Block{make(IfThenElse{unary(UnaryOp::Not, test), {stop}})} : Block{};
    });
    loop.body = rewrite_stmts(with_tests_inside(loop.body),
                              [&](const Stmt& it) { return Block{it.as<Store>() ? stop : it}; });
    if (!notes.can_all_be_placed(loop.body)) return {};
    loop.body =
        rewrite_stmts(loop.body, [&](const Stmt& it) { return concat({notes.of(it), {it}}); });
    loop.body = rewrite_stmts(rewrite_exprs(loop.body, if_there), [](const Stmt& it) -> Block {
      return {map_operands(it, without_traps)};
    });
    return loop;
  }

  const Bounded& bounded_;
  const SourceLocation location_;
  ScheduleContext& context_;
  const Var exit_{"'exit", pointer_to(bounded_.counter.var.type.scalar)};
  VarSet memory_of_;
  Block memories_;
};

}  // namespace

std::optional<Restatement> search_ahead(const Block& region, ScheduleContext& context) {
  for (auto at = region.begin(); at != region.end(); ++at) {
    const auto* loop = at->as<While>();
    const auto bounded = loop && !loop->is_remainder ? as_bounded(*loop) : std::nullopt;
    if (!bounded ||
        (!has_exit(bounded->loop.body, ExitKind::Break) && !has_exit(loop->body, ExitKind::Return)))
      continue;
    const Block earlier(region.begin(), at);
    const Var& counter = bounded->counter.var;
    const Var stop = context.names.derived(counter, "stop", counter.type);
    Searcher searcher(*bounded, at->location(), context);
    const auto search = searcher.search(earlier, stop);
    if (!search || !Domain(region).is_parameter(all_of(searcher.result.scratch.conditions())))
      continue;

    const While before{
        compare(bounded->counter.step > 0 ? BinaryOp::Less : BinaryOp::Greater, counter, stop),
        slice_for(with_exits_replaced(bounded->loop.body, {}), [](const Stmt&) { return true; }),
        loop->next};
    While remainder = *loop;
    remainder.is_remainder = true;
    searcher.result.code =
        normalized(concat({earlier,
                           *search,
                           {make(before, at->location()), make(remainder, at->location())},
                           {at + 1, region.end()}}),
                   context);
    return searcher.result;
  }
  return {};
}

}  // namespace heddle
