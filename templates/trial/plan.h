// Chooses the cases that verify runs. Thousands of random sizes are appraised, which is cheap, and
// the launcher's own tests tell which of them reach each kernel.
#pragma once

#include <limits>
#include <map>
#include <string_view>
#include <vector>

#include "draw.h"
#include "memory.h"

namespace heddle_trial {

// Whether a guard leads to it.
inline bool is_fallback(const Subject& subject, std::string_view kernel) {
  return std::any_of(subject.fallbacks.begin(), subject.fallbacks.end(), [&](const Fallback& it) {
    return it.kernel == kernel && it.rivals.count != 0;
  });
}

class Planner {
 public:
  explicit Planner(const Problem& problem)
      : problem_(problem), random_(problem.request.seed), drawer_(problem, random_) {}

  // The cheapest first, so that a fault shows in a small case.
  std::vector<Case> plan() && {
    fill_pool();
    if (routes_.empty()) return {};
    for (const auto step : {&Planner::add_routes, &Planner::add_edges, &Planner::add_shifts,
                            &Planner::add_overlaps, &Planner::add_nulls, &Planner::add_random}) {
      groups_.emplace_back();
      (this->*step)();
    }
    std::vector<Case> cases = affordable_share();
    std::sort(cases.begin(), cases.end(), is_cheaper);
    return cases;
  }

 private:
  using Cases = std::vector<Case>;

  // What a case may cost.
  static constexpr double tiny = 0x1p14;
  static constexpr double small = 0x1p17;
  static constexpr double medium = 0x1p21;
  static constexpr double large = 0x1p26;
  static double greatest() { return device().machine == Machine::Emulator ? 0x1p27 : 0x1p31; }

  static bool is_cheaper(const Case& one, const Case& other) {
    return std::pair(one.cost, one.seed) < std::pair(other.cost, other.seed);
  }

  // Pins and fixed extents may leave no cheap case.
  double allowed(double cost) const { return std::max(cost, 2 * least_cost_); }

  // On one thread of a GPU, a large case would take minutes.
  bool is_too_serial(const Case& it) const {
    return it.cost > medium && std::any_of(it.kernels.begin(), it.kernels.end(), [&](int kernel) {
             return is_fallback(problem_.subject, problem_.subject.kernels[kernel]);
           });
  }

  void fill_pool() {
    constexpr int draws = 6000;
    for (const double most : {greatest(), std::numeric_limits<double>::infinity()}) {
      for (int count = 0; count < draws; ++count) {
        std::optional<Case> it = drawer_.any();
        if (!it || !appraise(problem_, *it, most)) continue;
        if (most == greatest() && is_too_serial(*it)) continue;
        least_cost_ = std::min(least_cost_, it->cost);
        routes_[it->kernels].push_back(std::move(*it));
      }
      if (!routes_.empty()) break;
    }
    for (auto& [kernels, cases] : routes_) std::sort(cases.begin(), cases.end(), is_cheaper);
  }

  // Loops, tiles and pipelines come round again only where no size is small.
  const Case* fullest(const Cases& cases, double most, Number enough,
                      bool must_be_round = false) const {
    const Case* best = nullptr;
    Number best_fullness = -1;
    for (const Case& it : cases) {
      Number fullness = enough;
      for (const size_t at : drawer_.sizes()) {
        fullness =
            std::min(fullness, must_be_round && !Drawer::is_round(it[at]) ? -1 : it[at].value);
      }
      if (it.cost > allowed(most) || fullness <= best_fullness) continue;
      best = &it;
      best_fullness = fullness;
    }
    return best;
  }

  const Case* any_of(const Cases& cases, double most) {
    const auto end = std::find_if(cases.begin(), cases.end(),
                                  [&](const Case& it) { return it.cost > allowed(most); });
    return end == cases.begin() ? nullptr : &cases[random_.below(end - cases.begin())];
  }

