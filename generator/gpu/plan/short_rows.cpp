#include "generator/gpu/plan/short_rows.h"

#include <memory>

#include "generator/analysis/integers/domain.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/row_plan.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/target/thresholds/shared_tiles.h"
#include "ir/simplify.h"
#include "ir/uses.h"

namespace heddle {
namespace {

using namespace ir;

// The short reciprocal divides exactly, and its products are ints.
static_assert(thresholds::most_row_tile_cells * thresholds::longest_staged_row <
              1 << short_reciprocal_bits);
static_assert(thresholds::most_row_tile_cells <= 1 << (31 - short_reciprocal_bits));

// None if the nest cannot be tiled.
std::vector<Stream> staged_streams(const RowPlan& rows) {
  if (rows.nest.loops.empty() || !rows.nest.is_rectangular()) return {};
  const ForLoop& sweep = rows.sweep(0);
  Domain domain(rows.nest.to_block());
  if (!domain.is_parameter(sweep.begin + sweep.end)) return {};
  for (const ForLoop& loop : rows.nest.loops) domain = domain.inside(loop);
  std::vector<Stream> streams;
  for (const RowStream& it : rows.streams) {
    if (!domain.inside(sweep).is_static(it.subscript) ||
        !uses(it.subscript, rows.nest.loops.back().counter))
      continue;
    streams.push_back({.array = it.array,
                       .subscript = it.subscript,
                       .is_loaded = it.uses[it.first_use()].is_loaded,
                       .is_stored = it.last_store().has_value()});
  }
  return streams;
}

// The cells of each tile, or 0 if they would be too few.
int tile_cells_for(const std::vector<Stream>& streams) {
  int bytes = 0;
  for (const Stream& stream : streams) bytes += stream.array.type.element_bytes();
  int cells = thresholds::most_row_tile_cells;
  while (cells * bytes > thresholds::most_row_tile_bytes) cells /= 2;
  return bytes > 0 && cells >= thresholds::least_row_tile_cells ? cells : 0;
}

// An odd pitch keeps the threads on different banks.
Layout tile_layout(const ForLoop& sweep, int row_axis, int cells, Block& launcher, Names& names) {
  const Expr one = constant(int_type, 1);
  const Expr length =
      chosen_by_launcher("length", maximum(trip_count(sweep), index_constant(0)), launcher, names);
  const Expr pitch =
      chosen_by_launcher("pitch", binary(BinaryOp::BitOr, length, one), launcher, names);
  const Expr rows =
      chosen_by_launcher("tile_rows", named_constant("tile_cells", cells) / pitch, launcher, names);
  const Expr whole = binary(BinaryOp::ShiftLeft, one, constant(int_type, short_reciprocal_bits));
  const Expr reciprocal =
      chosen_by_launcher("inverse", whole / maximum(length, one) + 1, launcher, names);
  return {.lanes = {{row_axis + 1, trip_count(sweep), one, reciprocal}, {row_axis, rows, one}},
          .offsets = {{row_axis + 1, length, one, {}, one}, {row_axis, rows, one, {}, pitch}}};
}

}  // namespace

Block or_short_rows(KernelSite& site, const Block& otherwise) {
  const auto rows = plan_rows(site.nest);
  Plan plan = plan_over(site.nest);
  if (rows) plan.streams = staged_streams(*rows);
  const int cells = tile_cells_for(plan.streams);
  if (cells == 0) return otherwise;
  const Expr is_short = binary(
      BinaryOp::LessEqual, rows->length,
      cast(rows->length.type(), named_constant("short_row_cells", thresholds::longest_staged_row)));
  if (evaluate(is_short) == 0) return otherwise;
  const ForLoop& sweep = rows->sweep(0);
  const int row_axis = plan.axis_of(site.nest.loops.back().counter);
  plan.axes.push_back(sweep.counter);
  Block launcher;
  const Layout layout = tile_layout(sweep, row_axis, cells, launcher, site.names);
  for (Stream& it : plan.streams) {
    give_tile(it, 1, site.names);
    it.layout = layout;
    it.capacity = cells;
    it.is_async = copies_anywhere(it.array.type, site.context.target);
  }
  KernelSite variant = site;
  Kernel& kernel = variant.kernel;
  kernel.label = site.label_for("short_rows");
  kernel.summary = "A thread for each short row. Rows pass through shared memory, to coalesce.";
  kernel.threads = thresholds::short_rows_block;
  plan.layout.then(&Layout::lanes, row_axis, named_constant("threads", kernel.threads));
  kernel.plan = std::make_shared<Plan>(plan);
  const size_t heard = site.context.diagnostics.all().size();
  variant.remark("short rows pass through shared tiles");
  kernel.remarks = remarks_at(site.location, heard, site.context);
  launcher.push_back(variant.with_body(rows->nest.to_block()));
  return either(is_short, launcher, otherwise);
}

}  // namespace heddle
