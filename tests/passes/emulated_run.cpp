#include "tests/passes/emulated_run.h"

#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <iostream>
#include <map>

#include "generator/emit/source_files.h"
#include "generator/gpu/lower/assign_axes.h"
#include "generator/parallelize/reductions/scatters.h"
#include "generator/tools/compile/pipeline.h"
#include "generator/tools/harness/run_program.h"
#include "ir/parse.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

struct Batch {
  std::vector<Program> programs;
  std::string calls;
};

class Checks : public testing::Environment {
 public:
  std::map<const Target*, Batch> batches;

  void TearDown() override {
    for (const auto& [target, batch] : batches) {
      const std::string text = fmt::format(
          "{}#include \"{}/compare_launchers.h\"\nextern \"C\" int compare_all() {{\n"
          "  int faults = 0;\n{}  return faults > 0;\n}}\n",
          emit_source(batch.programs, {.suffix = "_gpu"}, *target), TEST_FOLDER, batch.calls);
      const UserSource main{"main.c",
                            "int compare_all(void);\nint main() { return compare_all(); }"};
      const DropInProgram program{.sources = {main}, .kernel_text = text, .target = target};
      EXPECT_EQ(run_program(program, {.emulate = true}, std::cerr), 0) << target->arch;
    }
  }
};

auto* const checks = static_cast<Checks*>(testing::AddGlobalTestEnvironment(new Checks));

Program finished(Program program, PassFunction first, const PassContext& context) {
  const std::vector<Pass> passes = passes_for(context.target.platform);
  for (auto it = std::ranges::find(passes, first, &Pass::run); it != passes.end(); ++it)
    program = it->run(std::move(program), context);
  return program;
}

Program in_order(Program program) {
  Block& body = program.host.body;
  body = rewrite_stmts(
      body, [](const Stmt& it) { return it.as<Kernel>() ? it.as<Kernel>()->body : Block{it}; });
  body = {make(Kernel{.label = "kernel", .body = on_one_thread(body)})};
  return program;
}

}  // namespace

PassResult run_checked(const std::vector<PassFunction>& passes, const std::string& ir_text,
                       const Sizes& sizes, const Target& target, const Tuning& tuning) {
  Batch& batch = checks->batches[&target];
  Diagnostics diagnostics;
  const PassContext context{.target = target, .diagnostics = diagnostics, .tuning = tuning};
  const std::string name = fmt::format("f{}", batch.programs.size());
  Program program = parse_program(ir_text);
  program.host.name = name;
  batch.programs.push_back(finished(program, passes.front(), context));
  program.host.name += "_in_order";
  batch.programs.push_back(finished(in_order(program), assign_axes, context));
  EXPECT_FALSE(diagnostics.has_errors()) << ir_text;
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  for (const auto& values : sizes) {
    batch.calls +=
        fmt::format("  faults += differ({0}_gpu, {0}_in_order_gpu, {{{1}}}, \"{2}.{3}\");\n", name,
                    fmt::join(values, ", "), test.test_suite_name(), test.name());
  }
  return run_passes(passes, ir_text, target, tuning);
}

}  // namespace heddle
