#include "generator/footprint/footprint.h"

#include <fmt/core.h>

#include "generator/footprint/foresight.h"
#include "generator/footprint/merge_reports.h"
#include "generator/footprint/reports.h"
#include "generator/footprint/shorten_loops.h"
#include "generator/footprint/slice.h"
#include "ir/names.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

int count_peeks(const ir::Block& sliced) {
  int count = 0;
  ir::visit_exprs(sliced,
                  [&](const ir::Expr& it) { count += footprint::as_memory_load(it) ? 1 : 0; });
  return count;
}

// A write that does not happen is reported only where that saves a peek.
ir::Block slice_with_fewest_peeks(const ir::Block& reported) {
  using namespace footprint;
  ir::Block exact = slice(merge_reports(reported, Writes::Exact));
  if (count_peeks(exact) == 0) return exact;
  const ir::Block widened = slice(merge_reports(reported, Writes::Widened));
  return count_peeks(widened) < count_peeks(exact) ? widened : exact;
}

Diagnostic stays_on_host(const ir::Function& function, const Note& value) {
  return {Severity::Warning,
          value.location.file ? value.location : function.location,
          fmt::format("'{}' stays on the host under 'heddle run': the cells that it touches "
                      "depend on {}",
                      function.name, value.message),
          {{{}, "the launcher from 'heddle gen' takes device pointers, and has no such limit"}}};
}

}  // namespace

std::optional<ir::Function> footprint_of(const ir::Function& normal, Diagnostics& diagnostics) {
  using namespace footprint;
  ir::Names names(normal);
  const ir::Var region = names.fresh("region", ir::record_named("heddle_runtime::Region&"));
  const ir::Block sliced = slice_with_fewest_peeks(report_accesses(normal.body, region));
  if (const auto value = unforeseeable_value(normal, sliced)) {
    diagnostics.report(stays_on_host(normal, *value));
    return std::nullopt;
  }
  ir::Function result = normal;
  result.parameters.insert(result.parameters.begin(), ir::Parameter{region});
  result.body = loads_to_peeks(ir::simplify(shorten_loops(sliced, names)), region);
  return result;
}

}  // namespace heddle
