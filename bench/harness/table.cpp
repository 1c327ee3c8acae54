#include "table.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <utility>

namespace bench {

Table::Table(std::string card, const std::string& csv_path) : card_(std::move(card)) {
  std::printf("%s\n", card_.c_str());
  if (csv_path.empty()) return;
  csv_.open(csv_path);
  if (!csv_) throw std::runtime_error("cannot write " + csv_path);
  csv_ << "card,group,row,ms,baseline_ms,ratio,bar,met\n";
}

void Table::begin_group(const Group& group) {
  group_ = group;
  results_.clear();
  std::printf("\n%-40s %9s %9s %7s %6s  %s\n", group.name.c_str(), "ms", "baseline", "ratio", "bar",
              "met");
}

void Table::add(const Row& row, const Measurement& measurement) {
  results_.push_back({label_of(row), measurement.ratio(), row.bar, measurement.ms});
  print(results_.back(), measurement.ratio() >= row.bar, measurement);
}

Table::Result Table::summary() const {
  if (group_.summary == Summary::Spread) {
    const auto [fastest, slowest] = std::minmax_element(
        results_.begin(), results_.end(), [](auto& a, auto& b) { return a.ms < b.ms; });
    return {"fastest over slowest", fastest->ms / slowest->ms, group_.bar};
  }
  const bool is_geometric = group_.summary == Summary::GeometricMean;
  const auto count = static_cast<double>(results_.size());
  double mean = 0;
  for (const Result& it : results_) mean += (is_geometric ? std::log(it.ratio) : it.ratio) / count;
  return {is_geometric ? "geometric mean" : "mean", is_geometric ? std::exp(mean) : mean,
          group_.bar};
}

void Table::end_group() {
  if (group_.summary == Summary::None || results_.empty()) return;
  // A bar for the whole group is not met by a part of it.
  const bool is_whole = results_.size() == group_.rows.size();
  const std::string scope = " of " + std::to_string(results_.size()) +
                            (is_whole ? "" : " out of " + std::to_string(group_.rows.size()));
  const Result least = *std::min_element(results_.begin(), results_.end(),
                                         [](auto& a, auto& b) { return a.ratio < b.ratio; });
  const auto missed =
      std::count_if(results_.begin(), results_.end(), [](auto& it) { return it.ratio < it.bar; });
  print({"least" + scope, least.ratio, least.bar}, is_whole && missed == 0,
        {0, 0, least.label + "; " + std::to_string(missed) + " below their bars"});
  const Result all = summary();
  print({all.label + scope, all.ratio, all.bar}, is_whole && all.ratio >= all.bar, {});
}

void Table::print(const Result& result, bool is_met, const Measurement& measurement) {
  const char* const met = is_met ? "yes" : "no";
  std::printf("%-40s ", result.label.c_str());
  csv_ << card_ << ',' << group_.name << ',' << result.label << ',';
  if (measurement.ms > 0) {
    std::printf("%9.4f %9.4f", measurement.ms, measurement.baseline_ms);
    csv_ << measurement.ms << ',' << measurement.baseline_ms;
  } else {
    std::printf("%19s", "");
    csv_ << ',';
  }
  std::printf(" %6.1f%% %5.1f%%  %-4s%s\n", 100 * result.ratio, 100 * result.bar, met,
              measurement.note.c_str());
  csv_ << ',' << result.ratio << ',' << result.bar << ',' << met << '\n' << std::flush;
}

}  // namespace bench
