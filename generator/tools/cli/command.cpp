#include "generator/tools/cli/command.h"

#include <iostream>
#include <set>
#include <utility>

namespace heddle {

bool show_diagnostics(Diagnostics& diagnostics, const Options& options) {
  const Diagnostics shown = std::exchange(diagnostics, {});
  std::set<std::string> texts;  // Instantiations tend to say the same.
  for (const Diagnostic& diagnostic : shown.all()) {
    if (diagnostic.severity == Severity::Remark && !options.remarks) continue;
    if (const auto [text, is_new] = texts.insert(render(diagnostic)); is_new) std::cerr << *text;
  }
  return !shown.has_errors();
}

}  // namespace heddle
