// Times a function's candidates, and keeps the fastest that is right.
#pragma once

#include <chrono>
#include <csignal>
#include <map>
#include <string>
#include <vector>

#include "tuning_output.h"
#include "verify.h"
#include "workshop.h"

namespace heddle_trial {

inline volatile std::sig_atomic_t stop_signal = 0;

// The alarm ends the program even if a candidate never does.
inline void stop_gently_on_signals() {
  struct sigaction action = {};
  action.sa_handler = [](int signal) {
    if (stop_signal == 0) alarm(30);
    stop_signal = signal;
  };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaction(signal, &action, nullptr);
}

constexpr double least_gain = 0.01;

// Whether the first times are less than the second by more than either varies.
inline bool is_clearly_faster(const std::vector<double>& first, const std::vector<double>& second) {
  const auto spread = [](std::vector<double> times) {
    std::sort(times.begin(), times.end());
    return times[times.size() - 2] - times[1];
  };
  const double noise = std::max({spread(first), spread(second), least_gain * median(second)});
  return median(second) - median(first) > noise;
}

// The first candidate is the default, which the program itself holds.
class Tuner {
 public:
  explicit Tuner(const Problem& problem)
      : problem_(problem),
        candidates_(problem.subject.candidates),
        output_(problem.request.output, problem.subject.name, the_trial().arch),
        case_(given_case(problem)),
        first_(first_values(problem, case_, given_layout(problem, case_))),
        call_(problem, case_, first_),
        workshop_(problem.subject) {}

  void run() {
    std::fprintf(stderr, "heddle: tuning '%s' with %s, on %s\n", problem_.subject.name,
                 describe(problem_, case_).c_str(), clock().name());
    run_into(wanted_, nullptr);
    default_ms_ = best_ms_ = times_[0] = time_of(call_, nullptr).milliseconds;
    std::fprintf(stderr, "  the default: %.4f ms\n", default_ms_);
    order_variants_of(-1);
    work();
    for (const size_t parent : promising()) order_variants_of(static_cast<int>(parent));
    work();
    conclude();
  }

 private:
  bool must_stop() const {
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start_;
    return stop_signal != 0 || taken.count() >= problem_.request.seconds;
  }

  void order_variants_of(int parent) {
    for (size_t at = 1; at < candidates_.count; ++at) {
      if (candidates_[at].parent != parent) continue;
      workshop_.order(at);
      ++ordered_;
    }
  }

  // The few that came near the best, the fastest first.
  std::vector<size_t> promising() const {
    constexpr size_t most = 5;
    std::vector<size_t> near;
    for (const auto& [candidate, time] : times_) {
      if (time < 1.25 * best_ms_) near.push_back(candidate);
    }
    std::sort(near.begin(), near.end(),
              [&](size_t a, size_t b) { return times_.at(a) < times_.at(b); });
    near.resize(std::min(near.size(), most));
    return near;
  }

  void work() {
    while (workshop_.is_busy() && !must_stop()) {
      const std::optional<Built> built = workshop_.next();
      if (!built) continue;
      const char* settings = candidates_[built->candidate].settings;
      try {
        const std::string verdict =
            built->launcher != nullptr ? judge(*built) : "not built: " + built->error;
        std::fprintf(stderr, "  [%d/%d] %s: %s\n", ++tried_, ordered_, settings, verdict.c_str());
      } catch (const DeviceError& error) {
        throw DeviceError(formatted("%s, under %s", error.what(), settings));
      }
    }
  }

  std::string judge(const Built& built) {
    if (const auto cell = difference_from_default(built.launcher)) return "wrong: " + *cell;
    const double time = times_[built.candidate] = time_of(call_, built.launcher).milliseconds;
    const std::string figure = formatted("%.4f ms", time);
    if (time > best_ms_ * (1 - least_gain)) return figure;

    // The three take turns, so that a drifting clock slows all alike.
    std::vector<double> own, best, usual;
    for (int round = 0; round < 7; ++round) {
      own.push_back(time_of(call_, built.launcher).milliseconds);
      usual.push_back(time_of(call_, nullptr).milliseconds);
      best.push_back(best_ == nullptr ? usual.back() : time_of(call_, best_).milliseconds);
    }
    if (!is_clearly_faster(own, usual) || !is_clearly_faster(own, best)) {
      return figure + ", but no clear gain when measured again";
    }
    if (const auto cell = difference_from_original(built.launcher)) return "wrong: " + *cell;
    best_ = built.launcher;
    best_settings_ = candidates_[built.candidate].settings;
    best_ms_ = median(own);
    default_ms_ = median(usual);
    save();
    return figure + ", the best so far";
  }

