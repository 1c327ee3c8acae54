#include "generator/parallelize/restate/sum_offsets.h"

#include <algorithm>
#include <map>
#include <utility>

#include "generator/analysis/data_rows.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/sweeps.h"
#include "generator/normalize/index_form.h"
#include "generator/parallelize/nests/rounded_steps.h"
#include "generator/parallelize/restate/carried_slices.h"
#include "generator/parallelize/restate/linear_steps.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// Follows a count through one iteration. Each value that it takes belongs to one block,
// which raises the count and may store at the value before.
class CountedCells {
 public:
  CountedCells(const Var& count, const Block& body)
      : count_(count), assigned_(assigned_vars(body)) {
    walk(body);
  }

  // Whether no two iterations share a cell of the array.
  bool are_distinct(const Var& array, const Block& body) const {
    const auto [first, end] = scales_.equal_range(array.name);
    const auto is_alike = [&](const auto& it) { return it.second == first->second; };
    return only_rises_ &&
           std::cmp_equal(std::distance(first, end),
                          accesses_to(array, accesses_in(body)).size()) &&
           std::all_of(first, end, is_alike);
  }

 private:
  // How far each variable is beyond the count's value at the start of a run of statements.
  using Steps = std::vector<std::pair<Var, int64_t>>;

  static std::optional<int64_t> steps_in(const Expr& value, const Steps& steps) {
    for (const auto& [var, step] : steps) {
      const Polynomial gap = Polynomial(as_index(value)) - Polynomial(cast(index_type, var));
      if (gap.as_constant()) return *gap.as_constant() + step;
    }
    return {};
  }

  // A store at scale * (start + k) + a little, where the run raises the count beyond k.
  void note_stores(const std::vector<std::pair<Store, Steps>>& stores, int64_t total) {
    for (const auto& [store, steps] : stores) {
      const Polynomial index(store.subscripts.front());
      for (const auto& [var, step] : steps) {
        const int64_t scale = index.stride(var).value_or(0);
        const auto rest = (index - Polynomial(cast(index_type, var)) * scale).as_constant();
        if (scale <= 0 || !rest || *rest + step * scale < 0 ||
            *rest + step * scale >= total * scale)
          continue;
        scales_.emplace(store.array.name, scale);
      }
    }
  }

  void walk(const Block& block) {
    Steps steps = {{count_, 0}};
    std::vector<std::pair<Store, Steps>> stores;
    for (const Stmt& stmt : block) {
      const auto it = as_definition(stmt);
      const auto step =
          it && it->var.type == count_.type ? steps_in(it->value, steps) : std::nullopt;
      if (stmt.as<Declare>() && stmt.as<Declare>()->var == count_) continue;
      if (it && it->var == count_) {
        only_rises_ &= step && *step >= steps.front().second;
        steps.front().second = step.value_or(0);
      } else if (step && !assigned_.contains(it->var.name)) {
        steps.emplace_back(it->var, *step);
      } else if (const auto* store = stmt.as<Store>(); store && store->array.type.is_pointer()) {
        stores.emplace_back(*store, steps);
      } else if (!it && (exits_early({stmt}) || used_vars({stmt}).contains(count_.name) ||
                         assigned_vars({stmt}).contains(count_.name))) {
        note_stores(std::exchange(stores, {}), steps.front().second);
        steps = {{count_, 0}};
        for (const Block* body : bodies_of(stmt)) walk(*body);
      }
    }
    note_stores(stores, steps.front().second);
  }

  const Var& count_;
  const VarSet assigned_;
  std::multimap<std::string, int64_t> scales_;
  bool only_rises_ = true;
};

// Promises the loop, if nothing but stores at the counts stands in its way.
void prove_counted_stores(ForLoop& loop, const VarSet& counts, Restatement& result) {
  VarSet counted;
  for (const auto& [name, count] : counts) {
    const CountedCells cells(count, loop.body);
    for (const auto& [other, array] : pointers_among(stored_arrays(loop.body))) {
      if (cells.are_distinct(array, loop.body)) counted.emplace(other, array);
    }
  }
  const Stmt whole = make(loop);
  const LoopVerdict verdict = judge_without(counted, {whole}, whole);
  if (counted.empty() || !verdict.is_parallel()) return;
  for (const Expr& it : verdict.assumptions) result.scratch.require(it);
  loop.binding = Binding::Promised;
  result.proves_promises = true;
}

}  // namespace

std::optional<Restatement> sum_offsets(const Block& region, ScheduleContext& context) {
  if (!as_lone_loop(region) || exits_early(as_lone_loop(region)->body)) return {};
  Names& names = context.names;
  Restatement result{.remark = "a running sum gives each iteration the place where it starts"};
  FramedLoop framed{.loop = *as_lone_loop(region), .location = region.front().location()};
  carry_in_variables(framed, result, context);
  // Both passes must count alike, also where a float is on the edge of a test.
  const auto computes = [](const Expr& it) { return it.as<Binary>() && it.type().is_float(); };
  VarSet integers = carried_vars(framed.loop);
  std::erase_if(integers, [](const auto& it) { return !it.second.type.is_integer(); });
  result.needs_kernels = any_expr(updates_of(integers, framed.loop.body), computes);
  if (result.needs_kernels) framed.loop.body = with_rounded_steps(framed.loop.body);
  ForLoop loop = framed.loop;
  const auto slots = slots_for({loop}, Domain(region));
  if (!slots) return {};
  const Expr slot = value_of(slots->slot);
  const auto over_all = [&](const Block& body) {
    return names.renewed({make(ForLoop{loop.counter, loop.begin, loop.end, body})});
  };
  VarSet counts;
  for (const auto& [name, var] : carried_vars(framed.loop)) {
    const VarSet own = {{name, var}};
    const Block updates = updates_of(own, framed.loop.body);
    if (!var.type.is_integer() || var.type.element_bytes() < int_type.element_bytes() ||
        !is_read_beside_updates(var, framed.loop.body) || !only_adds_to(var, updates) ||
        !can_run_ahead(own, framed.loop, result))
      continue;
    const Var starts = result.scratch.allocate(names.derived(var, "starts", var.type), *slots);
    const Var amounts = result.scratch.allocate(names.derived(var, "amounts", var.type), *slots);
    const Var count = names.fresh(stem_of(name), var.type);
    append(result.code, over_all(concat({{make(Declare{count, constant(var.type, 0)})},
                                         rename(updates, var, count),
                                         {make(Store{amounts, {slot}, count})}})));
    append(result.code, over_all({make(Store{starts, {slot}, var}),
                                  make(Assign{var, var + load(amounts, {slot})})}));
    loop.body =
        concat({{make(Declare{count, load(starts, {slot})})}, rename(loop.body, var, count)});
    counts.emplace(count.name, count);
  }
  if (counts.empty()) return {};
  prove_counted_stores(loop, counts, result);
  result.code = normalized(
      located(concat({framed.before, result.code, {make(loop)}, framed.after}), framed.location),
      context);
  return result;
}

}  // namespace heddle
