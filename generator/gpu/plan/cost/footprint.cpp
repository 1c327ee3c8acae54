#include "generator/gpu/plan/cost/footprint.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace heddle::cost {
namespace {

constexpr double longest_listed_run = 16;
constexpr double most_listed_offsets = 1024;

// By rising step, with those joined that overlap or run on into one another.
std::vector<Run> joined(std::vector<Run> runs, double width) {
  for (Run& it : runs) {
    it.step = std::fabs(it.step);
    // Several iterations share a cell.
    if (it.step < width && it.count > longest_listed_run) it = {width, it.count * it.step / width};
  }
  std::erase_if(runs, [](const Run& it) { return it.step == 0 || it.count <= 1; });
  std::ranges::stable_sort(runs, {}, &Run::step);
  std::vector<Run> result;
  for (const Run& it : runs) {
    const auto finer = std::ranges::find_if(result, [&](const Run& other) {
      return it.step <= other.step * other.count && std::fmod(it.step, other.step) == 0;
    });
    if (finer == result.end()) {
      result.push_back(it);
    } else {
      finer->count += (it.count - 1) * it.step / finer->step;
    }
  }
  return result;
}

void sort_out(std::vector<double>& offsets) {
  std::ranges::sort(offsets);
  offsets.erase(std::ranges::unique(offsets).begin(), offsets.end());
}

// Offsets that lie a few of the run's steps apart only lengthen it, as a halo does.
void fold_into(Run& run, std::vector<double>& offsets) {
  const double middle = offsets[offsets.size() / 2];
  double least = 0;
  double most = 0;
  for (double& it : offsets) {
    const double steps = std::floor((it - middle) / run.step + 0.5);
    if (std::fabs(steps) >= run.count / 2) continue;
    it -= steps * run.step;
    least = std::min(least, steps);
    most = std::max(most, steps);
  }
  run.count += most - least;
  sort_out(offsets);
}

double covered(const std::vector<double>& offsets, double length, double unit) {
  double bytes = 0;
  double begin = offsets.front();
  for (size_t at = 0; at < offsets.size(); ++at) {
    const double end = begin + std::ceil((offsets[at] + length - begin) / unit) * unit;
    if (at + 1 < offsets.size() && offsets[at + 1] < end) continue;
    bytes += end - begin;
    if (at + 1 < offsets.size()) begin = offsets[at + 1];
  }
  return bytes;
}

}  // namespace

double footprint(std::vector<double> offsets, std::vector<Run> runs, double width, double unit) {
  sort_out(offsets);
  std::vector<Run> long_runs;
  for (const Run& run : joined(std::move(runs), width)) {
    const size_t listed = offsets.size();
    if (run.count > longest_listed_run ||
        run.count * static_cast<double>(listed) > most_listed_offsets) {
      long_runs.push_back(run);
      continue;
    }
    for (int trip = 1; trip < run.count; ++trip) {
      for (size_t at = 0; at < listed; ++at) offsets.push_back(offsets[at] + trip * run.step);
    }
    sort_out(offsets);
  }
  for (Run& run : long_runs | std::views::reverse) fold_into(run, offsets);
  double copies = 1;
  for (const Run& run : long_runs) {
    // The run leaves no whole unit out.
    if (copies == 1 && run.step < covered(offsets, width, unit) + unit &&
        (run.step <= std::max(width, unit) || offsets.back() - offsets.front() < run.step)) {
      width += (run.count - 1) * run.step;
    } else {
      copies *= run.count;
    }
  }
  return covered(offsets, width, unit) * copies;
}

}  // namespace heddle::cost
