#include "generator/driver/compile_selected.h"

#include <algorithm>
#include <iostream>
#include <string_view>

#include "generator/lower/expand_unrolled.h"
#include "ir/text.h"
#include "ir/verify.h"

namespace heddle {

std::optional<Compiled> compile_selected(const ir::Function& function, const Options& options,
                                         bool partial, Diagnostics& diagnostics) {
  const auto dump = [&](std::string_view stage, const ir::Program& program) {
    const auto is_asked = [&](std::string_view name) {
      return name == stage || name == every_stage;
    };
    if (std::ranges::none_of(options.dump_after, is_asked)) return;
    std::cerr << "// after " << stage << '\n' << ir::to_text(program) << '\n';
  };
  const ir::Program translated{function};
  dump(frontend_stage, translated);
  ir::verify(translated);

  Diagnostics reported;
  const PassContext context{*options.target, reported, options.strict_fp,
                            options.assume_no_overlap};
  std::optional<Compiled> compiled = compile(function, context, dump);
  if (compiled && options.expand_unrolled) {
    compiled->lowered = expand_unrolled(std::move(compiled->lowered), context);
    ir::verify(compiled->lowered);
  }
  for (const Diagnostic& diagnostic : reported.all()) {
    if (diagnostic.severity == Severity::Error) {
      report_refusal(diagnostic, function.name, partial, diagnostics);
    } else {
      diagnostics.report(diagnostic);
    }
  }
  return compiled;
}

Diagnostic nothing_selected(Severity severity) {
  return {severity,
          {},
          "no function is selected, and none but 'main' holds a loop",
          {{{}, "put '#pragma heddle' before a function, or name it with --function"}},
          "nothing-to-translate"};
}

}  // namespace heddle
