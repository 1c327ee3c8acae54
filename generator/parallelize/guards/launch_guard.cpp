#include "generator/parallelize/guards/launch_guard.h"

#include <algorithm>
#include <map>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/shape.h"
#include "generator/parallelize/guards/index_forms.h"
#include "generator/parallelize/nests/same_pointers.h"
#include "ir/intrinsics.h"
#include "ir/records.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// The cells from the first to the last that any access may touch.
Expr span_of(const std::vector<Access>& accesses) {
  if (accesses.empty()) return {};
  std::vector<PlacedValue> indices;
  indices.reserve(accesses.size());
  for (const Access& access : accesses) indices.push_back({access.index, access.domain});
  const auto first = bound(indices, Side::Lower);
  const auto last = bound(indices, Side::Upper);
  if (!first || !last) return {};
  return call(records::span, Intrinsic::Span,
              {accesses.front().array, simplify(without_traps(first->to_expr())),
               simplify(without_traps((*last + 1).to_expr()))});
}

// That span, if it has rows with gaps between them, in which another array's may lie.
Expr with_gaps(const Expr& span, const std::vector<Access>& accesses) {
  const auto shape = shape_of(accesses);
  if (!shape) return {};
  const Polynomial& pitch = shape->strides.back();
  std::vector<PlacedValue> rows;
  std::vector<PlacedValue> columns;
  for (size_t at = 0; at < accesses.size(); ++at) {
    rows.push_back({shape->coordinates[at].back() * pitch, accesses[at].domain});
    columns.push_back({accesses[at].index - rows.back().value, accesses[at].domain});
  }
  const auto top = bound(rows, Side::Lower);
  const auto left = bound(columns, Side::Lower);
  const auto right = bound(columns, Side::Upper);
  std::vector<Expr> arguments = operands_of(span);
  // Widths count from the span's first cell.
  if (!top || !left || !right || Polynomial(arguments[1]) != *top + *left) return {};
  // A pitch that the width has a part in leaves no gap, or only a border.
  const Polynomial width = *right + 1 - *left;
  if (uses_any(pitch.to_expr(), used_vars(width.to_expr())) || width == pitch) return {};
  for (const Polynomial& it : {width, pitch})
    arguments.push_back(simplify(without_traps(it.to_expr())));
  return call(records::span, Intrinsic::SpanOfRows, arguments);
}

// Data might make it negative, so its span also has as many cells before the array.
bool has_signed_remainder(const Access& access) {
  bool found = false;
  visit_exprs(access.subscript, [&](const Expr& node) {
    const auto* it = node.as<Binary>();
    found |= it && it->op == BinaryOp::Mod && node.type().is_signed() &&
             !bound(Polynomial(it->left), access.domain, Side::Lower);
  });
  return found;
}

class GuardBuilder {
 public:
  GuardBuilder(const Block& region, const ParallelNests& schedule, ScheduleContext& context)
      : region_(region), schedule_(schedule), context_(context) {}

  const VarSet* only_with = nullptr;
  bool may_stop_short = false;

  LaunchGuard build() && {
    for (const ParallelProof& proof : schedule_.proofs) {
      if (proof.is_promised && context_.is_reordered) continue;
      for (const Expr& assumption : proof.assumptions) require(assumption);
    }
    std::vector<Var> arrays;
    for (const Access& access : accesses_) {
      if (std::ranges::find(arrays, access.array) == arrays.end()) arrays.push_back(access.array);
    }
    for (auto second = arrays.begin(); second != arrays.end(); ++second) {
      for (auto first = arrays.begin(); first != second; ++first) keep_apart(*first, *second);
    }
    return std::move(guard_);
  }

 private:
  void require(const Expr& condition) {
    if (std::ranges::find(guard_.conditions, condition) != guard_.conditions.end()) return;
    guard_.conditions.push_back(condition);
  }

  void keep_apart(Var input, Var output) {
    if (only_with && !only_with->contains(input.name) && !only_with->contains(output.name)) return;
    if (!written_.contains(output.name)) std::swap(input, output);
    if (!written_.contains(output.name) || are_known_apart(input, output, context_)) return;
    const Expr input_span = span_variable(input);
    const Expr output_span = span_variable(output);
    const Expr apart = call(bool_type, Intrinsic::Apart, {input_span, output_span});
    const auto in_place =
        written_.contains(input.name) ? std::nullopt : in_place_condition(schedule_, input, output);
    if (in_place) guard_.in_place.push_back(*in_place);
    require(in_place ? binary(BinaryOp::Or, apart, *in_place) : apart);
  }

