#include "generator/gpu/plan/records/aligned_rows.h"

#include <algorithm>
#include <bit>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/plan/records/line_tiles.h"
#include "generator/gpu/plan/vector_plan.h"
#include "generator/parallelize/nests/unfold.h"
#include "generator/target/thresholds/elements.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// A row that all rows read, such as a bias, comes from the cache either way.
bool skips(const Stream& stream, const Nest& nest) {
  const Polynomial first(stream.subscript);
  const auto next_row = first.slope(nest.loops.end()[-2].counter);
  const auto moves = [&](const ForLoop& it) { return first.uses(it.counter); };
  return std::any_of(nest.loops.begin(), nest.loops.end() - 1, moves) &&
         next_row != Polynomial(trip_count(nest.loops.back())) * stream.stride;
}

// As in packed nibbles, or an image of half the width. Once a thread's first iteration is a
// multiple of its lanes, the vendor's compiler finds that they share such cells.
bool shares_cells(const Nest& nest) {
  bool found = false;
  for (const Access& access : accesses_in(nest.body)) {
    visit_exprs(access.subscript, [&](const Expr& expr) {
      const auto* it = expr.as<Binary>();
      const auto by = it ? constant_value(it->right) : std::nullopt;
      const bool halves = by && (it->op == BinaryOp::ShiftRight ||
                                 (it->op == BinaryOp::Div && std::has_single_bit<uint64_t>(*by)));
      found |= halves && Polynomial(it->left) == Polynomial(nest.loops.back().counter);
    });
  }
  return found && evaluate(nest.loops.back().begin);
}

// For the launcher. Null where it cannot tell.
Expr starts_vectors(const Stream& stream, const Nest& nest) {
  if (without_traps(stream.subscript) != stream.subscript) return {};
  const Domain launcher(nest.to_block());
  Substitution corner;
  Expr strides;
  for (const ForLoop& loop : nest.loops) {
    corner[loop.counter.name] = loop.begin;
    const auto stride = stride_of(stream, loop.counter, launcher);
    if (!stride) return {};
    if (&loop == &nest.loops.back()) continue;
    // A multiple of the row's length adds nothing to the test.
    const auto is_whole = [&](const Polynomial::Term& term) {
      return term.coefficient % stream.width == 0 ||
             std::ranges::count(term.factors, simplify(trip_count(nest.loops.back()))) > 0;
    };
    if (std::ranges::all_of(stride->terms(), is_whole)) continue;
    strides = strides ? binary(BinaryOp::BitOr, strides, stride->to_expr()) : stride->to_expr();
  }
  const Expr first = address(stream.array, {simplify(substitute(stream.subscript, corner))});
  return call(bool_type, Intrinsic::IsAligned, {first, strides ? strides : index_constant(0)},
              {constant(int_type, stream.width)});
}

}  // namespace

std::optional<Candidate> as_aligned_rows(const Nest& nest, const KernelSite& site) {
  if (!nest.is_rectangular()) return {};
  VectorPlan vectors = plan_vectors(nest, site.context.target, site.context.tuning);
  if (!vectors.stores_vectors()) return {};
  // The vectors of other streams would reach past their rows.
  const VarSet written = stored_arrays(nest.body);
  const auto is_ragged = [](const Stream& it) { return it.fields != it.stride; };
  std::erase_if(vectors.streams, [&](const Stream& it) {
    return is_ragged(it) && !written.contains(it.array.name);
  });
  const bool shares = shares_cells(nest);
  const auto is_skipping = [&](const Stream& it) {
    return nest.loops.size() > 1 && skips(it, nest);
  };
  if (std::ranges::any_of(vectors.streams, is_ragged) ||
      (!shares && std::ranges::none_of(vectors.streams, is_skipping)))
    return {};

  const Expr length = trip_count(nest.loops.back());
  const int most = thresholds::most_aligned_row_vectors * vectors.lanes;
  int whole = vectors.lanes;
  std::vector<Expr> tests;
  for (Stream& it : vectors.streams) {
    it.is_aligned = true;
    whole = std::max(whole, it.width);
    if (!tests.emplace_back(starts_vectors(it, nest))) return {};
  }
  tests.insert(tests.begin(), binary(BinaryOp::Equal, length % whole, index_constant(0)));
  if (!shares) tests.insert(tests.begin(), less(length, named_constant("aligned_row_cells", most)));
  tests.push_back(less(product_of(trip_counts(nest.loops)), index_constant(UINT32_MAX)));

  Candidate it = candidate_over(nest, RootOperation::Vectors);
  vectors.add_to(it.plan, it.inner_axis());
  it.spread_along_rows(block_for(vectors, site.context.target), site.context.tuning);
  it.plan.name = "vectors";
  it.when = simplify(all_of(tests));
  it.label = "aligned_rows";
  return evaluate(it.when) == 0 ? std::nullopt : std::optional(it);
}

}  // namespace heddle
