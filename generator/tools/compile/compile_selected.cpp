#include "generator/tools/compile/compile_selected.h"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "generator/emit/identifiers.h"
#include "generator/gpu/finish/expand_unrolled.h"
#include "generator/gpu/finish/restore_calls.h"
#include "generator/tools/compile/slow_paths.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/text.h"
#include "ir/verify.h"

namespace heddle {
namespace {

struct ChosenSettings {
  Tuning tuning;
  std::vector<Note> origins;
};

// An option beats the pragma, and the pragma beats the file.
ChosenSettings choose_settings(const ir::Function& function, const Tuning& marked,
                               const Options& options) {
  ChosenSettings chosen;
  const auto add = [&](const Tuning& more, const ir::SourceLocation& location, const char* origin) {
    if (filled_from(chosen.tuning, more) == chosen.tuning) return;
    chosen.tuning = filled_from(chosen.tuning, more);
    chosen.origins.push_back({location, fmt::format("{} {}", origin, to_text(more))});
  };
  add(options.tuning.by_hand, {}, "the options set");
  add(marked, function.location, "its pragma sets");
  if (const TuningEntry* entry = options.tuning.file.find(function.name, options.target->arch)) {
    add(entry->tuning, entry->location, "the tuning file sets");
  }
  return chosen;
}

// Overloads and instantiations share a name, and none may hide a function of the library.
std::vector<ir::Function> with_distinct_names(std::vector<ir::Function> callees) {
  std::set<std::string> library;
  for (const ir::Function& callee : callees) {
    for (const ir::Call& it : ir::exprs_in<ir::Call>(callee.body)) library.insert(spelling_of(it));
  }
  Identifiers identifiers(library);
  for (ir::Function& it : callees) it.name = identifiers.declare(it.name);
  return callees;
}

}  // namespace

std::optional<Compiled> compile_region(const ir::Function& function, const Tuning& marked,
                                       const Options& options, bool partial,
                                       Diagnostics& diagnostics, const PassObserver& after_each) {
  for (const Diagnostic& error : options.tuning.file.errors) diagnostics.report(error);
  if (!options.tuning.file.errors.empty()) return std::nullopt;
  for (const TuningEntry& entry : options.tuning.file.entries) {
    if (entry.function != function.name || find_target(entry.arch) != nullptr) continue;
    diagnostics.report(
        {Severity::Warning,
         entry.location,
         fmt::format("this entry is ignored, since '{}' is no architecture that this heddle knows",
                     entry.arch),
         {},
         "bad-tuning-file"});
  }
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
  const ChosenSettings chosen = choose_settings(function, marked, options);
  for (const Note& origin : chosen.origins) reported.remark(function.location, origin.message);
  const PassContext context{*options.target, reported, options.strict_fp, options.assume_no_overlap,
                            chosen.tuning};
  const auto observe = [&](std::string_view pass, const ir::Program& program) {
    dump(pass, program);
    if (after_each) after_each(pass, program);
  };
  std::optional<Compiled> compiled = compile(function, context, observe);
  if (compiled && options.expand_unrolled) {
    compiled->lowered = expand_unrolled(std::move(compiled->lowered), context);
    ir::verify(compiled->lowered);
  }
  if (compiled) {
    compiled->slow_kernels = slow_kernels_of(compiled->lowered, reported);
    compiled->lowered.host.callees.clear();
    if (options.target->platform != Platform::Cpu)
      compiled->lowered.host.callees = with_distinct_names(function.callees);
    compiled->lowered = restore_calls(std::move(compiled->lowered), context);
  }
  for (Diagnostic diagnostic : reported.all()) {
    if (diagnostic.code == "bad-setting") {
      // The function has a meaning on the device, so it must not be left on the host for this.
      diagnostic.notes.insert(diagnostic.notes.end(), chosen.origins.begin(), chosen.origins.end());
      diagnostics.report(std::move(diagnostic));
    } else if (diagnostic.code == "one-thread" && options.require_parallel) {
      // The host has no more threads for it, so --partial does not apply.
      diagnostic.severity = Severity::Error;
      diagnostic.notes.push_back({{}, "--require-parallel makes this an error"});
      diagnostics.report(std::move(diagnostic));
    } else if (diagnostic.severity == Severity::Error) {
      report_refusal(diagnostic, function.name, partial, diagnostics);
    } else {
      diagnostics.report(diagnostic);
    }
  }
  return compiled;
}

std::optional<Compiled> compile_selected(const ir::Function& function, const Tuning& marked,
                                         const Options& options, bool partial,
                                         Diagnostics& diagnostics, const PassObserver& after_each) {
  auto compiled = compile_region(function, marked, options, partial, diagnostics, after_each);
  if (compiled && options.require_parallel) {
    compiled->lowered = with_slow_paths_handled(
        std::move(compiled->lowered), compiled->slow_kernels, {.refuses = true}, *options.target);
  }
  return compiled;
}

Diagnostic nothing_selected(const Translation& translation, Severity severity) {
  std::vector<Note> notes;
  for (const InputFile& input : translation.inputs) {
    if (!input.source->text.empty()) continue;
    notes.push_back({{}, fmt::format("'{}' is empty", input.source->name)});
  }
  if (notes.size() < translation.inputs.size()) {
    notes.push_back({{}, "put '#pragma heddle' before a function, or name it with --function"});
  }
  const char* message = translation.host_code.empty()
                            ? "no function is selected, and none but 'main' holds a loop"
                            : "no function is selected, and no loop can move; --remarks says why";
  return {severity, {}, message, std::move(notes), "nothing-to-translate"};
}

}  // namespace heddle
