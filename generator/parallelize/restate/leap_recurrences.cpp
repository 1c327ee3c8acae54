#include "generator/parallelize/restate/leap_recurrences.h"

#include <algorithm>

#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/nest.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/restate/carried_slices.h"
#include "generator/parallelize/restate/linear_steps.h"
#include "generator/target/thresholds/placement.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

const Type real{Scalar::F64};

Expr magnitude(const Expr& value) { return call(value.type(), Intrinsic::Fabs, {value}); }

Expr scaled(const Expr& value, const Expr& power) {
  return call(value.type(), Intrinsic::Ldexp, {value, power});
}

// The carried variables with linear updates. The others may only be results.
VarSet states_of(const ForLoop& loop, bool strict_fp) {
  VarSet states;
  VarSet results;
  for (const auto& [name, var] : carried_vars(loop)) {
    const Block updates = updates_of({{name, var}}, loop.body);
    const VarSet needed = united(from_outside(assigned_vars(updates), updates), {{name, var}});
    const auto gains = linear_steps(needed, updates, false);
    // The roundings of a fixed step all lean one way, so regrouping would show.
    const bool may_regroup =
        !var.type.is_float() || (!strict_fp && used_vars(updates).contains(loop.counter.name));
    if (gains && may_regroup)
      (is_read_beside_updates(var, loop.body) ? states : results)
          .insert(needed.begin(), needed.end());
  }
  return states.empty() ? results : states;
}

class Leaper {
 public:
  Leaper(const ForLoop& loop, const VarSet& states, Restatement& result, Names& names)
      : loop_(loop), states_(states), result_(result), names_(names) {}

  std::optional<Block> run(const SourceLocation& location) {
    const auto gains = linear_steps(states_, updates_, false);
    const auto offsets = linear_steps(states_, updates_, true);
    if (!gains || !offsets) return {};
    const Expr trips = maximum(trip_count(loop_), index_constant(0));
    const Expr root = call(real, Intrinsic::Sqrt, {cast(real, trips / thresholds::steps_a_leap)});
    result_.setup = {make(Declare{parts_, cast(index_type, root) + 1}),
                     make(Declare{length_, trips / parts_}),
                     make(Declare{first_, simplify(loop_.begin + trips % parts_)})};
    // Parts of one length walk through shared tiles. The few steps that are over go first.
    const Stmt head =
        make(ForLoop{loop_.counter, loop_.begin, first_, loop_.body, Binding::Seldom});
    const Block summaries = summarize(*gains, *offsets);
    const Stmt leaps = leap(location);
    Block replay = loop_.body;
    Block starts;
    for (size_t at = 0; at < vars_.size(); ++at) {
      const Var own = names_.fresh(stem_of(vars_[at].name), vars_[at].type);
      starts.push_back(make(Declare{own, load(starts_[at], {part_})}));
      replay = rename(replay, vars_[at], own);
    }
    starts.push_back(over_part(replay));
    return concat({names_.renewed({head}),
                   names_.renewed({over_parts(summaries)}),
                   first_values_,
                   {leaps},
                   last_values_,
                   names_.renewed({over_parts(starts)})});
  }

 private:
  // What a part makes of one state that starts as 1 among zeros, or of zeros with its constants.
  struct Column {
    std::vector<Var> values;
    Var powers;  // Of two, by which float gains are to be multiplied.
  };

  Var allocate(const Var& like, const char* suffix, const Type& type, int64_t more = 0) {
    return result_.scratch.allocate(names_.derived(like, suffix, type),
                                    {0, {Polynomial(parts_) + more}});
  }

  Stmt over_parts(const Block& body) const {
    return make(ForLoop{part_, index_constant(0), parts_, body});
  }

  Stmt over_part(const Block& body) const {
    const Var step = names_.fresh("step", index_type);
    const Expr place = Expr(first_) + Expr(part_) * length_ + step;
    return make(
        ForLoop{step, index_constant(0), length_, substitute(body, {{loop_.counter.name, place}})});
  }

  // A gain would soon leave the range, though its product with the state does not.
  Block rescaled(const std::vector<Var>& gains, const Var& power) const {
    Expr size;
    for (const Var& it : gains) {
      const Expr own = magnitude(cast(widest_, it));
      size = size ? size + own : own;
    }
    const Var shift = names_.fresh("shift", int_type);
    Block code = {make(Declare{shift, call(int_type, Intrinsic::ExponentOf, {size})}),
                  make(Assign{power, power + shift})};
    for (const Var& it : gains) {
      code.push_back(
          make(Assign{it, gains.size() == 1 ? call(it.type, Intrinsic::FractionOf, {it})
                                            : scaled(it, unary(UnaryOp::Negate, shift))}));
    }
    return code;
  }

  Block summarize(const Block& gains, const Block& offsets) {
    Block before;
    Block steps;
    Block after;
    const auto keep = [&](const Var& value) {
      const Var all = allocate(value, "all", value.type);
      after.push_back(make(Store{all, {part_}, value}));
      return all;
    };
    for (size_t source = 0; source <= vars_.size(); ++source) {
      const bool is_gain = source < vars_.size();
      Block own = names_.renewed(is_gain ? gains : offsets);
      Column& column = columns_.emplace_back();
      std::vector<Var> values;
      for (size_t at = 0; at < vars_.size(); ++at) {
        const Type type = stepping_type(vars_[at].type);
        values.push_back(names_.derived(vars_[at], is_gain ? "gain" : "offset", type));
        before.push_back(make(Declare{values.back(), constant(type, at == source ? 1 : 0)}));
        own = rename(own, {vars_[at].name, type}, values.back());
        column.values.push_back(keep(values.back()));
      }
      append(steps, own);
      if (!is_gain || !widest_.is_float()) continue;
      const Var power = names_.derived(vars_[source], "power", index_type);
      before.push_back(make(Declare{power, index_constant(0)}));
      append(steps, rescaled(values, power));
      column.powers = keep(power);
    }
    return concat({before, {over_part(steps)}, after});
  }

