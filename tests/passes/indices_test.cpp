// Views, colours, gathers, divisions, and what kernels are told of their pointers.
#include "generator/gpu/finish/prepare_divisors.h"
#include "generator/gpu/finish/restrict_pointers.h"
#include "generator/gpu/lower/assign_axes.h"
#include "generator/gpu/lower/bind_grid.h"
#include "generator/gpu/plan/plan_nests.h"
#include "generator/gpu/tile/tile_registers.h"
#include "generator/gpu/tile/vectorize.h"
#include "generator/normalize/widen_subscripts.h"
#include "generator/parallelize/form_kernels.h"
#include "generator/parallelize/try_unit_strides.h"
#include "tests/passes/pass_testing.h"

namespace heddle {
namespace {

std::string plane(const std::string& body) {
  return in_kernel("parallel for i in 0L .. m { parallel for j in 0L .. n {" + body + "} }");
}

TEST(Views, GetAVariantForEachLoopThatMayBeTheFinest) {
  const Sizes strides = {{5, 70, 0, 80, 1}, {70, 5, 0, 1, 80}, {9, 7, 0, 2, 20}, {9, 7, 0, 20, 2}};
  const std::string text =
      run_checked({try_unit_strides}, plane("c[i * s + j * t] = a[i * s + j * t]"), strides).text;
  EXPECT_THAT(kernel_in(text, "unit_t"), HasSubstr("c[i * s + j]"));
  EXPECT_THAT(kernel_in(text, "unit_s"), HasSubstr("c[i + j * t]"));
  EXPECT_THAT(kernel_in(text, "along_i"), ContainsRegex("for j in.*for i in"));
}

TEST(Views, APitchIsNoStride) {
  EXPECT_EQ(count_of(run_pass(try_unit_strides, plane("c[i * s + j] = 0.0f")).text, "kernel \""),
            1);
}

TEST(Colours, AreParallelOnlyWhereNeighboursDifferInParity) {
  const auto parallel_loops = [](const std::string& neighbour) {
    const std::string sweep =
        "for i in 1L .. m { for j in 1L .. n { if ((i ^ j) & 1L) != 0L { c[i * s + j] = c[" +
        neighbour + "] } } }";
    return count_of(run_passes({widen_subscripts, form_kernels}, in_function(sweep)).text,
                    "parallel for");
  };
  EXPECT_EQ(parallel_loops("(i - 1L) * s + j"), 2);
  EXPECT_EQ(parallel_loops("(i - 1L) * s + j - 1L"), 1);
}

TEST(Gathers, TakeSeveralRowsAThread) {
  const std::string nest = plane("c[i * s + j] = a[i / 2L * s + j / 3L]");
  EXPECT_THAT(run_checked({plan_nests, tile_registers}, nest).text, HasSubstr("c_regs[i_local] ="));
}

TEST(Divisors, ArePreparedOnlyWhereTheLauncherKnowsThem) {
  const std::string nest = in_kernel(
      "parallel for i in 1L .. m * n { c[i] = f32((i - 9L) / n + (i - 9L) % n + n / i) }");
  const std::string text = run_passes({plan_nests, prepare_divisors}, nest).text;
  EXPECT_THAT(text, HasSubstr("heddle::divided(i - 9L, by_n)"));
  EXPECT_THAT(text, HasSubstr("heddle::modulo(i - 9L, by_n)"));
  EXPECT_THAT(text, HasSubstr("n / i"));
}

TEST(Restrict, IsKeptFromArraysThatMayBeOneAndFromTheLastResort) {
  const ir::Program program =
      run_passes({form_kernels, plan_nests, vectorize, assign_axes, bind_grid,
                  outline_with_pointers_restricted},
                 in_function("for i in 0L .. n { c[i] = a[i] + b[i + 1L] }"))
          .program;
  std::string restricted;
  for (const ir::Function& kernel : program.kernels) {
    for (const ir::Parameter& it : kernel.parameters)
      restricted += it.is_restrict ? it.var.name : "";
  }
  EXPECT_EQ(restricted, "b");
}

}  // namespace
}  // namespace heddle
