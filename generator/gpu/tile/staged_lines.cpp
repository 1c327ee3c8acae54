#include "generator/gpu/tile/staged_lines.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "generator/analysis/cells.h"
#include "generator/gpu/plan/records/line_tiles.h"
#include "generator/gpu/tile/builders.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

Stmt helper(Intrinsic name, std::vector<Expr> arguments, std::vector<Expr> sizes) {
  return make(Evaluate{call(void_type, name, std::move(arguments), std::move(sizes))});
}

// A pointer to a record's cells of one type, and the subscript of its first.
struct View {
  Var pointer;
  Polynomial first;
};

}  // namespace

StagedLines::StagedLines(const Stream& stream, const Windows& windows, KernelSite& site)
    : stream_(stream),
      site_(site),
      start_(stream.is_aligned ? int_constant(0)
                               : site.names.derived(stream.array, "start", int_type)),
      run_(cast(int_type, stream.record)),
      place_(start_) {
  Substitution corner;
  for (const Digit& digit : std::views::reverse(stream.layout.offsets)) {
    const Window& it = windows.at(digit.axis);
    const Polynomial stride = *Polynomial(stream.subscript).slope(it.counter);
    const bool is_turned = falls(stride);
    corner[it.counter.name] = is_turned ? it.first + (it.count - 1) : it.first;
    place_ = place_ + (is_turned ? it.count - 1 - it.local : Expr(it.local)) * digit.pitch;
    if (lines_) {
      run_ = it.count * digit.pitch +
             (evaluate(stream.record).value_or(0) - evaluate(digit.pitch).value_or(0));
      continue;
    }
    lines_ = it.count;
    pitch_ = digit.pitch;
    stride_ = (is_turned ? 0 - stride : stride).to_expr();
  }
  run_ = simplify(cast(int_type, run_));
  first_ = substitute(stream.subscript, corner);
}

Expr StagedLines::in_tile() const { return address(stream_.tile, {start_}); }
Expr StagedLines::in_memory() const { return address(stream_.array, {first_}); }

Expr StagedLines::tile_bytes() const {
  return named_constant(stem_of(stream_.array.name) + "_marks",
                        int64_t{stream_.capacity} * stream_.array.type.element_bytes());
}

std::vector<Expr> StagedLines::sizes() const {
  return {named_constant("threads", site_.kernel.threads), int_constant(stream_.width)};
}

Block StagedLines::prepare() const {
  if (stream_.is_aligned) return {};
  const int vector = site_.context.target.vector_bytes / stream_.array.type.element_bytes();
  Block code = {declare(*start_.as<Var>(),
                        call(int_type, Intrinsic::ShiftOf, {in_memory()}, {int_constant(vector)}))};
  if (stream_.is_masked) {
    code.push_back(helper(Intrinsic::ClearMarks, {address(stream_.tile, {int_constant(0)})},
                          {sizes().front(), tile_bytes()}));
  }
  return code;
}

Block StagedLines::fill() const {
  if (!stream_.is_loaded) return {};
  return {helper(stream_.is_aligned ? Intrinsic::FillAligned : Intrinsic::FillLines,
                 {in_tile(), pitch_, in_memory(), stride_, lines_, run_}, sizes())};
}

Block StagedLines::drain() const {
  if (!stream_.is_stored) return {};
  std::vector<Expr> numbers = sizes();
  if (stream_.is_masked) numbers.push_back(tile_bytes());
  const Intrinsic whole = stream_.is_aligned ? Intrinsic::DrainAligned : Intrinsic::DrainLines;
  return {helper(stream_.is_masked ? Intrinsic::DrainMarked : whole,
                 {in_memory(), stride_, in_tile(), pitch_, lines_, run_}, numbers)};
}

Block StagedLines::through_tile(const Block& body) const {
  Block code;
  std::map<std::string, View> views;
  VarSet pointers;
  for (const Load& member : stream_.members) {
    if (views.contains(member.array.name)) continue;
    // A wider view starts at the record's first whole cell of its own.
    const int size = member.array.type.element_bytes() / stream_.array.type.element_bytes();
    const Polynomial whole(stream_.subscript);
    View view{site_.names.derived(member.array, "record", pointer_to(member.array.type.scalar))};
    int64_t skipped = 0;
    for (Polynomial::Term term : whole.terms()) {
      if (term.factors.empty()) skipped = -term.coefficient & (size - 1);
      term.coefficient = (term.coefficient + (term.factors.empty() ? skipped : 0)) / size;
      view.first = view.first + Polynomial(term);
    }
    Expr pointer = address(stream_.tile, {simplify(place_ + skipped)});
    if (pointer.type() != view.pointer.type)
      pointer =
          call(view.pointer.type, Intrinsic::View, {pointer}, {}, {member.array.type.element()});
    code.push_back(declare(view.pointer, pointer));
    pointers.emplace(view.pointer.name, view.pointer);
    views.emplace(member.array.name, view);
  }
  const Block redirected = rewrite_cells(body, [&](const Load& cell) -> Expr {
    const auto view = views.find(cell.array.name);
    // A check of a sum's range may have added copies of loads since the plan was made.
    if (view == views.end() ||
        (!stream_.is_stored && std::ranges::count(stream_.members, cell) == 0))
      return {};
    const Polynomial offset = Polynomial(cell.subscripts.front()) - view->second.first;
    return load(view->second.pointer, {offset.to_expr()}, cell.location);
  });
  append(code, rewrite_stmts(redirected, [&](const Stmt& stmt) -> Block {
           const auto* it = stmt.as<Store>();
           if (!stream_.is_masked || !it || !pointers.contains(it->array.name)) return {stmt};
           return {stmt,
                   helper(Intrinsic::Mark, {address(it->array, it->subscripts)}, {tile_bytes()})};
         }));
  return code;
}

}  // namespace heddle