  int64_t shift_count(size_t at) const { return std::max<int64_t>(16 / problem_[at].alignment, 1); }

  Case shifted(Case it) {
    for (const size_t at : problem_.with_role(Role::Array))
      it[at].shift = random_.below(shift_count(at));
    return it;
  }

  Data next_data() { return static_cast<Data>(groups_.back().size() % 4); }

  void add(Case it, Data data) {
    it.seed = random_.next();
    Drawer::set_data(problem_, it, data);
    groups_.back().push_back(std::move(it));
  }

  void add_if_affordable(std::optional<Case> it, double most) {
    if (it && appraise(problem_, *it, allowed(most)) && !is_too_serial(*it)) add(*it, next_data());
  }

  void add_routes() {
    for (const auto& [kernels, cases] : routes_) {
      if (cases.front().cost > allowed(greatest())) continue;
      const Case* full = fullest(cases, large, 100);
      add(shifted(full != nullptr ? *full : cases.front()), Data::Coarse);
      if (const Case* round = fullest(cases, large, 64, true)) add(*round, Data::Fine);
      for (const Data data : {Data::Fine, Data::Special, Data::Coarse}) {
        if (const Case* it = any_of(cases, medium)) add(shifted(*it), data);
      }
    }
  }

  void add_edges() {
    const auto add_sizes = [&](double most, const auto& size_of) {
      if (const std::optional<Case> it = drawer_.with_sizes(size_of)) {
        add_if_affordable(random_.one_in(2) ? *it : shifted(*it), most);
      }
    };
    for (const int64_t size : {0,  1,  2,  3,  4,  5,   7,   8,   9,   15,  16,  17,   31,
                               32, 33, 63, 64, 65, 127, 128, 129, 255, 257, 513, 1025, 4099}) {
      add_sizes(small, [&](size_t) { return size; });
    }
    // A grid has at most 65535 blocks along y and z.
    for (const size_t odd_one : drawer_.sizes()) {
      for (const int64_t size : {-1, 0, 1, 2, 1031, 70001}) {
        add_sizes(medium, [&](size_t at) {
          return at == odd_one ? size : 2 + random_.below(size > 2 ? 2 : 40);
        });
      }
    }
  }

  // Each shift of each array while the others lie anywhere, and of all arrays together.
  void add_shifts() {
    const std::vector<size_t> arrays = problem_.with_role(Role::Array);
    for (const auto& [kernels, cases] : routes_) {
      const Case* base =
          kernels.empty() && routes_.size() > 1 ? nullptr : fullest(cases, small, 300);
      for (int64_t shift = 0; base != nullptr && shift < 16; ++shift) {
        Case together = *base;
        bool is_new = false;
        for (const size_t at : arrays) {
          together[at].shift = shift % shift_count(at);
          if (shift >= shift_count(at)) continue;
          is_new = true;
          Case alone = shifted(*base);
          alone[at].shift = shift;
          add(alone, next_data());
        }
        if (is_new) add(together, next_data());
      }
    }
  }

  // In C only bytes may overlap cells of another type, and a float's bytes depend on rounding.
  static bool can_share_cells(const Parameter& first, const Parameter& second) {
    const auto is_alike = [](const Field& one, const Field& other) {
      return one.scalar == other.scalar && one.offset == other.offset;
    };
    const auto is_integer = [](const Parameter& it) {
      const Scalar scalar = it.fields[0].scalar;
      return it.element_bytes == bytes_of(scalar) && !is_float(scalar) && scalar != Scalar::Bool;
    };
    if (first.element_bytes != second.element_bytes) {
      return std::min(first.element_bytes, second.element_bytes) == 1 && is_integer(first) &&
             is_integer(second);
    }
    return std::equal(first.fields.begin(), first.fields.end(), second.fields.begin(),
                      second.fields.end(), is_alike);
  }

