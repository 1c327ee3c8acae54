#include "generator/gpu/tile/stage_rows.h"

#include <algorithm>

#include "generator/analysis/reduce_ops.h"
#include "generator/gpu/plan/teams/row_storage.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

class RowStager {
 public:
  explicit RowStager(KernelSite& site) : site_(site) {
    for (const RowStream& stream : staged_streams(plan_)) {
      staged_.push_back({stream, site.names.derived(stream.array, "tile",
                                                    array_of(stream.array.type.scalar, 1))});
    }
  }

  Block run() {
    const Var number = site_.names.fresh("tile_number", index_type);
    Block body;
    for (const Staged& it : staged_)
      body.push_back(make(Allocate{it.tile, {cells_}, Memory::Shared}));
    append(body, {declare(thread_, grid_query(GridValue::ThreadIndex, 0)),
                  declare(first_, rows_.begin + number * shape("rows")),
                  declare(count_, minimum(rows_.end - first_, shape("rows")))});
    append(body, fill());
    body.push_back(compute());
    append(body, drain());

    Nest nest{site_.nest.loops, body};
    nest.loops.back() = {number, constant(index_type, 0),
                         call(index_type, "heddle::tiles_in", {trip_count(rows_), shape("rows")})};
    for (ForLoop& loop : nest.loops) loop.binding = Binding::Blocks;
    const Expr size = int_constant(*constant_value(cells_));
    site_.remark("short rows pass through shared tiles");
    return {declare(shape_, call(shape_.type, "heddle::row_tile", {trip_count(sweep_), size})),
            site_.with_body(nest.to_block())};
  }

 private:
  struct Staged {
    RowStream stream;
    Var tile;
  };

  Expr shape(const char* name) const { return field(int_type, shape_, name); }

  Stmt shared_among_threads(const Var& counter, const Expr& count, Block body) const {
    return make(ForLoop{counter, thread_, count, std::move(body), Binding::Serial,
                        named_constant("threads", site_.kernel.threads)});
  }

  // Runs `copies` for each cell of the tile, with neighbouring threads on neighbouring cells.
  Stmt for_cells(const Block& copies) const {
    const Expr column = cast(index_type, cell_) - row_ * trip_count(sweep_);
    const Substitution place = {{rows_.counter.name, first_ + Expr(row_)},
                                {sweep_.counter.name, sweep_.begin + column}};
    Block body = {declare(row_, call(int_type, "heddle::row_of", {cell_, shape_}))};
    append(body, rewrite_exprs(substitute(copies, place), collect_terms));
    return shared_among_threads(cell_, count_ * shape("length"), body);
  }

  Expr padded_cell() const { return cell_ + row_ * shape("padding"); }

  Block fill() const {
    Block copies;
    for (const auto& [stream, tile] : staged_) {
      if (!stream.uses[stream.first_use()].is_loaded) continue;
      copies.push_back(copy_to_tile(tile, {padded_cell()}, load(stream.array, {stream.subscript}),
                                    site_.context.target));
    }
    if (copies.empty()) return {};
    Block code = {comment("Fill the tiles."), for_cells(copies)};
    if (contains_stmt<AsyncCopy>(copies))
      append(code, {make(AsyncCommit{}), make(AsyncWait{int_constant(0)})});
    append(code, {make(Barrier{}), comment("Run the rows.")});
    return code;
  }

  Stmt compute() const {
    const Var column = site_.names.fresh("column", int_type);
    const Var start = site_.names.fresh("start", int_type);
    Block body = plan_.nest.body;
    for (const size_t at : plan_.sweeps) {
      Block work = body[at].as<ForLoop>()->body;
      for (const auto& [stream, tile] : staged_)
        work = redirect_stream(work, stream, load(tile, {start + Expr(column)}));
      work.insert(work.begin(), declare(sweep_.counter, sweep_.begin + column));
      body[at] = make(ForLoop{column, int_constant(0), shape("length"), work});
    }
    Block row = {declare(rows_.counter, first_ + Expr(row_)),
                 declare(start, row_ * (shape("length") + shape("padding")))};
    append(row, in_sequence(body));
    return shared_among_threads(row_, count_, row);
  }

  Block drain() const {
    Block copies;
    for (const auto& [stream, tile] : staged_) {
      if (stream.last_store())
        copies.push_back(
            make(Store{stream.array, {stream.subscript}, load(tile, {padded_cell()})}));
    }
    if (copies.empty()) return {};
    return {make(Barrier{}), comment("Store the results."), for_cells(copies)};
  }

  KernelSite& site_;
  const RowPlan plan_ = *plan_rows(site_.nest);
  const ForLoop rows_ = site_.nest.loops.back();
  const ForLoop sweep_ = plan_.sweep(0);
  const Expr cells_ = named_constant("tile_cells", site_.kernel.workload.front());
  const Var shape_ = site_.names.fresh("tile", record_named("heddle::RowTile"));
  const Var thread_ = site_.names.fresh("thread", int_type);
  const Var first_ = site_.names.derived(rows_.counter, "first", index_type);
  const Var count_ = site_.names.fresh("rows_here", int_type);
  const Var row_ = site_.names.fresh("row", int_type);
  const Var cell_ = site_.names.fresh("cell", int_type);
  std::vector<Staged> staged_;
};

}  // namespace

Program stage_rows(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    const bool is_staged = site.kernel.root == RootOperation::Sweeps && !site.kernel.block;
    return is_staged ? RowStager(site).run() : site.unchanged();
  });
}

}  // namespace heddle
