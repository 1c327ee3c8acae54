#include "generator/gpu/plan/cost/trace.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "generator/target/thresholds/cost.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle::cost {
namespace {

using namespace ir;
using namespace thresholds;

constexpr size_t most_loops = std::numeric_limits<LoopSet>::digits;
// A step is the median of three, so that a wrap or a clamp does not mislead, and each spans a few
// iterations, so that it may be a fraction.
constexpr int probes = 3;
constexpr int probe_trips = 4;
// One more goes this share of the loop's length.
constexpr double far_share = 0.37;

bool is_product(const Expr& expr) {
  return expr.as<Binary>() && expr.as<Binary>()->op == BinaryOp::Mul;
}

// Sums and products of counters are free: they become constants, or part of an address.
double cost_of(const Binary& it, const Sample& value) {
  const Type& type = it.left.type();
  const bool divides = it.op == BinaryOp::Div || it.op == BinaryOp::Mod;
  const bool adds = it.op == BinaryOp::Add || it.op == BinaryOp::Sub;
  if (adds && (is_product(it.left) || is_product(it.right))) return 0;
  if (type.is_float()) return divides ? short_function_cost : 1;
  const double words = type.element_bytes() == 8 ? 2 : 1;
  if (divides)
    return words * (it.right.as<IntConst>() ? constant_division_cost : integer_division_cost);
  return value.is_known && (adds || it.op == BinaryOp::Mul) ? 0 : words * integer_cost;
}

double cost_of(const Expr& expr, const Sample& value) {
  if (const auto* it = expr.as<Binary>()) return cost_of(*it, value);
  if (const auto* it = expr.as<Cast>())
    return it->operand.type().is_float() || expr.type().is_float() ? conversion_cost : 0;
  if (has(expr, Trait::Libm) && (!has(expr, Trait::Inlined) || as_call(expr, Intrinsic::Sqrt)))
    return (has(expr, Trait::Light) ? short_function_cost : long_function_cost) *
           expr.type().element_bytes() / 4;
  return expr.as<Select>() || expr.as<Call>() ? 1 : 0;
}

// A fraction that looks random, and is the same on every machine.
double scrambled(long double number) {
  auto bits = std::bit_cast<uint64_t>(static_cast<double>(number));
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 31U) * 0x9e3779b97f4a7c15U;
  return std::ldexp(static_cast<double>(bits), -64);
}

struct Site {
  Var array;
  Touch touch{};
  LoopSet around = 0;
  Sample cell;
};

// One run of the body. The first fills in the trace, and the others follow its way.
class Walk {
 public:
  Walk(const Block& kernel, const Sizes& sizes) : sizes_(sizes) { run(kernel); }

  Walk(const Block& kernel, const Sizes& sizes, const Walk& first, size_t loop, double trips)
      : sizes_(sizes), first_(&first), moved_(loop), moved_by_(trips) {
    run(kernel);
  }

  Trace trace;
  std::vector<Site> sites;

 private:
  Sample sample(const Expr& expr) {
    return sizes_.sample(expr, [&](const Expr& it, Sample value) {
      value.varies &= around_;
      if (const auto* cell = it.as<Load>()) return loaded(cell->array, value);
      if (const auto* cell = it.as<Address>()) touch(cell->array, Touch::Atomic, value);
      if (first_ || value.varies == 0) return value;
      Arithmetic& sum = trace.arithmetic[value.varies];
      (it.type().scalar == Scalar::F64 ? sum.doubles : sum.words) += cost_of(it, value);
      return value;
    });
  }

  Sample loaded(const Var& array, const Sample& cell) {
    touch(array, Touch::Load, cell);
    const double range = std::min(largest_, std::exp2(8 * array.type.element_bytes()));
    return {std::floor(scrambled(cell.number) * range), false,
            array.type.is_pointer() ? cell.varies : around_};
  }

  void touch(const Var& array, Touch kind, const Sample& cell) {
    if (array.type.is_pointer()) sites.push_back({array, kind, around_, cell});
  }

  void run(const Block& block) {
    for (const Stmt& stmt : block) {
      if (const auto* it = stmt.as<Declare>()) {
        if (it->value) sizes_.set(it->var, sample(it->value));
      } else if (const auto* it = stmt.as<Assign>()) {
        sizes_.set(it->var, sample(it->value));
      } else if (const auto* it = stmt.as<Store>()) {
        sample(it->value);
        touch(it->array, Touch::Store, sample(it->subscripts.front()));
      } else if (const auto* it = stmt.as<IfThenElse>()) {
        // Such a kernel is there for rare data.
        if (around_ == 0 && !it->then_body.empty() && it->then_body.back().as<Exit>()) return;
        run(*it);
      } else if (const auto* it = stmt.as<ForLoop>()) {
        if (it->binding != Binding::Seldom) run(*it, false);
      } else if (const auto* it = stmt.as<While>()) {
        Block body = {make(Evaluate{it->condition})};
        append(body, it->body);
        append(body, it->next);
        const Expr trips = call(index_type, Intrinsic::Unknown, {});
        run({Var{"", index_type}, constant(index_type, 0), trips, body}, false);
      } else if (const auto* it = stmt.as<Dot>()) {
        Block body;
        for (const DotOperand& operand : it->operands)
          body.push_back(make(Declare{operand.value, operand.cell}));
        body.push_back(make(Assign{it->accumulator, it->update}));
        run({it->counter, it->begin, it->end, body}, true);
      } else if (const auto* it = stmt.as<Reduce>()) {
        run(*it);
      } else {
        for (const Expr& operand : operands_of(stmt)) sample(operand);
      }
    }
  }