  // Indices must stay as they are.
  bool may_overlap(size_t written, size_t other) const {
    const auto is_free = [](const Parameter& it) {
      return it.may_overlap && std::none_of(it.fields.begin(), it.fields.end(),
                                            [](const Field& field) { return field.steers; });
    };
    const Parameter& first = problem_[written];
    const Parameter& second = problem_[other];
    return written != other && first.is_written && (!second.is_written || other < written) &&
           is_free(first) && is_free(second) && can_share_cells(first, second);
  }

  void add_overlap(const Case& base, size_t written, size_t other, int64_t distance, double most) {
    Case it = shifted(base);
    it[written].overlaps = static_cast<int>(other);
    it[written].distance = distance;
    if (problem_[written].alignment > problem_[other].alignment) it[other].shift = 0;
    add_if_affordable(it, most);
  }

  // Hulls that share just one cell try the launcher's test of them.
  void add_partial_overlaps(const Case& base, size_t written, size_t other) {
    const Layout layout = layout_of(problem_, base, int64_t{1} << 20);
    if (layout.outcome != Outcome::Done || layout.hulls[written].empty()) return;
    const int64_t element = problem_[written].element_bytes;
    const int64_t after = (layout.hulls[other].end - layout.hulls[written].begin) / element;
    const int64_t before = (layout.hulls[other].begin - layout.hulls[written].end) / element;
    for (const int64_t distance :
         {after - 1, before + 1, random_.one_of(std::array<int64_t, 3>{1, -1, after})}) {
      add_overlap(base, written, other, distance, small);
    }
  }

  void add_overlaps(size_t written, size_t other) {
    constexpr size_t tries = 6;  // A race need not show at the first.
    for (const auto& [kernels, cases] : routes_) {
      if (const Case* full = fullest(cases, medium / 4, 40))
        add_overlap(*full, written, other, 0, medium);
      for (size_t count = 0; count <= tries / routes_.size(); ++count) {
        const Case* base = count == 0 ? fullest(cases, tiny, 40) : any_of(cases, tiny);
        if (base != nullptr) add_partial_overlaps(*base, written, other);
      }
    }
  }

  void add_overlaps() {
    for (const size_t written : problem_.with_role(Role::Array)) {
      for (const size_t other : problem_.with_role(Role::Array)) {
        if (may_overlap(written, other)) add_overlaps(written, other);
      }
    }
  }

  void add_nulls() {
    for (const size_t at : problem_.with_role(Role::Array)) {
      for (const auto& [kernels, cases] : routes_) {
        const Case* base = problem_[at].may_be_null ? fullest(cases, small, 100) : nullptr;
        if (base == nullptr) continue;
        Case it = shifted(*base);
        it[at].is_null = true;
        add_if_affordable(it, medium);
      }
    }
  }

  void add_random() {
    constexpr size_t count = 40;
    for (size_t round = 0; round <= count / routes_.size(); ++round) {
      for (const auto& [kernels, cases] : routes_) {
        if (const Case* it = any_of(cases, small)) add(shifted(*it), static_cast<Data>(round % 4));
      }
    }
  }

  // The groups take turns, so that dear cases leave some of each.
  Cases affordable_share() {
    constexpr size_t most_in_group = 200;
    double left = 8 * greatest();
    Cases chosen;
    for (size_t at = 0; at < most_in_group; ++at) {
      for (Cases& group : groups_) {
        if (at >= group.size() || (group[at].cost > left && !chosen.empty())) continue;
        left -= group[at].cost;
        chosen.push_back(std::move(group[at]));
      }
    }
    return chosen;
  }

  const Problem& problem_;
  Random random_;
  Drawer drawer_;
  std::map<std::vector<int>, Cases> routes_;  // By the kernels that they reach; the cheapest first.
  double least_cost_ = std::numeric_limits<double>::infinity();
  std::vector<Cases> groups_;
};

}  // namespace heddle_trial
