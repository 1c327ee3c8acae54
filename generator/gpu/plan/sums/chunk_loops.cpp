#include "generator/gpu/plan/sums/chunk_loops.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "generator/analysis/accesses.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/target/thresholds/sums.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

class Chunker {
 public:
  Chunker(bool may_cut, Tests& tests, KernelSite& site)
      : may_cut_(may_cut), tests_(tests), site_(site), launcher_(site.kernel.body) {
    visit_stmts(site.kernel.body, [&](const Stmt& stmt) {
      const auto* loop = stmt.as<ForLoop>();
      if (loop ? evaluate(loop->begin).value_or(-1) < 0 : bodies_of(stmt).empty())
        may_be_negative_.merge(declared_vars({without_bodies(stmt)}));
    });
  }

  // Returns the iterations of innermost loops that are now unrolled in it, or 0 if it is not.
  int64_t chunk(ForLoop& loop) {
    int64_t inner = 1;
    for (Stmt& stmt : loop.body) {
      if (!stmt.as<ForLoop>()) continue;
      ForLoop it = *stmt.as<ForLoop>();
      const int64_t cells = chunk(it);
      inner = inner == 0 || cells == 0 ? 0 : std::max(inner, cells);
      stmt = make(it, stmt.location());
    }
    const auto trips = evaluate(trip_count(loop));
    const bool is_sweep = loop.binding == Binding::Team;
    if (!is_sweep) limit_block(loop);
    if (inner == 0) return 0;
    const int64_t most =
        std::min(thresholds::chunk_cells / inner, thresholds::chunk_bytes / own_bytes(loop));
    if (!is_sweep && trips > 0 && trips <= most && evaluate(loop.begin)) {
      loop.binding = Binding::Unrolled;
      return *trips * inner;
    }
    if (may_cut_ && most > 2)
      cut(loop, std::gcd(static_cast<int64_t>(std::bit_floor<uint64_t>(most)), trips.value_or(0)));
    return 0;
  }

  Block with_divisions_parted(const Block& block) {
    return rewrite_loads(block, [&](const Load& cell, const std::vector<ForLoop>& unrolled) {
      const auto part = [&](const Expr& it) { return parted(it, unrolled); };
      return load(cell.array, {rewrite_exprs(cell.subscripts.front(), part)}, cell.location);
    });
  }

 private:
  void limit_block(const ForLoop& loop) {
    tests_.add(
        binary(BinaryOp::LessEqual, without_traps(cast(index_type, trip_count(loop))),
               cast(index_type, named_constant("longest_block", thresholds::longest_block))));
  }

  // The most by which a row's own cells move on in one iteration, and at least 1.
  int64_t own_bytes(const ForLoop& loop) const {
    int64_t bytes = 1;
    for (const Access& access : accesses_in(loop.body)) {
      if (!access.index.uses(site_.nest.loops.back().counter)) continue;
      const int64_t stride = access.index.slope(loop.counter).value_or(0).as_constant().value_or(0);
      bytes = std::max(bytes, stride * access.array.type.element_bytes());
    }
    return bytes;
  }

  void cut(ForLoop& loop, int64_t cells) {
    if (cells == 1) return;
    tests_.add_multiple(trip_count(loop), cells);
    const Var chunk = site_.names.derived(loop.counter, "chunk", loop.counter.type);
    const Var cell = site_.names.derived(loop.counter, "local", int_type);
    const Expr iteration = simplify(loop.begin + chunk * cells + cell);
    launcher_ = launcher_.computing({make(Declare{chunk}), make(Declare{cell})});
    const Stmt body =
        make(ForLoop{cell, constant(int_type, 0), constant(int_type, cells),
                     substitute(loop.body, {{loop.counter.name, iteration}}), Binding::Unrolled});
    loop = {
        chunk, constant(chunk.type, 0), simplify(trip_count(loop) / cells), {body}, loop.binding};
  }

  // `base` / `unit`, if tests can show that each term is a multiple of that, and not negative.
  std::optional<Polynomial> divided(const Polynomial& base, int64_t unit) {
    const auto is_unfit = [&](const Polynomial::Term& term) {
      const TermParts parts = parts_of(term, launcher_);
      const Polynomial rest(parts.rest);
      const auto is_counter = [&](const Expr& it) {
        return as_variable(it) && !may_be_negative_.contains(as_variable(it)->name);
      };
      return term.coefficient < 0 || (parts.is_constant && term.coefficient % unit != 0) ||
             !std::ranges::all_of(rest.terms().front().factors, is_counter);
    };
    if (std::ranges::any_of(base.terms(), is_unfit)) return {};
    Polynomial quotient;
    for (const Polynomial::Term& term : base.terms()) {
      const TermParts parts = parts_of(term, launcher_);
      tests_.add(at_least(without_traps(parts.known), 0));
      tests_.add_multiple(parts.known, unit);
      quotient = quotient + (term.coefficient % unit == 0
                                 ? Polynomial({term.coefficient / unit, term.factors})
                                 : Polynomial(parts.known / unit) * Polynomial(parts.rest));
    }
    return quotient;
  }

  // (base + offset) / k is base / k + offset / k, or only the first where k is the larger.
  Expr parted(const Expr& expr, const std::vector<ForLoop>& unrolled) {
    const auto* it = expr.as<Binary>();
    if (!it || expr.type() != index_type) return expr;
    Expr divisor = it->op == BinaryOp::Div ? it->right : Expr();
    if (const auto bits = evaluate(it->right); it->op == BinaryOp::ShiftRight && bits && *bits < 31)
      divisor = index_constant(int64_t{1} << *bits);
    const auto parts = divisor && launcher_.is_parameter(divisor) ? split_offset(it->left, unrolled)
                                                                  : std::nullopt;
    if (!parts || parts->least < 0 || parts->least == parts->greatest || parts->base == 0)
      return expr;
    const auto span = static_cast<int64_t>(std::bit_ceil<uint64_t>(parts->greatest + 1));
    if (const auto unit = evaluate(divisor); unit > 0 && unit < span) {
      const auto base = divided(parts->base, *unit);
      return base ? base->to_expr() + parts->offset.to_expr() / *unit : expr;
    }
    if (evaluate(divisor).value_or(0) % span != 0 || !divided(parts->base, span)) return expr;
    tests_.add_multiple(divisor, span);
    return binary(it->op, parts->base.to_expr(), it->right);
  }

  const bool may_cut_;
  Tests& tests_;
  KernelSite& site_;
  Domain launcher_;
  VarSet may_be_negative_;
};

}  // namespace

ForLoop in_chunks(const ForLoop& sweep, bool may_cut, Tests& tests, KernelSite& site) {
  Chunker chunker(may_cut, tests, site);
  ForLoop loop = sweep;
  chunker.chunk(loop);
  if (may_cut) loop.body = chunker.with_divisions_parted(loop.body);
  return loop;
}

}  // namespace heddle
