#include "generator/gpu/tile/bin_scatters.h"

#include "generator/analysis/reduce_ops.h"
#include "generator/gpu/tile/builders.h"
#include "generator/gpu/tile/stage.h"
#include "generator/gpu/tile/wide_atomics.h"
#include "generator/parallelize/reductions/scatters.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

// A line of banks has 32 on most cards. Only speed depends on it.
constexpr int bank_bits = 5;

class Bins {
 public:
  Bins(Stream stream, const Range& reach, const Block& work, Expr thread, Names& names)
      : stream_(std::move(stream)),
        covers_all_(Range{0, *evaluate(count_) - 1}.contains(reach)),
        is_swizzled_(!covers_all_ &&
                     any_expr(work, [&](const Expr& it) { return is_wide_add(it); })),
        thread_(std::move(thread)),
        names_(names) {}

  bool covers_all() const { return covers_all_; }

  Block clear() const {
    const Var cell = names_.fresh("cell", int_type);
    const Stmt store =
        make(Store{bins_, {cell / copies_, cell % copies_}, identity_of(ReduceOp::Add, type_)});
    return {allocate_tile(stream_), shared_by_block(cell, count_ * copies_, {store})};
  }

  Block redirect(const Block& body) const {
    return rewrite_stmts(body, [&](const Stmt& stmt) -> Block {
      if (is_wide_add(call_in(stmt))) return redirect_wide(*call_in(stmt).as<Call>());
      const auto add = as_scatter_add(stmt);
      if (!add || add->array != array_) return {stmt};
      const Var bin = names_.fresh("bin", index_type);
      if (covers_all_) return {add_to_bin(add->subscript, add->amount)};
      return {declare(bin, add->subscript),
              make(IfThenElse{is_below(bin, count_),
                              {add_to_bin(bin, add->amount)},
                              {atomic_add(address(array_, {bin}), add->amount)}})};
    });
  }

  // A cell whose bins did not change may not exist.
  Stmt flush() const {
    const Var bin = names_.fresh("bin", int_type);
    const Var copy = names_.fresh("copy", int_type);
    const Var sum = names_.fresh("sum", type_);
    const Expr own = load(bins_, {place_of(bin), (copy + Expr(bin)) % copies_});
    const Stmt add = atomic_add(address(array_, {cast(index_type, bin)}), sum);
    return shared_by_block(
        bin, count_,
        {declare(sum, identity_of(ReduceOp::Add, type_)),
         make(ForLoop{copy, int_constant(0), copies_, {make(Assign{sum, sum + own})}}),
         make(IfThenElse{differs_from_identity(ReduceOp::Add, sum), {add}})});
  }

 private:
  static Expr is_below(const Expr& bin, const Expr& count) {
    const Type wrapping{Scalar::U64};
    return less(cast(wrapping, bin), cast(wrapping, count));
  }

  bool is_wide_add(const Expr& expr) const {
    const Call* it = as_call(expr, Intrinsic::AtomicAddVector);
    return it && it->arguments.front().as<Address>()->array == array_;
  }

  // Where lanes add to bins a vector apart, each line of banks has its own order within vectors.
  Expr place_of(const Expr& bin) const {
    if (!is_swizzled_ || *evaluate(count_) % vector_floats != 0) return bin;
    const Expr line = binary(BinaryOp::ShiftRight, bin, int_constant(bank_bits));
    const Expr order = binary(BinaryOp::BitAnd, line, constant(bin.type(), vector_floats - 1));
    return binary(BinaryOp::BitXor, bin, order);
  }

  Stmt add_to_bin(const Expr& bin, const Expr& amount) const {
    return atomic_add(address(bins_, {place_of(bin), thread_ % copies_}), amount);
  }

  Block redirect_wide(const Call& add) const {
    const Var& terms = *add.arguments.back().as<Var>();
    const Var bin = names_.fresh("bin", index_type);
    const Var lane = names_.fresh("e", int_type);
    const Stmt binned = unrolled(lane, int_constant(terms.type.size),
                                 {add_to_bin(bin + Expr(lane), load(terms, {lane}))});
    const int last = terms.type.size - 1;
    const Expr starts = *evaluate(count_) > last ? count_ - last : int_constant(0);
    const Expr wide = call(void_type, add.intrinsic, {address(array_, {bin}), terms});
    return {declare(bin, add.arguments.front().as<Address>()->subscripts.front()),
            covers_all_
                ? binned
                : make(IfThenElse{is_below(bin, starts), {binned}, {make(Evaluate{wide})}})};
  }

  Stmt shared_by_block(const Var& counter, const Expr& count, Block body) const {
    const Expr threads = grid_query(GridValue::BlockSize, 0) * grid_query(GridValue::BlockSize, 1);
    return make(ForLoop{counter, cast(int_type, thread_), count, std::move(body), Binding::Serial,
                        cast(int_type, threads)});
  }

  const Stream stream_;
  const Var& array_ = stream_.array;
  const Var& bins_ = stream_.tile;
  const Type type_ = bins_.type.element();
  const Expr copies_ = stream_.layout.offsets.front().extent;
  const Expr count_ = stream_.layout.offsets.back().extent;
  const bool covers_all_, is_swizzled_;
  const Expr thread_;
  Names& names_;
};

Block bin_in_kernel(KernelSite& site) {
  const std::vector<Stream> streams = streams_by(Route::Bins, site.kernel);
  if (streams.empty()) return site.unchanged();
  const auto scatters = scatters_in(site.kernel.body);
  const Var thread = site.names.fresh("thread", unsigned_type);
  Block clear = {
      comment("Clear this block's bins."),
      declare(thread, grid_query(GridValue::ThreadIndex, 1) * grid_query(GridValue::BlockSize, 0) +
                          grid_query(GridValue::ThreadIndex, 0))};
  Block work = with_wide_adds(site.kernel.body, site.names);
  Block flush = {comment("Add the bins to their cells.")};
  for (const Stream& stream : streams) {
    const Bins bins(stream, scatters.at(stream.array.name).reach, work, thread, site.names);
    append(clear, bins.clear());
    work = bins.redirect(bins.covers_all() ? work : with_loads_streamed(work));
    flush.push_back(bins.flush());
  }
  clear.push_back(comment("Add into the bins."));
  append(clear, work);
  append(clear, flush);
  return {site.with_body(clear)};
}

}  // namespace

Program bin_scatters(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, bin_in_kernel);
}

}  // namespace heddle
