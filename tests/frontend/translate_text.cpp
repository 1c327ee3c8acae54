#include "tests/frontend/translate_text.h"

#include <gtest/gtest.h>

#include "ir/text.h"
#include "ir/verify.h"
#include "tests/frontend/scratch_folder.h"
#include "tests/support/run_pass.h"

namespace heddle {

Outcome translate_files(const std::vector<NamedText>& files, FrontendRequest request) {
  const ScratchFolder folder;
  for (const auto& [name, text] : files) {
    write_file(name, text);
    if (!name.ends_with(".h")) request.files.push_back(name);
  }
  Diagnostics diagnostics;
  Outcome outcome{translate(request, diagnostics)};
  for (const Diagnostic& diagnostic : diagnostics.all()) outcome.messages += render(diagnostic);
  for (const Piece& selected : outcome.translation.functions) {
    if (!selected.function) continue;
    ir::verify({*selected.function});
    outcome.names.push_back(selected.name);
  }
  return outcome;
}

void expect_ir(const std::string& source, std::string_view ir_text, const std::string& file) {
  const Outcome outcome = translate_files({{file, source}}, {.functions = {"f"}});
  ASSERT_EQ(outcome.messages, "");
  ASSERT_EQ(outcome.names.size(), 1);
  const ir::Program program{outcome.translation.functions[0].function.value_or(ir::Function{})};
  EXPECT_EQ(ir::to_text(program), canonical(ir_text));
}

}  // namespace heddle
