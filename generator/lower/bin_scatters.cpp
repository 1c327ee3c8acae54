#include "generator/lower/bin_scatters.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>

#include "generator/analysis/reduce_ops.h"
#include "generator/lower/builders.h"
#include "generator/normalize/ranges.h"
#include "generator/schedule/kernel_pass.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// For all arrays together, in each bank. Six such blocks still share an H100's multiprocessor.
constexpr int bin_bytes_a_bank = 1024;

const Call* as_atomic_add(const Stmt& stmt) {
  const Call* it = stmt.as<Evaluate>() ? stmt.as<Evaluate>()->call.as<Call>() : nullptr;
  return it && it->callee == "heddle::atomic_add" ? it : nullptr;
}

Stmt atomic_add(const Expr& cell, const Expr& amount) {
  return make(Evaluate{call(void_type, "heddle::atomic_add", {cell, amount})});
}

struct Scatter {
  Var array;
  Range reach;  // Of its subscripts.
};

std::map<std::string, Scatter> scatters_in(const Block& body) {
  const VarSet assigned = assigned_vars(body);
  Ranges ranges;
  std::map<std::string, Scatter> scatters;
  visit_stmts(body, [&](const Stmt& stmt) {
    const auto* it = stmt.as<Declare>();
    if (it && it->value && it->var.type.is_integer() && !assigned.contains(it->var.name))
      ranges.assume(it->var, ranges.of(it->value));
    if (const auto* loop = stmt.as<ForLoop>())
      ranges.assume(loop->counter, {ranges.of(loop->begin).low, ranges.of(loop->end).high - 1});
    if (!as_atomic_add(stmt)) return;
    const Address& cell = *as_atomic_add(stmt)->arguments.front().as<Address>();
    const Range own = ranges.of(cell.subscripts.front());
    Range& all = scatters.try_emplace(cell.array.name, cell.array, own).first->second.reach;
    all = {std::min(all.low, own.low), std::max(all.high, own.high)};
  });
  return scatters;
}

// Integers are added unsigned, since a regrouped sum may overflow where the C's does not.
Type sum_type(const Type& cell) {
  if (cell.is_float()) return cell;
  return {cell.element_bytes() == 8 ? Scalar::U64 : Scalar::U32};
}

class Bins {
 public:
  Bins(const Scatter& scatter, int bytes, Expr thread, KernelSite& site)
      : array_(scatter.array),
        type_(sum_type(array_.type.element())),
        bins_(site.names.derived(array_, "bins", array_of(type_.scalar, 2))),
        thread_(std::move(thread)),
        names_(site.names) {
    const int cells = bytes / type_.element_bytes();
    const int count = static_cast<int>(std::clamp<Wide>(scatter.reach.high + 1, 1, cells));
    const int copies = std::min<int>(site.context.target.shared_banks,
                                     static_cast<int>(std::bit_floor<unsigned>(cells / count)));
    covers_all_ = Range{0, count - 1}.contains(scatter.reach);
    count_ = named_constant(stem_of(array_.name) + "_cells", count);
    copies_ = named_constant(stem_of(array_.name) + "_copies", copies);
    site.remark(
        fmt::format("each block has bins for {} cells of '{}'", count, stem_of(array_.name)));
  }

  Block clear() const {
    const Var cell = names_.fresh("cell", int_type);
    const Stmt store =
        make(Store{bins_, {cell / copies_, cell % copies_}, identity_of(ReduceOp::Add, type_)});
    return {make(Allocate{bins_, {count_, copies_}, Memory::Shared}),
            shared_by_block(cell, count_ * copies_, {store})};
  }

  Block redirect(const Block& body) const {
    return rewrite_stmts(body, [&](const Stmt& stmt) -> Block {
      const Call* add = as_atomic_add(stmt);
      const Address* cell = add ? add->arguments.front().as<Address>() : nullptr;
      if (!cell || cell->array != array_) return {stmt};
      const Var bin = names_.fresh("bin", index_type);
      const Expr at = covers_all_ ? cell->subscripts.front() : Expr(bin);
      const Stmt binned =
          atomic_add(address(bins_, {at, thread_ % copies_}), add->arguments.back());
      if (covers_all_) return {binned};
      const Type wrapping{Scalar::U64};
      return {declare(bin, cell->subscripts.front()),
              make(IfThenElse{less(cast(wrapping, bin), cast(wrapping, count_)),
                              {binned},
                              {atomic_add(address(array_, {bin}), add->arguments.back())}})};
    });
  }

  // A cell whose bins did not change may not exist.
  Stmt flush() const {
    const Var bin = names_.fresh("bin", int_type);
    const Var copy = names_.fresh("copy", int_type);
    const Var sum = names_.fresh("sum", type_);
    const Expr own = load(bins_, {bin, (copy + Expr(bin)) % copies_});
    const Stmt add = atomic_add(address(array_, {cast(index_type, bin)}), sum);
    return shared_by_block(
        bin, count_,
        {declare(sum, identity_of(ReduceOp::Add, type_)),
         make(ForLoop{copy, int_constant(0), copies_, {make(Assign{sum, sum + own})}}),
         make(IfThenElse{differs_from_identity(ReduceOp::Add, sum), {add}})});
  }

 private:
  Stmt shared_by_block(const Var& counter, const Expr& count, Block body) const {
    const Expr threads = grid_query(GridValue::BlockSize, 0) * grid_query(GridValue::BlockSize, 1);
    return make(ForLoop{counter, cast(int_type, thread_), count, std::move(body), Binding::Serial,
                        cast(int_type, threads)});
  }

  Var array_;
  Type type_;
  Var bins_;
  Expr thread_, count_, copies_;
  bool covers_all_ = false;
  Names& names_;
};

Block bin_in_kernel(KernelSite& site) {
  if (site.kernel.root != RootOperation::Sweeps) return site.unchanged();
  const auto scatters = scatters_in(site.kernel.body);
  if (scatters.empty()) return site.unchanged();

  const Var thread = site.names.fresh("thread", unsigned_type);
  Block clear = {
      comment("Clear this block's bins."),
      declare(thread, grid_query(GridValue::ThreadIndex, 1) * grid_query(GridValue::BlockSize, 0) +
                          grid_query(GridValue::ThreadIndex, 0))};
  Block work = site.kernel.body;
  Block flush = {make(Barrier{}), comment("Add the bins to their cells.")};
  for (const auto& [name, scatter] : scatters) {
    const int bin_bytes = bin_bytes_a_bank * site.context.target.shared_banks;
    const Bins bins(scatter, bin_bytes / static_cast<int>(scatters.size()), thread, site);
    append(clear, bins.clear());
    work = bins.redirect(work);
    flush.push_back(bins.flush());
  }
  append(clear, {make(Barrier{}), comment("Add into the bins.")});
  append(clear, work);
  append(clear, flush);
  return {site.with_body(clear)};
}

}  // namespace

Program bin_scatters(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, bin_in_kernel);
}

}  // namespace heddle