  Expr span_variable(const Var& array) {
    const auto [known, is_new] = spans_.try_emplace(array.name);
    if (!is_new) return known->second;
    const Expr span = span_for(array);
    const Var variable = context_.names.derived(array, "span", records::span);
    guard_.setup.push_back(make(Declare{variable, span}));
    return known->second = variable;
  }

  Expr span_for(const Var& array) {
    const std::vector<Access> accesses = accesses_to(array, accesses_);
    Expr span = span_of(accesses);
    if (const Expr rows = span && !may_stop_short ? with_gaps(span, accesses) : Expr())
      return with_named_ends(array, rows);
    const std::vector<Access> formed = span ? accesses : accesses_by_form(array, region_, false);
    if (!span) span = span_of(formed);
    if (span && !may_stop_short && std::ranges::none_of(formed, has_signed_remainder))
      return with_named_ends(array, span);
    guard_.asks_allocations = true;
    const Expr whole = call(records::span, Intrinsic::AllocationOf, {array});
    if (!span) span = span_of(accesses_by_form(array, region_, true));
    return span ? call(records::span, Intrinsic::Common, {whole, with_named_ends(array, span)})
                : whole;
  }

  // Ends that depend on a pitch's sign are too long to read inside the call.
  Expr with_named_ends(const Var& array, const Expr& span) {
    Call it = *span.as<Call>();
    bool is_long = false;
    visit_exprs(span, [&](const Expr& node) {
      const auto* choice = node.as<Binary>();
      is_long |= choice && (choice->op == BinaryOp::Min || choice->op == BinaryOp::Max);
    });
    for (size_t at = 1; is_long && at <= 2; ++at) {
      const Var end = context_.names.derived(array, at == 1 ? "begin" : "end", index_type);
      guard_.setup.push_back(make(Declare{end, it.arguments[at]}));
      it.arguments[at] = end;
    }
    return call(span.type(), it.intrinsic, it.arguments);
  }

  const Block& region_;
  const ParallelNests& schedule_;
  ScheduleContext& context_;
  const std::vector<Access> accesses_ = accesses_in(region_);
  const VarSet written_ = stored_arrays(region_);
  std::map<std::string, Expr> spans_;
  LaunchGuard guard_;
};

}  // namespace

bool are_known_apart(const Var& a, const Var& b, const ScheduleContext& context) {
  if (context.pass.assume_no_overlap) return true;
  for (const VarSet* apart : {&context.scratch, &context.kept_apart}) {
    if (apart->contains(a.name) || apart->contains(b.name)) return true;
  }
  const std::vector<Parameter>& parameters = context.parameters;
  const auto first = std::ranges::find(parameters, a, &Parameter::var);
  const auto second = std::ranges::find(parameters, b, &Parameter::var);
  // In a RowModel, rows are tested on their own, and no pointer variable leads to them.
  for (const auto it : {first, second}) {
    if (it != parameters.end() && it->is_restrict && !it->rows_of.empty()) return true;
  }
  // A pointer variable may hold any parameter's value, so `restrict` says nothing about it.
  if (first == parameters.end() || second == parameters.end()) return false;
  return first->is_restrict || second->is_restrict ||
         (!first->view_of.empty() && first->view_of == second->view_of);
}

LaunchGuard guard_for(const Block& region, const ParallelNests& schedule,
                      ScheduleContext& context) {
  return GuardBuilder(region, schedule, context).build();
}

LaunchGuard guard_of_arrays(const Block& region, const VarSet& arrays,
                            const std::vector<Expr>& conditions, bool may_stop_short,
                            ScheduleContext& context) {
  const ParallelNests schedule{.proofs = {{region, region.front(), conditions}}, .is_sliced = true};
  GuardBuilder builder(region, schedule, context);
  builder.only_with = &arrays;
  builder.may_stop_short = may_stop_short;
  return std::move(builder).build();
}

std::optional<LooseSpan> as_loose_span(const Expr& span) {
  const auto* it = span.as<Call>();
  if (it && it->intrinsic == Intrinsic::AllocationOf)
    return LooseSpan{*it->arguments.front().as<Var>()};
  if (!it || it->intrinsic != Intrinsic::Common) return {};
  return LooseSpan{as_loose_span(it->arguments.front())->array, it->arguments.back()};
}

}  // namespace heddle