  void run(const Reduce& reduce) {
    for (const Expr& value : reduce.values) sample(value);
    for (const Expr& cell : reduce.cells) {
      if (cell.as<Var>()) sizes_.set(*cell.as<Var>(), {1, false, around_});
      if (!first_) trace.arithmetic[around_].words += reduce.op == ReduceOp::Add ? 1 : 2;
    }
    if (around_ != 0) ++trace.loops[std::bit_width(around_) - 1].reductions;
  }

  // Where data decides, some lanes of a warp take each side.
  void run(const IfThenElse& branch) {
    const size_t number = tests_.size();
    tests_.push_back(sample(branch.condition));
    const Sample test = first_ ? first_->tests_[number] : tests_.back();
    if (!test.is_known || test.number != 0) run(branch.then_body);
    if (!test.is_known || test.number == 0) run(branch.else_body);
  }

  void run(const ForLoop& loop, bool is_dot) {
    const size_t number = trace.loops.size();
    if (number == most_loops) return;
    Sample begin = sample(loop.begin);
    const Sample end = sample(loop.end);
    double trips = std::max(0.0, static_cast<double>(end.number - begin.number));
    if (!begin.is_known || !end.is_known) {
      trips = guessed_trips;
      trace.guesses_trips = true;
    }
    // The rows of a sparse matrix follow one another.
    if (!begin.is_known) begin = {guessed_trips * position_, true, begin.varies};
    if (first_) trips = first_->trace.loops[number].trips;
    const bool is_constant = !first_ && evaluate(loop.end - loop.begin);
    trace.loops.push_back({loop.counter, loop.binding, around_, trips, is_constant, is_dot});

    const double trip =
        std::floor(std::max(trips - 1, 0.0) / 2) + (number == moved_ ? moved_by_ : 0);
    const LoopSet own = LoopSet{1} << number;
    if (loop.binding == Binding::Parallel) position_ = position_ * trips + trip;
    sizes_.set(loop.counter, {begin.number + trip, true, begin.varies | own});
    for (const auto& [name, var] : assigned_vars(loop.body))
      sizes_.set(var, {sizes_.sample(var).number, false, around_ | own});
    around_ |= own;
    if (trips > 0) run(loop.body);
    around_ &= ~own;
  }

  Sizes sizes_;
  const Walk* first_ = nullptr;
  size_t moved_ = most_loops;
  double moved_by_ = 0;
  const double largest_ = sizes_.largest();
  LoopSet around_ = 0;
  double position_ = 0;  // Among the iterations of the parallel loops.
  std::vector<Sample> tests_;
};

double far_trips(const Walk& first, size_t loop) {
  return std::ceil(std::max(first.trace.loops[loop].trips, 1.0) * far_share);
}

// With the steps of one site, from the walks that move each loop in turn.
TracedStream stream_of(const Walk& first, const std::vector<Walk>& moved, size_t site) {
  const Site& it = first.sites[site];
  const int bytes = it.array.type.element_bytes();
  TracedStream stream{it.array, it.touch, it.around};
  stream.offsets = {static_cast<double>(it.cell.number * bytes)};
  double span = bytes;
  bool is_even = true;
  for (size_t loop = 0; loop < first.trace.loops.size(); ++loop) {
    std::array<double, probes> steps{};
    long double last = it.cell.number;
    for (size_t probe = 0; probe < probes && holds(it.around, loop); ++probe) {
      const long double cell = moved[loop * (probes + 1) + probe].sites[site].cell.number;
      steps[probe] = static_cast<double>(std::fabs(cell - std::exchange(last, cell)) * bytes);
    }
    std::ranges::sort(steps);
    stream.steps.push_back(steps[probes / 2] / probe_trips);
    // The widest of a few gaps between random cells is about half of their range.
    if (!it.cell.is_known && steps.front() != steps.back())
      stream.reach = std::max(stream.reach, 2 * steps.back());
    const long double far = moved[loop * (probes + 1) + probes].sites[site].cell.number;
    const auto distance = static_cast<double>(std::fabs(far - it.cell.number) * bytes);
    span += distance / far_share;
    is_even &= distance == stream.steps.back() * far_trips(first, loop);
  }
  if (it.cell.is_known && !is_even) stream.span = span;
  return stream;
}

}  // namespace

Trace trace_of(const Block& kernel, const Sizes& sizes) {
  const Walk first(kernel, sizes);
  std::vector<Walk> moved;
  for (size_t loop = 0; loop < first.trace.loops.size(); ++loop) {
    for (int probe = 1; probe <= probes; ++probe)
      moved.emplace_back(kernel, sizes, first, loop, probe * probe_trips);
    moved.emplace_back(kernel, sizes, first, loop, far_trips(first, loop));
  }
  Trace trace = first.trace;
  for (size_t site = 0; site < first.sites.size(); ++site) {
    TracedStream stream = stream_of(first, moved, site);
    const auto same = std::ranges::find_if(trace.streams, [&](const TracedStream& it) {
      return it.array == stream.array && it.touch == stream.touch && it.around == stream.around &&
             it.steps == stream.steps;
    });
    if (same == trace.streams.end()) {
      trace.streams.push_back(std::move(stream));
    } else {
      same->offsets.push_back(stream.offsets.front());
    }
  }
  return trace;
}

}  // namespace heddle::cost
