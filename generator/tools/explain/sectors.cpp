#include "generator/tools/explain/sectors.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "generator/tools/compile/plain_text.h"
#include "ir/rewrite.h"

namespace heddle::explain {
namespace {

// Byte offsets of lanes whose distances are known, from the least of them.
using Run = std::set<int64_t>;

// How many units of this size the lanes touch, when the first is `shift` bytes into one.
int units_touched(const Run& run, int bytes, int unit, int shift) {
  int64_t count = 0;
  int64_t next = 0;
  for (const int64_t offset : run) {
    const int64_t start = offset - *run.begin() + shift;
    const int64_t end = (start + bytes - 1) / unit + 1;
    count += end - std::max(next, start / unit);
    next = end;
  }
  return static_cast<int>(count);
}

std::string why_unknown(const ir::Expr& culprit) {
  if (culprit.type().is_bool()) return "its lanes go two ways, by the test " + plain_text(culprit);
  const bool is_data = culprit.as<ir::Load>() && culprit.as<ir::Load>()->array.type.is_pointer();
  return fmt::format("its cells depend on {}{}", is_data ? "the data in " : "",
                     plain_text(culprit));
}

}  // namespace

Sectors sectors_of(const LaneAccess& access, const LaneModel& model) {
  const auto& [subscripts, is_active] = access.patterns.front();
  const LaneValue& cell = subscripts.front();
  if (cell.culprit && std::ranges::count(is_active, true) > 1)
    return {.why = why_unknown(cell.culprit)};

  std::map<std::vector<int64_t>, Run> runs;  // By their multiples of the pitches.
  std::set<std::string> pitches;
  for (size_t lane = 0; lane < model.lanes(); ++lane) {
    if (!is_active[lane]) continue;
    std::vector<int64_t> multiples;
    for (const auto& [product, factors] : cell.terms) {
      if (product.empty() || factors.size() == 1) continue;
      multiples.push_back(factors[lane]);
      for (const size_t symbol : product) pitches.insert(plain_text(model.meaning_of(symbol)));
    }
    runs[multiples].insert(cell.factor({}, lane) * access.array.type.element_bytes());
  }

  int least = 0;
  int most = 0;
  int used_bytes = 0;
  for (const auto& [multiples, run] : runs) {
    std::set<int> counts;
    for (int shift = 0; shift < sector_bytes; shift += access.move.alignment)
      counts.insert(units_touched(run, access.move.bytes, sector_bytes, shift));
    least += *counts.begin();
    most += *counts.rbegin();
    used_bytes += units_touched(run, access.move.bytes, 1, 0);
  }
  const int needed = (used_bytes + sector_bytes - 1) / sector_bytes;
  if (runs.size() == 1) return {least, most, needed, "", cell.is_clamped};
  return {{},
          most,
          needed,
          fmt::format("{} runs of lanes, at distances set by {}", runs.size(),
                      fmt::join(pitches, " and ")),
          cell.is_clamped};
}

}  // namespace heddle::explain
