// What holds after every pass, for every sample and on every platform.
#include "generator/tools/compile/pipeline.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "generator/frontend/frontend.h"
#include "ir/parse.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "tests/support/run_pass.h"

namespace heddle {
namespace {

std::vector<ir::Function> functions_in(std::initializer_list<const char*> folders) {
  const std::filesystem::path project = HEDDLE_PROJECT;
  FrontendRequest request{.flags = {"-I", project / "tests/cases"}, .partial = true};
  for (const char* folder : folders) {
    for (const auto& file : std::filesystem::directory_iterator(project / folder)) {
      if (file.path().extension() == ".c") request.files.push_back(file.path());
    }
  }
  std::ranges::sort(request.files);
  Diagnostics diagnostics;
  std::vector<ir::Function> functions;
  for (const Piece& piece : translate(request, diagnostics).functions) {
    if (piece.function) functions.push_back(*piece.function);
  }
  EXPECT_GT(functions.size(), request.files.size() / 2);
  return functions;
}

TEST(Pipeline, GivesTextThatIsReadBackAfterEveryPass) {
  for (const ir::Function& function : functions_in({"samples"})) {
    for (const char* arch : {"sm_90", "gfx942", "cpu"}) {
      ASSERT_NE(find_target(arch), nullptr) << arch;
      Diagnostics diagnostics;
      std::string before;
      const auto read_back = [&](std::string_view pass, const ir::Program& program) {
        const std::string text = ir::to_text(program);
        if (std::exchange(before, text) == text) return;
        SCOPED_TRACE(function.name + " after " + std::string(pass) + " for " + arch);
        ir::Program read;
        ASSERT_NO_THROW(ir::verify(read = ir::parse_program(text)));
        EXPECT_EQ(ir::to_text(read), without_plans(text));
      };
      EXPECT_TRUE(compile(function, {*find_target(arch), diagnostics}, read_back));
    }
  }
}

// The passes before the first kernel promise a normal form, so a second run has nothing to do.
TEST(Pipeline, NormalizesInOneGo) {
  for (const ir::Function& function : functions_in(
           {"samples", "tests/cases/idioms", "tests/cases/everyday", "tests/cases/traps"})) {
    Diagnostics diagnostics;
    const PassContext context{default_target(), diagnostics};
    ir::Program program{function};
    for (const Pass& pass : passes_for(Platform::Cuda)) {
      if (pass.name == "form-kernels" || diagnostics.has_errors()) break;
      program = pass.run(std::move(program), context);
      EXPECT_EQ(ir::to_text(pass.run(program, context)), ir::to_text(program)) << pass.name;
    }
  }
}

}  // namespace
}  // namespace heddle
