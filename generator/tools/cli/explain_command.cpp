#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "generator/tools/cli/trial_command.h"
#include "generator/tools/explain/survey.h"
#include "generator/tools/output/output_files.h"
#include "templates/trial/request.h"

namespace heddle {
namespace {

constexpr auto explain_options = std::to_array<Option>({
    {"--json", "", "print the report as JSON", [](Options& o, Value) { o.explain.json = true; }},
    {"--html", "FILE", "write the report as one page, with the code beside its source",
     [](Options& o, Value path) { o.explain.html = path; }},
    trial_option::arg,
});

// A formula may name the other arguments that are given.
long double value_of(const std::string& name, const heddle_trial::Request& request, size_t depth) {
  const heddle_trial::Pin* pin = request.find("--arg", name);
  if (pin == nullptr) throw UsageError(fmt::format("a formula needs '--arg {}=N'", name));
  if (depth == request.pins.size())
    throw UsageError(fmt::format("'--arg {}' goes round in a circle", name));
  const auto value = heddle_trial::Formula::value(
      pin->value, [&](const std::string& other) { return value_of(other, request, depth + 1); });
  if (!value) throw UsageError(fmt::format("'--arg {}' divides by zero", name));
  return *value;
}

void check_arguments(const explain::Report& report, const Options& options) {
  std::set<std::string> scalars;
  for (const explain::LauncherReport& it : report.launchers)
    scalars.insert(it.scalars.begin(), it.scalars.end());
  for (const auto& [name, value] : options.explain.arguments) {
    if (scalars.contains(name)) continue;
    throw UsageError(fmt::format("'--arg' cannot set '{}'; {}{}", name,
                                 scalars.empty() ? "it has nothing to set here" : "choose from ",
                                 fmt::join(scalars, ", ")));
  }
}

void settle(Options& options) {
  try {
    const heddle_trial::Request request = heddle_trial::read_request(options.trial.passed_on);
    for (const heddle_trial::Pin& it : request.pins)
      options.explain.arguments[it.name] = value_of(it.name, request, 0);
  } catch (const heddle_trial::BadRequest& error) {
    throw UsageError(error.what());
  }
  if (options.explain.json && options.explain.html == "-")
    throw UsageError("'--json' and '--html -' would both write to standard output");
}

int run(const Options& options, Diagnostics& diagnostics) {
  Options lenient = options;
  lenient.require_parallel = false;
  const explain::Report report = explain::survey(lenient, diagnostics);
  if (diagnostics.has_errors()) return exit_refused;
  check_arguments(report, options);
  const auto& [json, html, arguments] = options.explain;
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
  const bool has_slow_loop = std::ranges::count(report.loops, explain::Runner::OneThread,
                                                &explain::LoopReport::runner) > 0;
  return options.require_parallel && has_slow_loop ? exit_refused : 0;
}

}  // namespace

const Command explain_command = {"explain",
                                 "gives each loop's verdict, and says why each kernel is as it is",
                                 "heddle explain blur.c --html blur.html",
                                 explain_options,
                                 settle,
                                 run};

}  // namespace heddle
