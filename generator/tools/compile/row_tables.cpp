#include "generator/tools/compile/row_tables.h"

#include <algorithm>
#include <utility>

#include "generator/footprint/footprint.h"
#include "generator/footprint/rows.h"
#include "generator/parallelize/form_kernels.h"
#include "generator/parallelize/guards/device_values.h"
#include "generator/parallelize/place_region.h"
#include "generator/support/errors.h"
#include "ir/checks.h"
#include "ir/rewrite.h"
#include "ir/scratch.h"

namespace heddle {
namespace {

using namespace ir;

// To the passes, views of one base are apart. Rows need not be.
Function with_rows_unrelated(Function function) {
  for (Parameter& it : function.parameters) {
    if (!it.rows_of.empty()) it.view_of.clear();
  }
  return function;
}

bool has_parallel_loop(const Block& code) {
  return contains_stmt<ForLoop>(code,
                                [](const ForLoop& it) { return it.binding == Binding::Parallel; });
}

}  // namespace

RowTables::RowTables(Function& function, Block scratch, std::span<const Pass> normalizing)
    : original_(function),
      model_(function),
      scratch_(std::move(scratch)),
      normalizing_(normalizing) {
  function = with_rows_unrelated(std::move(function));
}

std::optional<RowTables> RowTables::modelling(Function& function, const Block& scratch,
                                              std::span<const Pass> normalizing) {
  if (!footprint::follows_rows(function.body)) return {};
  return RowTables(function, scratch, normalizing);
}

Function RowTables::with_own_parameters(Function function) const {
  function.parameters = original_.parameters;
  return function;
}

std::optional<Block> RowTables::survey_for(const Block& body, Names& names,
                                           std::vector<Note>& obstacles) const {
  Function function = original_;
  function.body = without_failures(body);
  allocate_scratch_again(function, scratch_);
  Diagnostics said;
  const auto footprint = footprint_of(function, said);
  auto survey = footprint ? footprint::survey_of(*footprint, verdict_, names) : std::nullopt;
  if (survey) return survey;
  obstacles = {{said.all().empty() ? original_.location : said.all().front().location,
                "its rows cannot be tested for overlap, since only kernels know a value that picks "
                "their cells"},
               {{}, "--assume-no-overlap removes the test"}};
  return {};
}

Program RowTables::form_kernels(Program model, const PassContext& context) {
  Diagnostics said;
  PassContext quiet{context.target, said,        context.strict_fp, context.assume_no_overlap,
                    context.tuning, context.pass};
  normal_ = {with_rows_unrelated(original_)};
  for (const Pass& pass : normalizing_) normal_ = pass.run(std::move(normal_), quiet);
  model.host.body = model_.counting_columns(model.host.body);
  Names names(model.host);
  SourceLocation obstacle;
  const auto serial = model_.with_rows(model.host.body, names, false, obstacle);
  if (!serial || said.has_errors()) {
    context.diagnostics.report(
        error_at(obstacle.file ? obstacle : original_.location, "unresolved-pointer",
                 "a pointer into a row is compared with one into another row, tested for null "
                 "after it has moved, or may point into an array that is no row",
                 "use a separate pointer for each row, and compare indices"));
    return model;
  }

  std::vector<SourceLocation> proved;
  model.host.body = model_.with_own_rows_promised(model.host.body, proved);
  Diagnostics about_model;
  Program program =
      heddle::form_kernels(model, {context.target, about_model, context.strict_fp,
                                   context.assume_no_overlap, context.tuning, context.pass});
  const bool is_parallel = has_parallel_loop(program.host.body);
  names = Names(program.host);
  const auto kernels = model_.with_rows(program.host.body, names, true, obstacle);
  const Block as_written =
      with_binding(names.renewed(normal_.host.body), Binding::Promised, Binding::Serial);
  verdict_ = names.fresh("are_rows_apart", bool_type);
  std::vector<Note> obstacles = {
      {obstacle, "its parallel form would need the rows to be evenly spaced"}};
  const bool is_asserted = kernels && context.assume_no_overlap;
  const auto survey =
      is_parallel && kernels && !is_asserted ? survey_for(*serial, names, obstacles) : std::nullopt;

  program.host.parameters = with_rows_unrelated(original_).parameters;
  // Kernels for pitches that are too short have gone with their guards.
  if (kernels && !contains_stmt<Reduce>(*kernels) &&
      !any_expr(*kernels, [](const Expr& it) { return has(it, Trait::Atomic); })) {
    std::erase_if(program.caveats,
                  [](const Caveat& it) { return it.kind == CaveatKind::UnorderedAtomics; });
  }
  if (is_asserted) {
    program.host.body = *kernels;
  } else if (survey) {
    survey_ = *survey;
    program.host.parameters.push_back({verdict_});
    program.host.body = {
        make(IfThenElse{verdict_, *kernels, in_order(as_written), BranchRole::Guard})};
    append_once(program.caveats, waiting_caveat());
  } else {
    Placement alone = place_on_one_thread(as_written);
    program = {std::move(program.host), {}, {}, normal_.has_pooled_sums};
    program.host.body = alone.code;
    if (is_parallel) {
      for (Diagnostic& warning : alone.messages) {
        warning.notes = obstacles;
        context.diagnostics.report(warning);
      }
      return program;
    }
  }
  for (const Diagnostic& it : about_model.all()) {
    const bool is_proved = std::ranges::any_of(proved, [&](const SourceLocation& at) {
      return at.file == it.location.file && at.line == it.location.line &&
             at.column == it.location.column;
    });
    if (it.code != "promised-parallel" || !is_proved) context.diagnostics.report(it);
  }
  return program;
}

void RowTables::finish(Compiled& compiled) const {
  compiled.normal = normal_;
  compiled.normal.host = with_own_parameters(normal_.host);
  Function& launcher = compiled.lowered.host;
  // Later passes have made names of their own, which the survey's must not hide.
  Block survey = Names(launcher).renewed(survey_);
  for (const Stmt& stmt : Block(survey)) {
    const auto* it = stmt.as<Declare>();
    if (it && it->var.type.is_bool()) survey = rename(survey, it->var, verdict_);
  }
  if (!survey.empty()) {
    survey.insert(survey.begin(),
                  make(Comment{"No row may overlap another or an array, if one is written."}));
  }
  launcher = with_own_parameters(std::move(launcher));
  launcher.body = concat({survey, launcher.body});
}

}  // namespace heddle
