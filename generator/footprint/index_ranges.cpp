#include "generator/footprint/index_ranges.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "generator/analysis/integers/index_math.h"
#include "generator/footprint/linear_pieces.h"
#include "generator/footprint/reports.h"
#include "generator/footprint/sites.h"
#include "generator/footprint/slice.h"
#include "generator/target/thresholds/footprints.h"
#include "ir/simplify.h"

namespace heddle::footprint {
namespace {

using namespace ir;

Expr extreme(Intrinsic which, const Var& region, const Var& table, const Expr& first,
             const Expr& last) {
  return call(index_type, which, {region, table, first, last});
}

// Those that every evaluation makes.
void add_sure_loads(const Expr& expr, std::vector<Expr>& loads) {
  if (as_memory_load(expr)) append_once(loads, expr);
  const auto lazy = as_lazy(expr);
  for (const Expr& operand : lazy ? std::vector{lazy->condition} : operands_of(expr))
    add_sure_loads(operand, loads);
}

// The code with the values of its variables in their places, so that equal loads look alike.
Block written_out(const Block& code) {
  Substitution values;
  visit_sites(code, [&](const Stmt&, const Site& site) {
    values.insert(site.values.begin(), site.values.end());
  });
  return substitute(code, values);
}

class IndexRanges {
 public:
  IndexRanges(const Stmt& loop, const Stmt& whole, Workshop& workshop)
      : workshop_(workshop), nest_(written_out({loop})), changed_(changed_vars({loop})) {
    visit_sites({whole}, [&](const Stmt& stmt, const Site& site) {
      if (const auto it = as_report(stmt); it && it->is_certain && site.is_sure)
        touched_.push_back(
            {it->pointer, Polynomial(site.written_out(it->subscript)), site.without_values()});
    });
    visit_sites({loop}, [&](const Stmt& stmt, const Site& site) {
      std::vector<Expr> loads;
      for (const Expr& operand : operands_of(stmt)) add_sure_loads(operand, loads);
      for (const Expr& it : loads) add(site.written_out(it), site);
    });
  }

  std::optional<Shortcut> shortcut() {
    if (indices_.empty() || indices_.size() > thresholds::most_ranged_loads) return {};
    Block code = slice(with_values());
    if (any_expr(code, [&](const Expr& it) { return varies(it); })) return {};
    const bool is_exact = indices_.size() == 1 && !has_other_values_ && is_only_monotonic(code);
    if (!is_exact) code = as_possible(code);
    std::vector<Expr> conditions;
    for (const Index& it : indices_) {
      add_conjuncts(it.range.condition, conditions);
      const auto bound = [&](Intrinsic which) {
        return extreme(which, workshop_.region, it.load.as<Load>()->array, it.range.first,
                       it.range.last);
      };
      const Var least = workshop_.names.derived(it.value, "least", index_type);
      const Var greatest = workshop_.names.derived(it.value, "greatest", index_type);
      // Arithmetic on a value that marks "no index" could overflow.
      const Expr far = index_constant(int64_t{1} << 48);
      const Expr is_wild =
          binary(BinaryOp::Or, less(least, unary(UnaryOp::Negate, far)), less(far, greatest));
      code = {make(ForLoop{it.value, least, Expr(greatest) + 1, code, Binding::Parallel})};
      bounds_.push_back(make(Declare{least, bound(Intrinsic::LeastCell)}));
      bounds_.push_back(make(Declare{greatest, bound(Intrinsic::GreatestCell)}));
      if (!is_exact && it.load.type().element_bytes() == 8)
        bounds_.push_back(make(IfThenElse{is_wild, {give_up(workshop_.region)}}));
    }
    workshop_.shortener.learn(code);
    const auto closed = workshop_.shortener.closed(code);
    if (!closed) return {};
    return Shortcut{all_of(conditions), concat({bounds_, *closed}), is_exact};
  }

 private:
  struct Index {
    Expr load;
    Var value;
    DenseRange range;
  };

  struct Touched {
    Expr pointer;
    Polynomial subscript;
    Site site;
  };

  bool varies(const Expr& node) const { return as_memory_load(node) && uses_any(node, changed_); }