  void run_into(Buffers& results, void* launcher) {
    call_.upload(first_);
    finish(call_.enqueue(launcher));
    call_.download(results);
  }

  // The C would take too long at this size. Settings may regroup a sum, which moves its last
  // places.
  std::optional<std::string> difference_from_default(void* launcher) {
    run_into(got_, launcher);
    const std::vector<Cell> cells = differences(problem_, got_, wanted_);
    const std::vector<Number> largest = largest_floats(cells, wanted_);
    for (const Cell& cell : cells) {
      const Scalar scalar = cell.field->scalar;
      const bool may_differ =
          is_float(scalar) && !the_trial().strict_fp && !cell.is_same_in(first_, wanted_);
      const Number error = std::fabs(cell.value_in(got_) - cell.value_in(wanted_));
      if (may_differ && error <= std::sqrt(epsilon_of(scalar)) / 4 * largest[cell.buffer]) continue;
      return name_of(cell, problem_[got_[cell.buffer].argument]) + " is " +
             text_of(scalar, cell.value_in(got_)) + ", but the default gives " +
             text_of(scalar, cell.value_in(wanted_));
    }
    return std::nullopt;
  }

  // A launcher serves all sizes, so a winner must pass verify's cases.
  std::optional<std::string> difference_from_original(void* launcher) const {
    Request request = problem_.request;
    const auto pins_size = [&](const Pin& pin) {
      return pin.option == "--shift" ||
             std::any_of(problem_.subject.parameters.begin(), problem_.subject.parameters.end(),
                         [&](const Parameter& it) {
                           return it.name == pin.name &&
                                  (it.role == Role::Size || it.role == Role::Stride);
                         });
    };
    request.pins.erase(std::remove_if(request.pins.begin(), request.pins.end(), pins_size),
                       request.pins.end());
    const Problem any_size = {problem_.subject, request, problem_.homes};
    Examiner examiner(any_size, launcher);
    for (Case& it : Planner(any_size).plan()) {
      if (const auto mismatch = examiner.find_mismatch(it))
        return *mismatch + ", with " + describe(any_size, it);
    }
    return std::nullopt;
  }

  std::string figures() const {
    if (best_ == nullptr) return formatted("the default, %.4f ms", default_ms_);
    return formatted("%.4f ms, %.1f%% faster than the default's %.4f ms", best_ms_,
                     100 * (default_ms_ / best_ms_ - 1), default_ms_);
  }

  void save() const {
    output_.write(best_ != nullptr ? best_settings_ : candidates_[0].settings,
                  formatted("%s, with %s, on %s", figures().c_str(),
                            describe(problem_, case_).c_str(), clock().name()));
  }

  void conclude() const {
    const bool is_cut_short = workshop_.is_busy();
    // Half a search is no reason to drop what an earlier one found.
    const bool keeps_entry = is_cut_short && best_ == nullptr && output_.has_entry();
    if (!keeps_entry) save();
    std::printf("%s: %s%s%s\n  %s %d candidates; %s %s\n", problem_.subject.name, best_settings_,
                best_ != nullptr ? ": " : "nothing beat ", figures().c_str(),
                !is_cut_short      ? "tried"
                : stop_signal != 0 ? "interrupted after"
                                   : "out of time after",
                tried_, keeps_entry ? "kept the entry in" : "wrote",
                problem_.request.output.c_str());
  }

  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const Problem& problem_;
  List<Candidate> candidates_;
  TuningOutput output_;
  Case case_;
  Buffers first_;
  Buffers wanted_ = first_;
  Buffers got_ = first_;
  DeviceCall call_;
  Workshop workshop_;
  std::map<size_t, double> times_;
  int ordered_ = 0;
  int tried_ = 0;
  void* best_ = nullptr;
  const char* best_settings_ = "";
  double best_ms_ = 0;
  double default_ms_ = 0;
};

inline int tune(const Problem& problem) {
  if (stop_signal == 0) {
    stop_gently_on_signals();
    Tuner(problem).run();
  }
  return stop_signal == 0 ? 0 : 128 + stop_signal;
}

}  // namespace heddle_trial
