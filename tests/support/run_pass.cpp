#include "tests/support/run_pass.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include "ir/parse.h"
#include "ir/text.h"
#include "ir/verify.h"

namespace heddle {

PassResult run_passes(const std::vector<PassFunction>& passes, std::string_view ir_text,
                      const Target& target, const Tuning& tuning) {
  PassResult result{ir::parse_program(ir_text)};
  ir::verify(result.program);
  for (const PassFunction pass : passes) {
    result.program = pass(std::move(result.program),
                          {.target = target, .diagnostics = result.diagnostics, .tuning = tuning});
    if (result.diagnostics.has_errors()) break;
    ir::verify(result.program);
  }
  result.text = ir::to_text(result.program);
  return result;
}

PassResult run_pass(PassFunction pass, std::string_view ir_text, const Target& target) {
  return run_passes({pass}, ir_text, target);
}

std::string canonical(std::string_view ir_text) { return ir::to_text(ir::parse_program(ir_text)); }

std::string without_plans(const std::string& ir_text) {
  std::istringstream lines(ir_text);
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    if (!line.substr(std::min(line.find_first_not_of(' '), line.size())).starts_with('#'))
      text += line + '\n';
  }
  return text;
}

}  // namespace heddle
