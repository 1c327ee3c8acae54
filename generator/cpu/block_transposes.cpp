#include "generator/cpu/block_transposes.h"

#include <algorithm>

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/cpu/loop_shapes.h"
#include "generator/target/thresholds/cpu.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;
namespace tuned = thresholds::cpu;

std::vector<Access> crossing_loads(const Nest& nest, size_t load_loop) {
  const VarSet written = stored_arrays(nest.body);
  const Var& innermost = nest.loops.back().counter;
  std::vector<Access> loads;
  for (const Access& access : accesses_in(nest.to_block())) {
    const bool crosses =
        motion_along(access, nest.loops[load_loop].counter) == Motion::Contiguous &&
        motion_along(access, innermost) == Motion::Strided &&
        std::abs(stride_along(access, innermost).value_or(tuned::least_transposed_extent)) >=
            tuned::least_transposed_extent;
    const auto is_same = [&](const Access& it) {
      return it.array == access.array && it.subscript == access.subscript;
    };
    if (crosses && !access.is_conditional && !written.contains(access.array.name) &&
        std::ranges::none_of(loads, is_same) && loads.size() < tuned::most_transposed_tiles) {
      loads.push_back(access);
    }
  }
  return loads;
}

// Asks for the cells that `access` will touch along `run`, some iterations of `rows` from now.
Stmt prefetch(const Access& access, const Tile& rows, const Tile& run) {
  const Expr ahead = rows.loop.counter + tuned::rows_ahead;
  const Expr first = substitute(
      access.subscript, {{rows.loop.counter.name, ahead}, {run.loop.counter.name, run.first}});
  const Expr request =
      call(void_type, Intrinsic::Prefetch, {address(access.array, {first}), run.end - run.first});
  return make(IfThenElse{less(ahead, rows.end), {make(Evaluate{request})}});
}

Block block_in_kernel(KernelSite& site) {
  if (site.kernel.root != RootOperation::Transpose) return site.unchanged();
  const Nest& nest = site.nest;
  const size_t load_loop = nest.loops.size() - 2;
  const Tile along_loads(nest.loops[load_loop],
                         named_extent("tile_columns", tuned::transpose_columns), site.names);
  const Tile along_stores(nest.loops.back(), named_extent("tile_rows", tuned::transpose_rows),
                          site.names);

  ThreadMemory memory(site);
  Block fill_row;
  Block body = nest.body;
  for (const Access& access : crossing_loads(nest, load_loop)) {
    const int64_t pitch =
        tuned::transpose_columns + cache_line_bytes / access.array.type.element_bytes();
    const Var tile =
        memory.add(access.array, "tile", access.array.type.scalar, tuned::transpose_rows * pitch);
    const Expr place = along_stores.offset() * pitch + along_loads.offset();
    const Expr cell = load(access.array, {access.subscript});
    fill_row.push_back(prefetch(access, along_stores, along_loads));
    fill_row.push_back(
        along_loads.inside({make(Store{tile, {place}, cell}, access.location)}, Binding::Parallel));
    body =
        rewrite_exprs(body, [&](const Expr& it) { return it == cell ? load(tile, {place}) : it; });
    site.remark("'" + stem_of(access.array.name) + "' passes through a tile");
  }
  Block drain_row;
  for (const Access& access : accesses_in(nest.to_block())) {
    if (access.is_write && !access.is_conditional &&
        motion_along(access, along_stores.loop.counter) == Motion::Contiguous) {
      drain_row.push_back(prefetch(access, along_loads, along_stores));
    }
  }
  drain_row.push_back(along_stores.inside(body, Binding::Parallel));

  const Stmt tiled = along_loads.for_each_tile({along_stores.for_each_tile(
      {make(Comment{"Fill the tile along the loads."}), along_stores.inside(fill_row),
       make(Comment{"Empty it along the stores."}), along_loads.inside(drain_row)})});
  const auto is_long = [](const Tile& tile) {
    return binary(BinaryOp::GreaterEqual, trip_count(tile.loop),
                  index_constant(tuned::least_transposed_extent));
  };
  const auto boundary = nest.loops.end() - 2;
  const Block either_way = either(all_of({is_long(along_loads), is_long(along_stores)}), {tiled},
                                  Nest{{boundary, nest.loops.end()}, nest.body}.to_block());
  site.kernel.summary = "Loads that cross the stores pass through a tile that stays in cache.";
  return memory.launch(Nest{{nest.loops.begin(), boundary}, either_way}.to_block());
}

}  // namespace

std::optional<size_t> crossing_loop(const Nest& nest) {
  if (!nest.is_rectangular() || contains_stmt<ForLoop, While>(nest.body)) return {};
  for (size_t at = nest.loops.size() - 1; at-- > 0;) {
    if (!crossing_loads(nest, at).empty()) return at;
  }
  return {};
}

Program block_transposes(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, block_in_kernel);
}

}  // namespace heddle