  void add(const Expr& load, const Site& site) {
    const Load& cell = *load.as<Load>();
    if (!varies(load) || !load.type().is_integer() || !site.is_known(cell.array) ||
        std::ranges::count(indices_, load, &Index::load) > 0)
      return;
    const Polynomial subscript(cell.subscripts[0]);
    auto range = dense_range(subscript, {}, site);
    if (!range) {
      std::vector<Polynomial> beside;
      for (const Touched& it : touched_) {
        if (it.pointer == Expr(cell.array) && it.site.is_beside(site))
          beside.push_back(it.subscript);
      }
      range = dense_range(subscript, beside, site);
      has_other_values_ = true;
    }
    if (!range) return;
    const Var value = workshop_.names.derived(cell.array, "value", index_type);
    indices_.push_back({load, value, *range});
    changed_.emplace(value.name, value);
  }

  Block with_values() const {
    return rewrite_exprs(nest_, [&](const Expr& node) {
      const auto it = std::ranges::find(indices_, node, &Index::load);
      return it == indices_.end() ? node : exact_cast(node.type(), it->value);
    });
  }

  // Whether the cells depend on the one index alone, and are farthest out where it is.
  bool is_only_monotonic(const Block& code) const {
    const Var& value = indices_.front().value;
    VarSet counters;
    for (const ForLoop& it : stmts_in<ForLoop>(code)) counters.emplace(it.counter.name, it.counter);
    const auto closed = workshop_.shortener.closed(code);
    return closed && !uses_any(indices_.front().load, counters) &&
           pieces_of({value, value, value, *closed}, Cuts::None, {}).are_found;
  }

  Block as_possible(const Block& code) const {
    return rewrite_stmts(code, [&](const Stmt& stmt) -> Block {
      auto report = as_report(stmt);
      if (report) report->is_certain = false;
      return {workshop_.speculation.of(report ? to_stmt(*report, stmt.location()) : stmt)};
    });
  }

  Workshop& workshop_;
  Block nest_;
  VarSet changed_;
  std::vector<Index> indices_;
  std::vector<Touched> touched_;
  bool has_other_values_ = false;  // A range takes in the cells of neighbouring loads.
  Block bounds_;
};

const Load* as_widened_load(const Expr& expr) {
  const auto* it = expr.as<Cast>();
  const bool widens = it && holds_all_values(expr.type(), it->operand.type());
  return widens ? as_widened_load(it->operand) : as_memory_load(expr);
}

}  // namespace

std::optional<Shortcut> over_index_ranges(const Stmt& loop, const Stmt& whole, Workshop& workshop) {
  return IndexRanges(loop, whole, workshop).shortcut();
}

// If the first start is the least and the last is the greatest, the rows cover all between, in
// whatever order the others come.
std::optional<Shortcut> with_rows_joined(const Stmt& loop, Workshop& workshop) {
  const Block nest = simplify(written_out({loop}));
  const auto* rows = nest.size() == 1 ? nest[0].as<ForLoop>() : nullptr;
  const auto* row = rows && rows->body.size() == 1 ? rows->body[0].as<ForLoop>() : nullptr;
  if (!row || !stands_alone(*row) || row->counter.type != index_type ||
      used_vars(row->body).contains(rows->counter.name))
    return {};
  const Load* begin = as_widened_load(row->begin);
  const Load* end = as_widened_load(row->end);
  if (!begin || !end || begin->array != end->array) return {};
  const Polynomial at(begin->subscripts[0]);
  if (at.stride(rows->counter) != 1 || Polynomial(end->subscripts[0]) != at + 1) return {};
  const auto start_of = [&](const Expr& counter) {
    return (at - Polynomial(rows->counter) + Polynomial(counter)).to_expr();
  };
  const Expr first = start_of(rows->begin);
  const Expr last = start_of(rows->end);
  ForLoop joined = *row;
  joined.begin = cast(index_type, load(begin->array, {first}));
  joined.end = cast(index_type, load(begin->array, {last}));
  const auto is_extreme = [&](const Expr& start, Intrinsic which) {
    return binary(BinaryOp::Equal, start,
                  extreme(which, workshop.region, begin->array, first, last));
  };
  const Var from = workshop.names.derived(row->counter, "from", index_type);
  const Var to = workshop.names.derived(row->counter, "to", index_type);
  const Expr condition =
      all_of({less(rows->begin, rows->end), is_extreme(joined.begin, Intrinsic::LeastCell),
              is_extreme(joined.end, Intrinsic::GreatestCell)});
  return Shortcut{condition,
                  {make(Declare{from, std::exchange(joined.begin, from)}),
                   make(Declare{to, std::exchange(joined.end, to)}), make(joined)}};
}

}  // namespace heddle::footprint
