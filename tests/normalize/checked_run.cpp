#include "tests/normalize/checked_run.h"

#include <gtest/gtest.h>

#include <utility>

#include "generator/normalize/count_loops.h"
#include "generator/normalize/privatize.h"
#include "generator/normalize/resolve_pointers.h"
#include "generator/normalize/widen_subscripts.h"
#include "ir/parse.h"
#include "tests/support/interpreter.h"

namespace heddle {
namespace {

std::vector<std::vector<int64_t>> argument_lists(const ir::Function& function,
                                                 const std::vector<int64_t>& values) {
  std::vector<std::vector<int64_t>> lists(1);
  for (const ir::Parameter& parameter : function.parameters) {
    if (parameter.var.type.is_pointer()) continue;
    for (const auto& shorter : std::exchange(lists, {})) {
      for (const int64_t value : values) lists.emplace_back(shorter).push_back(value);
    }
  }
  return lists;
}

}  // namespace

std::string checked_run(const std::vector<PassFunction>& passes, const std::string& ir_text,
                        const std::vector<int64_t>& values) {
  const ir::Function before = ir::parse_program(ir_text).host;
  const PassResult after = run_passes(passes, ir_text);
  EXPECT_FALSE(after.diagnostics.has_errors()) << ir_text;
  int defined_runs = 0;
  for (const auto& arguments : argument_lists(before, values)) {
    const auto expected = interpret(before, arguments);
    if (!expected) continue;
    ++defined_runs;
    if (interpret(after.program.host, arguments) == expected) continue;
    ADD_FAILURE() << "With " << testing::PrintToString(arguments) << ",\n"
                  << ir_text << "\ndiffers from\n"
                  << after.text;
    break;
  }
  EXPECT_GT(defined_runs, 0) << ir_text;
  return after.text;
}

std::vector<PassFunction> normalization() {
  return {resolve_pointers, count_loops, privatize, widen_subscripts};
}

}  // namespace heddle
