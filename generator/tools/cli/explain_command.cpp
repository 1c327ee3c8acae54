#include <array>

#include "generator/tools/cli/command.h"
#include "generator/tools/explain/survey.h"
#include "generator/tools/output/output_files.h"

namespace heddle {
namespace {

using Value = const std::string&;

constexpr auto explain_options = std::to_array<Option>({
    {"--json", "", "print the report as JSON", [](Options& o, Value) { o.explain.json = true; }},
    {"--html", "FILE", "write the report as one page, with the code beside its source",
     [](Options& o, Value path) { o.explain.html = path; }},
});

void settle(Options& options) {
  if (options.explain.json && options.explain.html == "-")
    throw UsageError("'--json' and '--html -' would both write to standard output");
}

int run(const Options& options, Diagnostics& diagnostics) {
  const explain::Report report = explain::survey(options, diagnostics);
  if (diagnostics.has_errors()) return exit_refused;
  const auto& [json, html] = options.explain;
  if (html == "-") {
    write_standard_output(as_html(report));
  } else if (!html.empty()) {
    check_is_no_input(html, report.inputs);
    write_files({{html, as_html(report), explain::page_first_line}}, report.inputs);
  }
  if (json) {
    write_standard_output(as_json(report));
  } else if (html.empty()) {
    write_standard_output(as_text(report));
  }
  return 0;
}

}  // namespace

const Command explain_command = {"explain",
                                 "gives each loop's verdict, and says why each kernel is as it is",
                                 "heddle explain blur.c --html blur.html",
                                 explain_options,
                                 settle,
                                 run};

}  // namespace heddle
