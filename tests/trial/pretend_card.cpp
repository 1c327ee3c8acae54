// A trial for tune's search with no GPU. Each launcher says how long it pretends to take.
// $CANDIDATES lists the candidates' names, and each is a variant of the one before.
#include <cstdlib>
#include <cstring>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "templates/trial/caller_support.h"
#include "templates/trial/cpu_device.h"
#include "templates/trial/probe_calls.h"

namespace heddle_trial {
namespace {

// Statements that follow the right ones. `ms` starts as the default's time, 10.
const std::map<std::string, std::string> behaviours = {
    {"slower", "ms = \"11\";"},
    {"barely", "ms = \"9.95\";"},
    {"faster", "ms = \"9\";"},
    {"fastest", "ms = \"8\";"},
    {"lucky", "ms = ++calls < 20 ? \"9\" : \"10\";"},
    {"unsteady", "ms = ++calls / 14 % 2 ? \"9.7\" : \"9\";"},
    {"wrong", "ms = \"1\"; y[n / 2] = -1;"},
    {"wrong_if_small", "ms = \"9\"; if (n == 5) y[4] = -1;"},
    {"unbuildable", "not C"},
    {"interrupting", "raise(SIGINT);"},
    {"killing", "raise(SIGKILL);"},
};

std::vector<Candidate> chosen_candidates() {
  std::vector<Candidate> candidates = {{"", -1, ""}};
  const char* names = std::getenv("CANDIDATES");
  std::istringstream words(names != nullptr ? names : "");
  for (std::string name; words >> name;) {
    const std::string source =
        "#include <signal.h>\n#include <stdlib.h>\n"
        "int fill_gpu(int n, int* y, void* stream) {\n"
        "  static int calls;\n  const char* ms = \"10\";\n"
        "  for (int i = 0; i < n; i++) y[i] = i;\n" +
        behaviours.at(name) + "\n  return setenv(\"PRETEND_MS\", ms, 1);\n}\n";
    const int parent = candidates.size() == 1 ? -1 : static_cast<int>(candidates.size()) - 1;
    candidates.push_back({strdup(name.c_str()), parent, strdup(source.c_str())});
  }
  return candidates;
}

int fill_gpu(int n, int* y, void* /*stream*/) {
  for (int i = 0; i < n; i++) y[i] = i;
  return setenv("PRETEND_MS", "10", 1);
}

void original() {
  int n = 0;
  int* y = nullptr;
  heddle_trial_set(0, &n, sizeof n);
  heddle_trial_set(1, static_cast<void*>(&y), sizeof y);
  if (heddle_trial_begin() != 0) fill_gpu(n, y, nullptr);
  heddle_trial_end();
}

void touch_ends(Probe& probe, int n, const int* y) {
  if (n <= 0) return;
  footprint::write(probe, y, 0);
  footprint::write(probe, y, n - 1);
}

void count_steps(Probe& probe, int n) { count(probe, Steps, n); }

void pretend_to_time(Work work, double* milliseconds, int count) {
  work.enqueue(work.closure);
  for (int at = 0; at < count; ++at) {
    work.enqueue(work.closure);
    const char* time = std::getenv("PRETEND_MS");
    milliseconds[at] = time != nullptr ? std::strtod(time, nullptr) : 0;
  }
}

template <typename T>
List<T> list_of(const std::vector<T>& items) {
  return {items.data(), items.size()};
}

}  // namespace

const Trial& the_trial() {
  static const Field cell = {"", 0, 1, Scalar::I32, false};
  static const std::vector<Parameter> parameters = {
      {"n", Role::Size, 4, 4, {&cell, 1}}, {"y", Role::Array, 4, 4, {&cell, 1}, false, true}};
  static const std::vector<Candidate> candidates = chosen_candidates();
  static const Subject subject = {.name = "fill",
                                  .place = "fill.c:1:6",
                                  .launcher = "fill_gpu",
                                  .parameters = list_of(parameters),
                                  .candidates = list_of(candidates),
                                  .original = original,
                                  .launch = launch_by<fill_gpu>,
                                  .footprint = probe_by<touch_ends, 0, 1, 2>,
                                  .estimate = probe_by<count_steps, 0, 1>,
                                  .survey = [](Arguments) {}};
  static const Clock clock = {[] { return "a pretence"; }, [] { return "sm_90"; }, pretend_to_time};
  static const std::vector<const char*> flags = {"-shared", "-fPIC"};
  static const Trial trial = {
      .task = Task::Tune,
      .arch = "sm_90",
      .subjects = {&subject, 1},
      .device = the_device(),
      .clock = &clock,
      .compiler = {"PRETEND_CC", "cc", "gcc", "kernels.c", "-D", list_of(flags)}};
  return trial;
}

}  // namespace heddle_trial
