#include "generator/parallelize/reductions/store_terms.h"

#include <algorithm>

#include "generator/analysis/accesses.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/analysis/sweeps.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

bool has_terms_of_rows(const Nest& nest) {
  if (nest.loops.empty() || !nest.is_rectangular() || !contains_stmt<Reduce>(nest.body) ||
      contains_stmt<Evaluate>(nest.body) || exits_early(nest.body)) {
    return false;
  }
  bool has_long_loop = false;
  bool reduces_in_loop = false;
  visit_stmts(nest.body, [&](const Stmt& stmt) {
    if (!stmt.as<ForLoop>() && !stmt.as<While>()) return;
    has_long_loop |= stmt.as<ForLoop>() && !is_too_short_to_share(stmt);
    reduces_in_loop |= contains_stmt<Reduce>({stmt});
  });
  const auto moves_with_all = [&](const Access& access) {
    return std::ranges::all_of(
        nest.loops, [&](const ForLoop& loop) { return uses(access.subscript, loop.counter); });
  };
  return has_long_loop && !reduces_in_loop &&
         std::ranges::any_of(accesses_in(nest.body), moves_with_all);
}

class TermStorer {
 public:
  explicit TermStorer(KernelSite& site) : site_(site) {}

  Block run() {
    Nest rows{site_.nest.loops};
    for (const Stmt& stmt : site_.nest.body) {
      const Block stores = rewrite_stmts({stmt}, [&](const Stmt& it) -> Block {
        if (!it.as<Reduce>()) return {it};
        return stored(*it.as<Reduce>(), stmt.as<Reduce>() ? nullptr : &rows.body);
      });
      append(rows.body, stores);
    }
    site_.remark("the rows' terms pass through scratch memory");
    const Kernel sum{.label = site_.label_for("terms"), .body = sums_.to_block()};
    append(launcher_, {site_.with_body(rows.to_block()), make(sum, site_.location)});
    return launcher_;
  }

 private:
  Var scratch_for(const Expr& cell, const char* suffix, const Type& type) {
    Var array = site_.names.derived(holder_of(cell), suffix, pointer_to(type.scalar));
    launcher_.push_back(make(Allocate{array, {iteration_count(site_.nest)}, Memory::Scratch}));
    return array;
  }

  // Where the update stands under a test, `earlier` is the code before that.
  Block stored(Reduce reduce, Block* earlier) {
    Block stores;
    for (size_t at = 0; at < reduce.values.size(); ++at) {
      Expr& value = reduce.values[at];
      const Var terms = scratch_for(reduce.cells[at], "terms", value.type());
      stores.push_back(make(Store{terms, {place_}, value}));
      value = load(terms, {place_});
    }
    Stmt update = make(reduce);
    if (earlier) {
      const Var taken = scratch_for(reduce.cells.front(), "taken", bool_type);
      earlier->push_back(make(Store{taken, {place_}, constant(bool_type, 0)}));
      stores.push_back(make(Store{taken, {place_}, constant(bool_type, 1)}));
      update = make(IfThenElse{load(taken, {place_}), {update}});
    }
    sums_.body.push_back(update);
    return stores;
  }

  KernelSite& site_;
  const Expr place_ = iteration_number(site_.nest);
  Nest sums_{site_.nest.loops};
  Block launcher_;
};

}  // namespace

Program store_terms(Program program, const PassContext& context) {
  return rewrite_kernels(std::move(program), context, [](KernelSite& site) {
    const bool applies = !site.kernel.plan && has_terms_of_rows(site.nest);
    return applies ? TermStorer(site).run() : site.unchanged();
  });
}

}  // namespace heddle
