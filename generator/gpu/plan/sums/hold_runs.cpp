#include "generator/gpu/plan/sums/hold_runs.h"

#include <algorithm>
#include <numeric>

#include "generator/analysis/accesses.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/parallelize/nests/jam.h"
#include "generator/target/thresholds/sums.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

struct Run {
  Var array;
  BaseAndOffset place;
  bool is_under_test = false;  // So the compiler could not share its loads among rows.
  Var cells;

  int count() const { return static_cast<int>(place.greatest - place.least + 1); }
};

// A GPU converts few bytes a cycle, but many words.
Expr with_bytes_converted(const Expr& expr) {
  if (!expr.as<Cast>() || expr.type().scalar != Scalar::F32) return expr;
  Expr value = expr.as<Cast>()->operand;
  if (value.as<Cast>() && value.type() == int_type) value = value.as<Cast>()->operand;
  const auto* cell = value.as<Load>();
  const bool is_byte = value.type().is_integer() && value.type().element_bytes() == 1;
  if (!cell || !is_byte || cell->array.type.form != Form::Vector) return expr;
  return call(expr.type(), Intrinsic::ByteAsFloat, {cell->array, cell->subscripts.front()});
}

class RunHolder {
 public:
  RunHolder(const ForLoop& sweep, const VarSet& tables, Tests& tests, KernelSite& site)
      : step_(sweep.counter),
        launcher_(Domain(site.kernel.body).computing({make(sweep)})),
        tables_(tables),
        tests_(tests),
        site_(site) {}

  std::vector<Stream> streams;

  void hold_in(ForLoop& loop) {
    bool is_innermost = true;
    for (Stmt& stmt : loop.body) {
      if (!is_rolled(stmt)) continue;
      ForLoop inner = *stmt.as<ForLoop>();
      hold_in(inner);
      stmt = make(inner, stmt.location());
      is_innermost = false;
    }
    if (!is_innermost) return;
    runs_.clear();
    local_ = declared_vars(loop.body);
    local_.merge(assigned_vars(loop.body));
    gather(loop.body, {}, false);
    Block code;
    for (Run& run : runs_) append(code, loaded(run));
    std::erase_if(runs_, [](const Run& it) { return it.cells.name.empty(); });
    append(code, rewrite_exprs(through_runs(loop.body), with_bytes_converted));
    loop.body = code;
  }

 private:
  // `if (j != i)`. Some pair passes it for each j, and for each i.
  bool skips_own_pair(const IfThenElse& branch) const {
    const auto* negation = branch.condition.as<Unary>();
    const auto* it = (negation ? negation->operand : branch.condition).as<Binary>();
    if (!it || it->op != (negation ? BinaryOp::Equal : BinaryOp::NotEqual)) return false;
    const std::vector<Expr> counters = {step_, row_};
    return std::ranges::is_permutation(counters, std::vector{it->left, it->right});
  }

  void gather(const Block& block, std::vector<ForLoop> unrolled, bool is_under_test) {
    for (const Stmt& stmt : block) {
      for (const Access& access : accesses_in({without_bodies(stmt)})) {
        if (!access.is_conditional) add(access, unrolled, is_under_test);
      }
      if (const auto* it = stmt.as<IfThenElse>(); it && skips_own_pair(*it))
        gather(it->then_body, unrolled, true);
      if (const auto* it = stmt.as<ForLoop>(); it && is_written_out(*it)) {
        unrolled.push_back(*it);
        gather(it->body, unrolled, is_under_test);
        unrolled.pop_back();
      }
    }
  }

  // Whether the subscript is the same for all rows, or for all steps.
  bool is_one_sided(const Expr& subscript) const {
    return !(uses(subscript, step_) && uses_any(subscript, of_row_));
  }

  void add(const Access& access, const std::vector<ForLoop>& unrolled, bool is_under_test) {
    const auto place = split_offset(access.subscript, unrolled);
    if (!place || uses_any(place->base.to_expr(), local_) || tables_.contains(access.array.name))
      return;
    if (is_under_test && !is_one_sided(access.subscript)) return;
    const int64_t most = thresholds::most_run_bytes / access.array.type.element_bytes();
    for (Run& run : runs_) {
      const int64_t least = std::min(run.place.least, place->least);
      const int64_t greatest = std::max(run.place.greatest, place->greatest);
      if (run.array != access.array || run.place.base != place->base || greatest - least >= most)
        continue;
      run.place.least = least;
      run.place.greatest = greatest;
      return;
    }
    if (place->greatest - place->least < most)
      runs_.push_back({access.array, *place, is_under_test});
  }

  // The widest vectors that the constants in its subscript allow.
  int width_of(const Run& run) const {
    int64_t width = site_.context.target.vector_bytes / run.array.type.element_bytes();
    width = std::gcd(width, std::gcd(run.count(), run.place.least));
    for (const Polynomial::Term& term : run.place.base.terms()) {
      if (parts_of(term, launcher_).is_constant) width = std::gcd(width, term.coefficient);
    }
    return static_cast<int>(width);
  }

  Block loaded(Run& run) {
    const int width = width_of(run);
    const int bytes = run.array.type.element_bytes();
    const int word = unsigned_type.element_bytes();
    const bool gains = run.count() * bytes > word && run.count() * bytes % word == 0 &&
                       width * bytes > 1 && (width > 1 || bytes < word);
    if (!gains && !(run.is_under_test && bytes >= word)) return {};
    const Expr cells = constant(int_type, width);
    if (width > 1) {
      tests_.add(call(bool_type, Intrinsic::IsAligned, {run.array, index_constant(0)}, {cells}));
      for (const Polynomial::Term& term : run.place.base.terms())
        tests_.add_multiple(parts_of(term, launcher_).known, width);
    }
    Stream& stream = streams.emplace_back(run.array, (run.place.base + run.place.least).to_expr(),
                                          Route::Registers, no_axis, width);
    stream.fields = run.count();
    stream.is_loaded = true;
    run.cells =
        site_.names.derived(run.array, "run", vector_of(run.array.type.scalar, run.count()));
    return {make(Declare{run.cells, call(run.cells.type, Intrinsic::LoadRun,
                                         {address(run.array, {stream.subscript})},
                                         {constant(int_type, run.count()), cells})})};
  }

  Block through_runs(const Block& block) const {
    return rewrite_loads(block, [&](const Load& cell, const std::vector<ForLoop>& unrolled) {
      const auto place = split_offset(cell.subscripts.front(), unrolled);
      const auto run = std::ranges::find_if(runs_, [&](const Run& it) {
        return place && it.array == cell.array && it.place.base == place->base &&
               it.place.least <= place->least && place->greatest <= it.place.greatest;
      });
      if (run == runs_.end()) return load(cell.array, cell.subscripts, cell.location);
      return load(run->cells, {simplify((place->offset - run->place.least).to_expr())});
    });
  }

  const Var step_;
  const Domain launcher_;
  const VarSet& tables_;
  Tests& tests_;
  KernelSite& site_;
  const Var row_ = site_.nest.loops.back().counter;
  const VarSet of_row_ = varying_vars(row_, site_.nest.body);
  VarSet local_;  // To the loop in hand.
  std::vector<Run> runs_;
};

}  // namespace

HeldRuns hold_runs(const ForLoop& sweep, const VarSet& tables, Tests& tests, KernelSite& site) {
  RunHolder holder(sweep, tables, tests, site);
  ForLoop loop = sweep;
  holder.hold_in(loop);
  return {loop, holder.streams};
}

}  // namespace heddle
