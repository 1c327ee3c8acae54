#include "generator/gpu/lower/measure_reach.h"

#include <algorithm>

#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/analysis/reduce_ops.h"
#include "generator/gpu/tile/builders.h"
#include "generator/parallelize/guards/reach.h"
#include "generator/parallelize/nests/flatten_loops.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/target/card.h"
#include "generator/target/thresholds/placement.h"
#include "ir/intrinsics.h"
#include "ir/records.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;

constexpr int cells_a_span = 2;

Expr negation(const Expr& test) { return unary(UnaryOp::Not, test); }

Block replace_outer_loops(const Block& block, const std::function<Stmt(const Nest&)>& rewriter) {
  Block code;
  for (const Stmt& stmt : block) {
    const Nest nest = nest_of({stmt});
    code.push_back(nest.loops.empty() ? map_bodies(stmt,
                                                   [&](const Block& body) {
                                                     return replace_outer_loops(body, rewriter);
                                                   })
                                      : rewriter(nest));
  }
  return code;
}

Stmt strided(ForLoop loop, const Expr& start, const Expr& step) {
  loop.begin = loop.begin + start;
  loop.step = step;
  return with_binding({make(loop)}, Binding::Parallel, Binding::Serial).front();
}

Block as_extreme(const Stmt& stmt) {
  const auto* note = stmt.as<Reduce>();
  if (!note) return {stmt};
  const BinaryOp extreme = seeks_greatest(note->op) ? BinaryOp::Max : BinaryOp::Min;
  return {write_cell(note->cells[0], binary(extreme, note->cells[0], note->values[0]))};
}

class Measurer {
 public:
  Measurer(const LooseGuard& guard, Names& names) : guard_(guard), names_(names) {}

  Block run() {
    const Var is_unsure = names_.fresh("is_unsure", bool_type);
    const Expr has_run =
        all_of({cast(bool_type, reach_), cast(bool_type, load(reach_, {index_constant(0)}))});
    Block test = measuring();
    test.push_back(in_order_unless_apart());
    const Block code = {
        comment("The device tests arrays that may lie in one allocation."),
        declare(is_unsure, negation(guard_.loose)),
        make(Allocate{reach_, {select(is_unsure, cells_, index_constant(0))}, Memory::Scratch}),
        make(IfThenElse{is_unsure, test}), make(IfThenElse{negation(has_run), guard_.kernels})};
    return either(guard_.exact, code, guard_.otherwise, BranchRole::Guard);
  }

 private:
  Expr cells_of(const MeasuredArray& array) const {
    return address(reach_, {index_constant(1 + (&array - guard_.arrays.data()) * cells_a_span)});
  }

  Stmt in_order_unless_apart() const {
    Substitution measured;
    for (const MeasuredArray& it : guard_.arrays)
      measured[it.span.name] = call(it.span.type, Intrinsic::NotedSpan, {cells_of(it)});
    Kernel kernel = *guard_.otherwise.front().as<Kernel>();
    kernel.label = "overlapping";
    kernel.summary = "The loops as written, in place of the other kernels, if those cells overlap.";
    kernel.body.insert(
        kernel.body.begin(),
        {make(IfThenElse{substitute(guard_.loose, measured), {make(Exit{ExitKind::Return})}}),
         make(Store{reach_, {index_constant(0)}, constant(reach_.type.element(), 1)})});
    return make(kernel, guard_.otherwise.front().location());
  }

  Block measuring() {
    Block body = guard_.start;
    append(body, rewrite_stmts(shared_out(*guard_.walk), as_extreme));
    for (const MeasuredArray& it : guard_.arrays) {
      body.push_back(make(Evaluate{call(void_type, Intrinsic::NoteSpan,
                                        {cells_of(it), it.loose.array, it.first, it.last})}));
    }
    const Expr most = card_threads();
    const Expr threads = int_constant(thresholds::measuring_threads);
    const Var grid = names_.fresh("grid", records::dim3);
    const Expr wanted = is_sized_ ? minimum(threads_, most) : most;
    return {make(Evaluate{call(void_type, Intrinsic::Clear, {reach_, cells_})}),
            declare(grid, call(grid.type, Intrinsic::GridFor, {threads, wanted})),
            make(Kernel{.label = "reach",
                        .summary = "Finds which cells are in use, where that depends on data.",
                        .body = body,
                        .root = RootOperation::Reach,
                        .threads = thresholds::measuring_threads,
                        .grid = grid,
                        .block = threads},
                 guard_.otherwise.front().location())};
  }

  // The threads of the grid stride along each outermost loop, and those inside that can join it.
  Block shared_out(const Block& walk) {
    return replace_outer_loops(walk, [&](Nest nest) {
      while (!nest.is_rectangular()) {
        nest.body = Nest{{nest.loops.back()}, nest.body}.to_block();
        nest.loops.pop_back();
      }
      const FlatLoop flat(nest.loops, true, names_);
      ForLoop loop = flat.loop();
      const Expr block = cast(index_type, grid_query(GridValue::BlockSize, 0));
      const Expr thread =
          block * grid_query(GridValue::BlockIndex, 0) + grid_query(GridValue::ThreadIndex, 0);
      const Expr lanes =
          index_constant(contains_stmt<ForLoop>(nest.body) ? thresholds::measuring_lanes_a_row : 1);
      is_sized_ &= Domain(*guard_.walk).is_parameter(trip_count(loop));
      threads_ = maximum(without_traps(trip_count(loop)) * lanes, threads_);
      loop.body = replace_outer_loops(flat.rewritten(nest.body), [&](const Nest& rows) {
        return strided(*rows.to_block().front().as<ForLoop>(), thread % lanes, lanes);
      });
      return strided(loop, thread / lanes, block * grid_query(GridValue::GridSize, 0) / lanes);
    });
  }

  const LooseGuard& guard_;
  Names& names_;
  // Whether the loops have run in order, and then each array's span. Null where the launcher can
  // tell.
  const Var reach_ = names_.fresh("reach", pointer_to(Scalar::U64));
  const Expr cells_ = index_constant(1 + std::ssize(guard_.arrays) * cells_a_span);
  Expr threads_ = index_constant(1);
  bool is_sized_ = true;
};

}  // namespace

Program measure_reach(Program program, const PassContext& context) {
  return rewrite_loose_guards(
      std::move(program), context.target, [&](const LooseGuard& guard, Names& names) {
        // Other code in place of the kernels has guards of its own.
        const bool is_last = guard.otherwise.size() == 1 && guard.otherwise.front().as<Kernel>();
        if (is_last) {
          context.diagnostics.report(
              {.severity = Severity::Remark,
               .location = guard.otherwise.front().location(),
               .message =
                   guard.walk
                       ? "arrays in one allocation are tested for overlap on the device"
                       : "no test on the device: arrays in one allocation keep the loops' order",
               .is_declined = !guard.walk});
        }
        if (is_last && guard.walk) return Measurer(guard, names).run();
        return Block{make(IfThenElse{simplify(all_of({guard.exact, guard.loose})), guard.kernels,
                                     guard.otherwise, BranchRole::Guard})};
      });
}

}  // namespace heddle
