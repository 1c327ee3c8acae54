#include "generator/footprint/footprint.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "generator/footprint/merge_reports.h"
#include "generator/footprint/overwrites.h"
#include "generator/footprint/possible_cells.h"
#include "generator/footprint/reports.h"
#include "generator/footprint/rows.h"
#include "generator/footprint/shorten_loops.h"
#include "generator/footprint/slice.h"
#include "generator/footprint/split_reports.h"
#include "generator/normalize/renaming.h"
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

// Those that are peeked at cell by cell.
std::vector<Var> replayed_pointers(const Block& sliced) {
  std::vector<Var> pointers;
  visit_stmts(sliced, [&](const Stmt& stmt) {
    if (!stmt.as<ForLoop>() && !stmt.as<While>()) return;
    const VarSet changed = changed_vars({stmt});
    visit_exprs(Block{stmt}, [&](const Expr& expr) {
      if (const Load* cell = as_memory_load(expr); cell && uses_any(expr, changed))
        append_once(pointers, cell->array);
    });
  });
  return pointers;
}

// A search that has lost its exit would be taken to its limit, which may be far beyond its array.
bool keeps_searches(const Block& before, const Block& after) {
  const auto exits = [](const Block& block) {
    return std::pair(
        count_stmts(block, [](const Stmt& it) { return as_call(call_in(it), Intrinsic::GiveUp); }),
        count_stmts(block, [](const Stmt& it) {
          return it.as<ForLoop>() && may_end_early(*it.as<ForLoop>());
        }));
  };
  return exits(before) == exits(after);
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

class Footprint {
 public:
  Footprint(Function normal, FloatSums sums, TableReads reads)
      : normal_(with_unique_names(std::move(normal))),
        names_(normal_),
        region_(fresh_region(names_)),
        sliced_(sliced_reports(reads)),
        foresight_(normal_, sliced_, sums == FloatSums::Regrouped) {}

  std::optional<Function> made(bool is_quick, Diagnostics& diagnostics) {
    const auto widened = with_possible_cells(sliced_, foresight_, region_, names_);
    if (const auto* value = std::get_if<Note>(&widened)) {
      diagnostics.report(stays_on_host(normal_, *value));
      return std::nullopt;
    }
    const Block closest = slice(std::get<Block>(widened));
    if (!is_quick || follows_rows(normal_.body))
      return with_preamble(normal_, region_, with_wary_attempt(exactly(closest), closest));
    const auto loose = without_peeks_at(
        replayed_pointers(closest), [&](const Block& it) { return keeps_searches(closest, it); });
    const QuickReports first = quickly(loose.value_or(closest));
    const Block attempts = loose || !first.are_exact ? in_two_attempts(first.code, exactly(closest))
                                                     : with_wary_attempt(first.code, closest);
    return with_preamble(normal_, region_,
                         concat({attempts, simplify(overwrites_of(normal_, foresight_, region_))}));
  }

 private:
  Block sliced_reports(TableReads reads) const {
    const VarSet scratch = declared_vars(leading_scratch(normal_.body));
    return slice_with_fewest_peeks(
        rewrite_stmts(report_accesses(normal_.body, region_), [&](const Stmt& it) {
          const auto report = as_report(it);
          if (!report) return Block{it};
          const Var& array = *report->pointer.as<Var>();
          const bool is_table = reads == TableReads::Unreported && table_of(normal_, array);
          return is_table || scratch.contains(array.name) ? Block{} : Block{it};
        }));
  }

  // Peeks at none of these arrays that decides only conditions. Nothing if there is no such array.
  std::optional<Block> without_peeks_at(const std::vector<Var>& pointers,
                                        const std::function<bool(const Block&)>& is_welcome) {
    std::optional<Foresight> wary(foresight_);
    std::optional<Block> result;
    VarSet tried;
    for (const Var& pointer : pointers) {
      if (!tried.emplace(pointer.name, pointer).second) continue;
      Foresight warier = *wary;
      warier.distrust(pointer);
      const auto widened = with_possible_cells(sliced_, warier, region_, names_);
      const auto* block = std::get_if<Block>(&widened);
      if (!block || !is_welcome(*block)) continue;
      result = slice(*block);
      wary.emplace(warier);
    }
    return result;
  }

  Block in_two_attempts(const Block& first, const Block& second) const {
    return {make(IfThenElse{call(bool_type, Intrinsic::FirstAttempt, {region_}), first, second})};
  }

  // For a call in which a peeked array turns out to be a written one.
  Block with_wary_attempt(const Block& first, const Block& closest) {
    const auto wary = without_peeks_at(peeked_pointers(closest), [](const Block&) { return true; });
    return wary ? in_two_attempts(first, exactly(*wary)) : first;
  }

  Block peeking(const Block& block) const {
    return with_rows_peeked(loads_to_peeks(block, region_), region_);
  }

  Block exactly(const Block& block) {
    Shortener shortener(block, names_);
    return peeking(shortener.finished(shortener.all_shortened(block)));
  }

  QuickReports quickly(const Block& block) {
    Shortener shortener(block, names_);
    Workshop workshop{region_, names_, shortener, {region_, block}};
    QuickReports result = quick_reports(block, workshop);
    result.code = peeking(shortener.finished(result.code));
    return result;
  }

  Function normal_;
  Names names_;
  Var region_;
  Block sliced_;
  Foresight foresight_;
};

}  // namespace

std::optional<Function> footprint_of(const Function& normal, Diagnostics& diagnostics,
                                     FloatSums sums, TableReads reads) {
  return Footprint(normal, sums, reads).made(/*is_quick=*/false, diagnostics);
}

std::optional<Function> quick_footprint_of(const Function& normal, Diagnostics& diagnostics,
                                           FloatSums sums) {
  return Footprint(normal, sums, TableReads::Unreported).made(/*is_quick=*/true, diagnostics);
}

Function footprint_without_hulls(const Function& normal) {
  Names names(normal);
  const Var region = fresh_region(names);
  return with_preamble(normal, region, {give_up(region)});
}

}  // namespace heddle
