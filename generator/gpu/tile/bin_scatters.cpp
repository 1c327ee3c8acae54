#include "generator/gpu/tile/bin_scatters.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "generator/analysis/reduce_ops.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/reductions/scatters.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// For all arrays together, in each bank. Six such blocks still share an H100's multiprocessor.
constexpr int bin_bytes_a_bank = 1024;

class Bins {
 public:
  Bins(const Scatter& scatter, int bytes, Expr thread, KernelSite& site)
      : array_(scatter.array),
        type_(regrouping_type(array_.type.element())),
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
      const auto add = as_scatter_add(stmt);
      if (!add || add->array != array_) return {stmt};
      const Var bin = names_.fresh("bin", index_type);
      const Expr at = covers_all_ ? add->subscript : Expr(bin);
      const Stmt binned = atomic_add(address(bins_, {at, thread_ % copies_}), add->amount);
      if (covers_all_) return {binned};
      const Type wrapping{Scalar::U64};
      return {declare(bin, add->subscript),
              make(IfThenElse{less(cast(wrapping, bin), cast(wrapping, count_)),
                              {binned},
                              {atomic_add(address(array_, {bin}), add->amount)}})};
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
