#include "generator/gpu/tile/windows/stage_halos.h"

#include <ranges>
#include <utility>

#include "generator/analysis/cells.h"
#include "generator/analysis/integers/index_facts.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/plan/borders/bordered_nest.h"
#include "generator/gpu/plan/windows/halos.h"
#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/frame.h"
#include "generator/gpu/tile/stage.h"
#include "generator/gpu/tile/windows/slide.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

class HaloStager {
 public:
  explicit HaloStager(KernelSite& site) : site_(site) {}

  Block run() {
    Nest nest{site_.nest.loops, stage_.declarations()};
    for (int axis = 0; axis <= column_axis_; ++axis) {
      const int64_t results = *evaluate(plan_.layout.extent(axis));
      const Expr tile =
          results == 1
              ? int_constant(1)
              : named_constant(axis == column_axis_ ? "tile_columns" : "tile_rows", results);
      nest.loops[axis] = on_blocks(nest.loops[axis], tile, names_);
      if (results > 1) open_side(axis, nest.loops[axis].counter, tile, nest.body);
    }
    Block staged;
    for (size_t at = 0; at < halos_.size(); ++at)
      append(staged, fill(halos_[at], stage_.streams()[at]));
    append(staged, slide());
    append(staged, stage_.drain(column_axis_, windows_));
    std::vector<Expr> has_results;
    for (const auto& [axis, window] : windows_)
      has_results.push_back(binary(BinaryOp::Greater, window.count, int_constant(0)));
    nest.body.push_back(make(IfThenElse{all_of(has_results), staged}));
    append(nest.body, others());
    return {site_.with_body(nest.to_block())};
  }

 private:
  void open_side(int axis, const Var& first, const Expr& tile, Block& body) {
    const ForLoop& whole = parts_.whole.loops[axis];
    const ForLoop& inner = parts_.interior.loops[axis];
    const auto declared = [&](const char* suffix, const Type& type, const Expr& value) {
      const Var var = names_.derived(whole.counter, suffix, type);
      body.push_back(declare(var, simplify(value)));
      return var;
    };
    const auto within = [&](const Expr& iteration, const Expr& most) {
      return cast(int_type, maximum(minimum(iteration, most), index_constant(0)));
    };
    const Var count = declared("count", int_type, minimum(tile, whole.end - first));
    Expr start = first;
    Expr staged = count;
    if (Polynomial(inner.begin) != Polynomial(whole.begin)) {
      const Var skipped = declared("skipped", int_type, within(inner.begin - first, count));
      start = declared("start", index_type, first + skipped);
      staged = count - skipped;
    }
    if (Polynomial(inner.end) != Polynomial(whole.end)) staged = within(inner.end - start, staged);
    if (axis == column_axis_) {
      const size_t planes = column_axis_ - frame_.size();
      staged = select(parts_.holds(planes), staged / results_ * results_, int_constant(0));
    }
    if (staged != count) staged = declared("staged", int_type, staged);
    frame_.push_back({whole.counter, first, count, start, staged});
    windows_[axis] = {whole.counter, names_.derived(whole.counter, "local", int_type), start,
                      staged};
  }

  Block fill(const Halo& halo, const Stream& stream) const {
    Windows box = windows_;
    Substitution corner;
    Polynomial offset;
    for (auto& [axis, window] : box) {
      const HaloSide& side = axis == column_axis_ ? halo.cells : halo.rows;
      corner[window.counter.name] = window.first;
      window.count = simplify(window.count * side.stride +
                              cast(int_type, (side.extent - side.stride).to_expr()));
      offset = offset + Polynomial(window.local) * (axis == column_axis_ ? 1 : halo.pitch);
    }
    const Expr cell = collect_terms(substitute(stream.subscript, corner)) + offset.to_expr();
    return stage_.compute(stream, box, load(halo.array, {cell}));
  }

  // The interior's body, for the result at `point` of the staged ones.
  Block on_tiles(const Coordinates& point) const {
    Block body = rewrite_cells(parts_.interior.body, [&](const Load& it) -> Expr {
      for (size_t at = 0; at < halos_.size(); ++at) {
        const Halo& halo = halos_[at];
        const auto known =
            std::ranges::find(halo.loads, it.subscripts.front(), &HaloLoad::subscript);
        if (it.array != halo.array || known == halo.loads.end()) continue;
        Coordinates place;
        for (const auto& [axis, result] : point) {
          place[axis] = (axis == column_axis_ ? Polynomial(result) * halo.cells.stride + known->cell
                                              : Polynomial(result) * halo.rows.stride + known->row)
                            .to_expr();
        }
        return load(stage_.streams()[at].tile, place_in_tile(stage_.streams()[at], place));
      }
      return {};
    });
    const Stream& last = stage_.streams().back();
    body = rewrite_stmts(body, [&](const Stmt& stmt) -> Block {
      const auto* it = stmt.as<Store>();
      if (!last.is_stored || !it || it->array != last.array) return {stmt};
      return {make(Store{last.tile, place_in_tile(last, point), it->value}, stmt.location())};
    });
    Substitution counters;
    for (const auto& [axis, result] : point)
      counters[windows_.at(axis).counter.name] = windows_.at(axis).iteration_at(result);
    return substitute(body, counters);
  }

  Block slide() const {
    Block code = {comment("A thread takes neighbouring results, whose windows share their loads.")};
    Coordinates point;
    std::vector<Expr> tests;
    for (const auto& [axis, window] : windows_) {
      const Var own = names_.derived(window.counter, "own", int_type);
      code.push_back(declare(own, coordinate_of(plan_.layout.lanes, stage_.thread(), axis)));
      tests.push_back(less(own, window.count));
      point[axis] = own;
    }
    const Var column = names_.fresh("column", int_type);
    point[column_axis_] = point[column_axis_] + column;
    const Block work = in_step(on_tiles(point), column, results_, unsteady_arrays(site_), names_);
    code.push_back(make(IfThenElse{all_of(tests), work}));
    return code;
  }

  Block others() const {
    const Var other = names_.fresh("other", int_type);
    Block body = iteration_in(frame_, other, names_);
    append(body, parts_.whole.body);
    return {comment("The results that are left over, or on the border, take a thread each."),
            make(ForLoop{other, stage_.thread(), size_of(frame_), body, Binding::Serial,
                         named_constant("threads", site_.kernel.threads)})};
  }

  KernelSite& site_;
  Names& names_ = site_.names;
  const Plan& plan_ = *site_.kernel.plan;
  const Stage stage_{site_};
  const BorderedNest parts_ = BorderedNest::of(site_.nest, plan_);
  const std::vector<Halo> halos_ = halos_of(parts_.interior);  // In the order of the streams.
  const int column_axis_ = static_cast<int>(site_.nest.loops.size()) - 1;
  const Expr results_ = count_of(plan_.layout.registers);
  Frame frame_;
  Windows windows_;  // Over the staged results.
};

}  // namespace

Program stage_halos(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    const bool has_halos = site.kernel.root == RootOperation::Stencil &&
                           !streams_by(Route::Shared, site.kernel).empty();
    return has_halos ? HaloStager(site).run() : site.unchanged();
  });
}

}  // namespace heddle
