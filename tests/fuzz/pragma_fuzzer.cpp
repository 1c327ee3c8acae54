// The input is what follows `#pragma heddle`.
#include <clang/Lex/Lexer.h>

#include <cstdint>
#include <string>

#include "generator/frontend/pragmas.h"
#include "tests/fuzz/properties.h"

namespace heddle::frontend {
namespace {

Pragma pragma_of(const std::string& text) {
  static const clang::LangOptions language = [] {
    clang::LangOptions options;
    options.C99 = options.LineComment = 1;
    return options;
  }();
  clang::Lexer lexer(clang::SourceLocation::getFromRawEncoding(1), language, text.data(),
                     text.data(), text.data() + text.size());
  return {.clauses = read_clauses(lexer, [](llvm::StringRef name) { return name == "N"; })};
}

std::string spelled_out(const Marking& marking) {
  std::string text = marking.launcher.empty() ? "" : "name(" + marking.launcher + ")";
  for (const Setting& setting : all_settings) {
    if (!setting.is_in(marking.tuning)) continue;
    text += " " + std::string(setting.name) + "(" + setting.text(marking.tuning, ", ") + ")";
  }
  return text;
}

void check(const std::string& text) {
  const Marking marking = read_marking(pragma_of(text), /*is_before_loop=*/true);
  if (marking.fault) {
    require(!marking.fault->message.empty() && marking.fault->where.getRawEncoding() <= text.size(),
            "a fault has a message, and a place in the text");
    return;
  }
  require_whole_settings(marking.tuning);
  const Marking again = read_marking(pragma_of(spelled_out(marking)), /*is_before_loop=*/false);
  require(!again.fault && again.launcher == marking.launcher && again.tuning == marking.tuning,
          "what was read can be written and read again");
}

}  // namespace
}  // namespace heddle::frontend

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  heddle::frontend::check({data, data + size});
  return 0;
}