  // Declares the state after the part, and gives the test that it can be trusted.
  Expr next_state(size_t at, const std::vector<Var>& held, const Var& next, Block& code) const {
    const Type type = stepping_type(next.type);
    const Expr offset = load(columns_.back().values[at], {part_});
    Expr sum = offset;
    std::vector<Expr> terms;
    std::vector<Expr> are_zero;
    for (size_t source = 0; source < held.size(); ++source) {
      Expr term = load(columns_[source].values[at], {part_}) * cast(type, held[source]);
      if (type.is_float()) {
        const Expr power =
            maximum(minimum(load(columns_[source].powers, {part_}), index_constant(4096)),
                    index_constant(-4096));
        terms.emplace_back(names_.derived(held[source], "term", type));
        code.push_back(make(Declare{*terms.back().as<Var>(), scaled(term, cast(int_type, power))}));
        term = terms.back();
        are_zero.push_back(binary(
            BinaryOp::Equal,
            call(index_type, Intrinsic::BitCast, {cast(real, held[source])}, {}, {index_type}),
            index_constant(0)));
      }
      sum = sum + term;
    }
    if (!type.is_float()) {
      code.push_back(make(Declare{next, cast(next.type, sum)}));
      return constant(bool_type, 1);
    }
    // From zeros, the offset is the C's own result. Otherwise the sign of a zero is in doubt.
    code.push_back(make(Declare{next, select(all_of(are_zero), offset, sum)}));
    std::vector<Expr> tests = {call(bool_type, Intrinsic::IsFinite, {next}),
                               binary(BinaryOp::NotEqual, next, constant(type, 0))};
    for (size_t source = 0; source < held.size(); ++source) {
      const Expr most =
          call(type, Intrinsic::Fmax, {magnitude(next), magnitude(cast(type, held[source]))});
      tests.push_back(binary(BinaryOp::LessEqual, magnitude(terms[source]),
                             most * float_constant(type, thresholds::most_cancellation)));
    }
    return binary(BinaryOp::Or, all_of(are_zero), all_of(tests));
  }

  Stmt leap(const SourceLocation& location) {
    Block code;
    Block body;
    Block ends;
    Block in_order = updates_;
    std::vector<Var> held;
    for (const Var& var : vars_) {
      starts_.push_back(allocate(var, "starts", var.type, 1));
      held.push_back(names_.fresh(stem_of(var.name), var.type));
      first_values_.push_back(make(Store{starts_.back(), {index_constant(0)}, var}));
      last_values_.push_back(make(Assign{var, load(starts_.back(), {parts_})}));
      code.push_back(make(Declare{held.back(), load(starts_.back(), {index_constant(0)})}));
      ends.push_back(make(Store{starts_.back(), {Expr(part_) + 1}, held.back()}));
      in_order = rename(in_order, var, held.back());
    }
    std::vector<Expr> tests;
    Block taken;
    for (size_t at = 0; at < vars_.size(); ++at) {
      const Var next = names_.derived(vars_[at], "next", vars_[at].type);
      tests.push_back(next_state(at, held, next, body));
      taken.push_back(make(Assign{held[at], next}));
    }
    body.push_back(make(
        IfThenElse{all_of(tests), taken, {with_binding(over_part(in_order), Binding::Seldom)}}));
    code.push_back(over_parts(concat({body, ends})));
    return make(Kernel{"leaps", "One thread, from each part's start to the next.",
                       names_.renewed(simplify(code))},
                location);
  }

  const ForLoop& loop_;
  const VarSet& states_;
  Restatement& result_;
  Names& names_;
  const std::vector<Var> vars_ = mapped(states_, [](const auto& entry) { return entry.second; });
  const Type widest_ =
      std::ranges::max(vars_, {}, [](const Var& it) { return it.type.scalar; }).type;
  const Block updates_ = updates_of(states_, loop_.body);
  const Var length_ = names_.fresh("part_length", index_type);
  const Var parts_ = names_.fresh("parts", index_type);
  const Var first_ = names_.derived(loop_.counter, "first", index_type);
  const Var part_ = names_.fresh("part", index_type);
  std::vector<Column> columns_;
  std::vector<Var> starts_;
  Block first_values_, last_values_;
};

}  // namespace

std::optional<Restatement> leap_recurrences(const Block& region, ScheduleContext& context) {
  const ForLoop* loop = as_lone_loop(region);
  if (!loop || exits_early(loop->body) || !Domain(region).is_parameter(loop->begin + loop->end) ||
      is_too_short_to_share(region.front()))
    return {};
  Restatement result{.remark = "this linear recurrence is cut into parts"};
  FramedLoop framed = carry_cells(region.front(), context.names);
  result.kept_apart = pointers_among(used_vars(framed.before));
  carry_in_variables(framed, result, context);
  const VarSet states = states_of(framed.loop, context.pass.strict_fp);
  if (states.empty() || states.size() > thresholds::most_states ||
      !can_run_ahead(states, framed.loop, result))
    return {};
  const auto code = Leaper(framed.loop, states, result, context.names).run(framed.location);
  if (!code) return {};
  result.code = located(simplify(concat({framed.before, *code, framed.after})), framed.location);
  return result;
}

}  // namespace heddle
