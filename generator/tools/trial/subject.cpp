#include "generator/tools/trial/subject.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "generator/tools/compile/compile_selected.h"
#include "generator/tools/trial/parameter_uses.h"
#include "ir/names.h"

namespace heddle {
namespace {

using heddle_trial::Role;

Role role_of(const ir::Var& var, const CallerArgument& layout, const ParameterUses& uses) {
  if (var.type.is_pointer()) return Role::Array;
  if (layout.is_presence) return Role::Presence;
  if (!var.type.is_integer()) return Role::Value;
  if (layout.is_length || uses.in_bounds.contains(var.name)) return Role::Size;
  return uses.in_subscripts.contains(var.name) ? Role::Stride : Role::Value;
}

// `stem`, or "stem_2" and so on if `is_taken`.
template <typename Test>
std::string unused_name(const std::string& stem, const Test& is_taken) {
  std::string name = stem;
  for (int number = 2; is_taken(name); ++number) name = fmt::format("{}_{}", stem, number);
  return name;
}

void describe_arguments(Subject& subject, bool may_overlap) {
  const ParameterUses uses = parameter_uses(subject.compiled.normal.host);
  std::vector<SubjectArgument>& arguments = subject.arguments;
  std::string last_view;
  for (const ir::Parameter& parameter : subject.compiled.normal.host.parameters) {
    const std::string& name = parameter.var.name;
    if (parameter.view_of.empty() || parameter.view_of != last_view) {
      const CallerArgument& layout = subject.piece.caller->arguments.at(arguments.size());
      const auto is_taken = [&](const std::string& it) {
        return std::ranges::find(arguments, it, &SubjectArgument::name) != arguments.end();
      };
      arguments.push_back(
          {.name = unused_name(parameter.view_of.empty() ? ir::stem_of(name) : parameter.view_of,
                               is_taken),
           .role = role_of(parameter.var, layout, uses),
           .layout = layout,
           .may_overlap = may_overlap && !parameter.is_restrict && !layout.has_own_home});
    }
    last_view = parameter.view_of;
    subject.argument_numbers.push_back(static_cast<int>(arguments.size()) - 1);
    SubjectArgument& argument = arguments.back();
    argument.is_input |= uses.inputs.contains(name);
    argument.is_written |= uses.written.contains(name);
    argument.may_be_null |= uses.tested_for_null.contains(name) && !argument.layout.has_own_home;
    const bool steers = uses.in_bounds.contains(name) || uses.in_subscripts.contains(name);
    if (steers && parameter.var.type.element().is_integer())
      argument.steering.push_back(parameter.var.type.scalar);
  }
}

Diagnostic cannot_call(const Piece& piece, const Options& options, bool partial) {
  return {
      partial ? Severity::Warning : Severity::Error,
      piece.function->location,
      fmt::format("'heddle {}' cannot call '{}': {}", options.words.front(), piece.function->name,
                  piece.caller ? piece.caller->obstacle : "only a part of it is selected"),
      {{{},
        "select a plain function that holds the loops, or use 'heddle run' on the whole program"}},
      "cannot-call"};
}

std::optional<Subject> subject_for(const Piece& piece, const Translation& translation,
                                   const Options& options, Diagnostics& diagnostics) {
  if (!piece.caller || !piece.caller->obstacle.empty()) {
    diagnostics.report(cannot_call(piece, options, translation.partial));
    return std::nullopt;
  }
  Diagnostics said;
  const auto compiled =
      compile_selected(*piece.function, piece.tuning, options, translation.partial, said);
  for (const Diagnostic& diagnostic : said.all()) diagnostics.report(diagnostic);
  if (!compiled) return std::nullopt;
  const auto has_said = [&](std::string_view code) {
    return std::ranges::find(said.all(), code, &Diagnostic::code) != said.all().end();
  };
  Subject subject{
      .piece = piece, .compiled = *compiled, .traits = traits_of(compiled->normal.host)};
  subject.traits.has_promise = has_said("promised-parallel");
  describe_arguments(subject, !options.assume_no_overlap && !subject.traits.has_promise &&
                                  !piece.caller->needs_arrays_apart);
  return subject;
}

}  // namespace

heddle_trial::Scalar scalar_of(const CallerField& field) {
  if (field.scalar == ir::Scalar::F16) return heddle_trial::Scalar::F16;
  if (field.scalar == ir::Scalar::BF16) return heddle_trial::Scalar::BF16;
  if (field.scalar == ir::Scalar::F32) return heddle_trial::Scalar::F32;
  if (field.scalar == ir::Scalar::F64) return heddle_trial::Scalar::F64;
  constexpr int first = static_cast<int>(ir::Scalar::Bool);
  static_assert(static_cast<int>(ir::Scalar::U64) - first ==
                static_cast<int>(heddle_trial::Scalar::U64));
  return static_cast<heddle_trial::Scalar>(static_cast<int>(field.scalar) - first);
}

std::vector<Subject> find_subjects(const Translation& translation, const Options& options,
                                   Diagnostics& diagnostics) {
  std::vector<Subject> subjects;
  const auto is_taken = [&](const std::string& name) {
    return llvm::any_of(subjects, [&](const Subject& it) { return it.name() == name; });
  };
  for (Piece piece : translation.functions) {
    if (!piece.function) continue;
    // Overloads and instantiations need no public name to be tried.
    piece.function->name = unused_name(piece.function->name, is_taken);
    if (auto subject = subject_for(piece, translation, options, diagnostics))
      subjects.push_back(std::move(*subject));
  }
  if (translation.selected.empty()) {
    diagnostics.report(nothing_selected(translation, Severity::Error));
  } else if (subjects.empty() && !diagnostics.has_errors()) {
    diagnostics.report({Severity::Error,
                        {},
                        fmt::format("there is no whole function to {}", options.words.front()),
                        {{{}, "'heddle run' runs a program whose functions hold host code too"}},
                        "nothing-to-translate"});
  }
  return subjects;
}

}  // namespace heddle
