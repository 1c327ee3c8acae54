#include "generator/footprint/footprint.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "generator/footprint/merge_reports.h"
#include "generator/footprint/possible_cells.h"
#include "generator/footprint/reports.h"
#include "generator/footprint/rows.h"
#include "generator/footprint/shorten_loops.h"
#include "generator/footprint/slice.h"
#include "ir/intrinsics.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/scratch.h"
#include "ir/simplify.h"
#include "ir/tables.h"

namespace heddle {
namespace {

using namespace ir;
using namespace footprint;

std::vector<Var> peeked_pointers(const Block& sliced) {
  std::vector<Var> pointers;
  visit_exprs(sliced, [&](const Expr& expr) {
    if (const Load* cell = as_memory_load(expr)) pointers.push_back(cell->array);
  });
  return pointers;
}

// A write that does not happen is reported only where that saves a peek.
Block slice_with_fewest_peeks(const Block& reported) {
  Block exact = slice(merge_reports(reported, Writes::Exact));
  if (peeked_pointers(exact).empty()) return exact;
  const Block widened = slice(merge_reports(reported, Writes::Widened));
  return peeked_pointers(widened).size() < peeked_pointers(exact).size() ? widened : exact;
}

// For a call in which a peeked array turns out to be a written one: it peeks at no array that
// decides only conditions.
std::optional<Block> second_attempt(const Block& sliced, const Block& first,
                                    const Foresight& foresight, const Var& region, Names& names) {
  std::optional<Foresight> wary(foresight);
  std::optional<Block> result;
  VarSet tried;
  for (const Var& pointer : peeked_pointers(first)) {
    if (!tried.emplace(pointer.name, pointer).second) continue;
    Foresight warier = *wary;
    warier.distrust(pointer);
    const auto widened = with_possible_cells(sliced, warier, region, names);
    if (const auto* block = std::get_if<Block>(&widened)) {
      result = slice(*block);
      wary.emplace(warier);
    }
  }
  return result;
}

// A character pointer may see any byte, so a view of its type cannot be told from it.
bool is_only_fields(const Parameter& view, const Function& function) {
  return !view.view_of.empty() && view.rows_of.empty() &&
         (view.var.type.element_bytes() > 1 ||
          std::ranges::none_of(function.parameters, [&](const Parameter& other) {
            return other.view_of.empty() && other.var.type.is_pointer() &&
                   other.var.type.scalar == view.var.type.scalar;
          }));
}

Function with_preamble(const Function& normal, const Var& region, const Block& body) {
  Function result = normal;
  result.parameters.insert(result.parameters.begin(), Parameter{region});
  std::vector<Expr> arguments = {region};
  result.body.clear();
  for (const Parameter& parameter : normal.parameters) {
    if (parameter.var.type.is_pointer()) arguments.emplace_back(parameter.var);
    if (is_only_fields(parameter, normal)) {
      result.body.push_back(
          make(Evaluate{call(void_type, Intrinsic::Fields, {region, parameter.var})}));
    }
  }
  // A table on the device may lead to rows that are not.
  if (!follows_rows(normal.body)) {
    result.body.push_back(make(IfThenElse{call(bool_type, Intrinsic::AllOnDevice, arguments),
                                          {make(Exit{ExitKind::Return})}}));
  }
  append(result.body, naming_tables(normal, region, body));
  return result;
}

Var fresh_region(Names& names) {
  return names.fresh("region", record_named("heddle_runtime::Region&"));
}

Diagnostic stays_on_host(const Function& function, const Note& value) {
  return {Severity::Warning,
          value.location.file ? value.location : function.location,
          fmt::format("'{}' stays on the host under 'heddle run': the cells that it touches "
                      "depend on {}",
                      function.name, value.message),
          {{{}, "the launcher from 'heddle gen' takes device pointers, and has no such limit"}},
          "unknown-hull"};
}

}  // namespace

std::optional<Function> footprint_of(const Function& normal, Diagnostics& diagnostics,
                                     FloatSums sums, TableReads reads) {
  Names names(normal);
  const Var region = fresh_region(names);
  const VarSet scratch = declared_vars(leading_scratch(normal.body));
  const Block reported = rewrite_stmts(report_accesses(normal.body, region), [&](const Stmt& it) {
    const auto report = as_report(it);
    if (!report) return Block{it};
    const Var& array = *report->pointer.as<Var>();
    const bool is_table = reads == TableReads::Unreported && table_of(normal, array);
    return is_table || scratch.contains(array.name) ? Block{} : Block{it};
  });
  const Block sliced = slice_with_fewest_peeks(reported);
  const Foresight foresight(normal, sliced, sums == FloatSums::Regrouped);
  const auto widened = with_possible_cells(sliced, foresight, region, names);
  if (const auto* value = std::get_if<Note>(&widened)) {
    diagnostics.report(stays_on_host(normal, *value));
    return std::nullopt;
  }
  const auto finished = [&](const Block& block) {
    return with_rows_peeked(loads_to_peeks(simplify(shorten_loops(block, names)), region), region);
  };
  const Block first = slice(std::get<Block>(widened));
  const std::optional<Block> second = second_attempt(sliced, first, foresight, region, names);
  if (!second) return with_preamble(normal, region, finished(first));
  const Expr is_first = call(bool_type, Intrinsic::FirstAttempt, {region});
  return with_preamble(normal, region,
                       {make(IfThenElse{is_first, finished(first), finished(*second)})});
}

Function footprint_without_hulls(const Function& normal) {
  Names names(normal);
  const Var region = fresh_region(names);
  return with_preamble(normal, region, {give_up(region)});
}

}  // namespace heddle
