#include "generator/footprint/merge_reports.h"

#include <algorithm>
#include <span>
#include <vector>

#include "generator/footprint/reports.h"
#include "ir/rewrite.h"

namespace heddle::footprint {
namespace {

using namespace ir;

bool moves_cell(const Stmt& stmt, const Report& report) {
  const VarSet changed = changed_vars({stmt});
  return uses_any(report.pointer, changed) || uses_any(report.subscript, changed);
}

std::vector<Report> leading_reports(const Block& block) {
  std::vector<Report> reports;
  for (const Stmt& stmt : block) {
    const auto report = as_report(stmt);
    if (!report) break;
    reports.push_back(*report);
  }
  return reports;
}

// Whether every path that leaves `stmt` by an Exit has made this report on its way.
bool exits_make(const Stmt& stmt, const Report& report) {
  if (!stmt.as<IfThenElse>()) return !exits_early({stmt});
  return std::ranges::all_of(bodies_of(stmt), [&](const Block* body) {
    return !exits_early(*body) ||
           std::ranges::any_of(leading_reports(*body), [&](const Report& it) {
             return it.touch == report.touch && it.same_cell(report);
           });
  });
}

// Adds a report to the block, as early as it is sure to be made. One that peeks keeps its place,
// since the runtime must first know of the writes that could make the peeked value stale.
void add_early(Block& block, const Report& report, const SourceLocation& location) {
  auto place = block.end();
  for (auto at = block.end(); at != block.begin() && !loads_memory(report.subscript);) {
    --at;
    if (moves_cell(*at, report) || !exits_make(*at, report)) break;
    if (!at->as<Evaluate>()) place = at;
  }
  block.insert(place, to_stmt(report, location));
}

Block raise_reports(const Block& block) {
  Block result;
  for (const Stmt& original : block) {
    const Stmt stmt = map_bodies(original, raise_reports);
    if (const auto* branch = stmt.as<IfThenElse>()) {
      for (Report common : leading_reports(branch->then_body)) {
        const Touch touch = common.touch;
        for (const Report& other : leading_reports(branch->else_body)) {
          common.touch = other.touch == touch ? touch : Touch::Read;
          if (common.same_cell(other)) add_early(result, common, stmt.location());
        }
      }
    }
    if (const auto report = as_report(stmt)) {
      add_early(result, *report, stmt.location());
    } else {
      result.push_back(stmt);
    }
  }
  return result;
}

// Removes the reports that an earlier one, `first`, can speak for.
struct Absorber {
  Report first;
  Writes writes;
  bool absorbed_other_touch = false;

  Block absorb(std::span<const Stmt> block) {
    Block result;
    bool moved = false;
    for (const Stmt& stmt : block) {
      if (!moved && absorbs(stmt)) continue;
      const bool moves = moves_cell(stmt, first);
      // In a loop, a move also comes before the reports that are written above it.
      const bool enters = !moved && (!moves || stmt.as<IfThenElse>());
      result.push_back(enters ? map_bodies(stmt, [&](const Block& body) { return absorb(body); })
                              : stmt);
      moved |= moves;
    }
    return result;
  }

  bool absorbs(const Stmt& stmt) {
    const auto report = as_report(stmt);
    if (!report || !report->same_cell(first)) return false;
    if (report->touch == first.touch) return true;
    if (report->touch == Touch::Write && writes == Writes::Exact) return false;
    absorbed_other_touch = true;
    return true;
  }
};

Block drop_repeats(Block rest, Writes writes) {
  Block result;
  while (!rest.empty()) {
    const Stmt stmt = rest.front();
    rest.erase(rest.begin());
    result.push_back(map_bodies(stmt, [&](const Block& it) { return drop_repeats(it, writes); }));
    auto report = as_report(stmt);
    if (!report) continue;
    Absorber absorber{*report, writes};
    rest = absorber.absorb(rest);
    report->touch = report->touch == Touch::Read ? Touch::Write : Touch::Read;
    if (absorber.absorbed_other_touch) result.push_back(to_stmt(*report, stmt.location()));
  }
  return result;
}

}  // namespace

Block merge_reports(const Block& body, Writes writes) {
  return drop_repeats(raise_reports(body), writes);
}

}  // namespace heddle::footprint
