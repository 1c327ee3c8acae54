#include "generator/gpu/lower/move_local_arrays.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/nests/unfold.h"
#include "generator/target/thresholds/placement.h"
#include "ir/intrinsics.h"
#include "ir/records.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

struct LocalArray {
  Var array;
  int64_t cells = 0;
  bool is_pointed_into = false;  // Then a helper may take its cells to run on.
  Var pointer;                   // To all threads' cells.

  int64_t bytes() const { return cells * array.type.element_bytes(); }
};

// The largest first. Those of several dimensions, or that a helper takes whole, are registers.
std::vector<LocalArray> arrays_to_move(const Block& body) {
  std::set<std::string> pointed_into;
  std::set<std::string> taken_whole;
  visit_exprs(body, [&](const Expr& expr) {
    if (const auto* it = expr.as<Address>()) pointed_into.insert(it->array.name);
    if (const auto* it = expr.as<Var>()) taken_whole.insert(it->name);
  });
  std::vector<LocalArray> arrays;
  int64_t bytes = 0;
  visit_stmts(body, [&](const Stmt& stmt) {
    const auto* it = stmt.as<Allocate>();
    if (!it || it->memory != Memory::Thread) return;
    if (it->extents.size() != 1 || taken_whole.contains(it->array.name)) return;
    arrays.push_back(
        {it->array, evaluate(it->extents.front()).value(), pointed_into.contains(it->array.name)});
    bytes += arrays.back().bytes();
  });
  if (bytes <= thresholds::most_local_bytes) return {};
  std::ranges::stable_sort(arrays, std::greater(), &LocalArray::bytes);
  std::vector<LocalArray> moved;
  for (const LocalArray& it : arrays) {
    if (bytes <= thresholds::kept_local_bytes) break;
    bytes -= it.bytes();
    // Copies of one body declare the same array, and never at once.
    if (std::ranges::count(moved, it.array, &LocalArray::array) == 0) moved.push_back(it);
  }
  return moved;
}

Expr wide(GridValue value, int axis) { return cast(index_type, grid_query(value, axis)); }

// Neighbouring threads get neighbouring cells, as they do in local memory.
Block in_scratch(const Block& body, const std::vector<LocalArray>& arrays, Names& names) {
  const Var threads = names.fresh("slice_threads", index_type);
  const Var thread = names.fresh("slice_thread", index_type);
  Expr count = wide(GridValue::GridSize, 0);
  Expr number = wide(GridValue::BlockIndex, 0);
  for (int axis = 2; axis >= 0; --axis) {
    count = count * wide(GridValue::BlockSize, axis);
    number = number * wide(GridValue::BlockSize, axis) + wide(GridValue::ThreadIndex, axis);
  }
  const auto find = [&](const Var& array) {
    return std::ranges::find(arrays, array, &LocalArray::array);
  };
  const auto moved = [&](auto cell) {
    const auto it = find(cell.array);
    if (it == arrays.end()) return cell;
    const Expr at = cast(index_type, cell.subscripts.front());
    cell.array = it->pointer;
    cell.subscripts = {it->is_pointed_into ? thread * it->cells + at : at * threads + thread};
    return cell;
  };
  const Block with_loads = rewrite_exprs(body, [&](const Expr& expr) {
    if (const auto* it = expr.as<Load>()) return Expr(ExprNode{expr.type(), moved(*it)});
    if (const auto* it = expr.as<Address>()) return Expr(ExprNode{expr.type(), moved(*it)});
    return expr;
  });
  Block result = {declare(threads, count), declare(thread, number)};
  append(result, rewrite_stmts(with_loads, [&](const Stmt& stmt) -> Block {
           if (const auto* it = stmt.as<Store>()) return {make(moved(*it), stmt.location())};
           const auto* it = stmt.as<Allocate>();
           return it && find(it->array) != arrays.end() ? Block{} : Block{stmt};
         }));
  return result;
}

// Has block `first + blockIdx.x` of a flat launch stand for that block of `extents`.
Block as_part_of(const std::array<Expr, 3>& extents, const Var& first, const Block& body,
                 Names& names) {
  Block result;
  std::vector<Var> places;
  const std::vector<Expr> digits = digits_of(first + wide(GridValue::BlockIndex, 0),
                                             std::array{extents[2], extents[1], extents[0]});
  for (const char* name : {"block_x", "block_y", "block_z"}) {
    places.push_back(names.fresh(name, unsigned_type));
    result.push_back(declare(places.back(), digits[digits.size() - places.size()]));
  }
  append(result, rewrite_exprs(body, [&](const Expr& expr) -> Expr {
           const auto* it = expr.as<GridQuery>();
           if (it && it->value == GridValue::BlockIndex) return places[it->axis];
           const bool is_extent = it && it->value == GridValue::GridSize;
           return is_extent ? cast(unsigned_type, extents[it->axis]) : expr;
         }));
  return result;
}

std::array<Expr, 3> extents_of(const Expr& shape) {
  const Expr one = constant(index_type, 1);
  if (shape.type().is_integer()) return {cast(index_type, shape), one, one};
  const auto along = [&](const char* axis) { return cast(index_type, field(shape, axis)); };
  return {along("x"), along("y"), along("z")};
}

Expr volume_of(const Expr& shape) {
  const auto [x, y, z] = extents_of(shape);
  return simplify(x * y * z);
}

Block move_arrays(KernelSite& site) {
  std::vector<LocalArray> arrays = arrays_to_move(site.kernel.body);
  if (arrays.empty()) return site.unchanged();
  int64_t bytes = 0;
  for (const LocalArray& it : arrays) bytes += it.bytes();
  site.remark(fmt::format("{} bytes of local arrays a thread lie in scratch memory", bytes));

  Kernel& kernel = site.kernel;
  Block launcher;
  if (!kernel.grid.as<Var>() && !evaluate(kernel.grid)) {
    // The kernel will read it, and cannot call the launcher's helpers.
    const Var whole = site.names.fresh("whole_grid", kernel.grid.type());
    launcher.push_back(declare(whole, std::exchange(kernel.grid, whole)));
  }
  const Expr all_blocks = volume_of(kernel.grid);
  const int64_t most_blocks =
      std::max<int64_t>(thresholds::moved_local_bytes / (bytes * kernel.threads), 1);
  const Var blocks = site.names.fresh("blocks_at_once", index_type);
  launcher.push_back(declare(blocks, minimum(all_blocks, constant(index_type, most_blocks))));
  for (LocalArray& it : arrays) {
    it.pointer = site.names.derived(it.array, "cells", pointer_to(it.array.type.scalar));
    const Expr cells = blocks * volume_of(kernel.block) * it.cells;
    launcher.push_back(make(Allocate{it.pointer, {cells}, Memory::Scratch}));
  }
  if (kernel.is_cooperative || evaluate(all_blocks) == 1) {
    kernel.grid = cast(int_type, blocks);
    launcher.push_back(site.with_body(in_scratch(kernel.body, arrays, site.names)));
    return launcher;
  }
  const Var first = site.names.fresh("first_block", index_type);
  const Block body = as_part_of(extents_of(kernel.grid), first, kernel.body, site.names);
  kernel.grid = call(records::dim3, Intrinsic::GridOf, {minimum(blocks, all_blocks - first)});
  launcher.push_back(make(ForLoop{first,
                                  constant(index_type, 0),
                                  all_blocks,
                                  {site.with_body(in_scratch(body, arrays, site.names))},
                                  Binding::Serial,
                                  blocks}));
  return launcher;
}

}  // namespace

Program move_local_arrays(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, move_arrays);
}

}  // namespace heddle
