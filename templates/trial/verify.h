// Runs a function's cases in the C and on the device, and says what it found.
#pragma once

#include <sys/wait.h>

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "judge.h"
#include "plan.h"

namespace heddle_trial {

// Runs cases against one launcher, and keeps count.
class Examiner {
 public:
  // Takes a candidate's launcher, or null for the program's own.
  Examiner(const Problem& problem, void* launcher, int repeats = 1)
      : problem_(problem), launcher_(launcher), repeats_(repeats) {}

  std::function<void(const Case&)> before_launch = [](const Case&) {};

  // Where the C is undefined, `it` gets tamer data for a second try.
  std::optional<std::string> find_mismatch(Case& it) {
    std::optional<std::string> mismatch;
    try {
      Outcome outcome = compare(it, mismatch);
      if (outcome == Outcome::Undefined && it.data != Data::Positive) {
        Drawer::set_data(problem_, it, Data::Positive);
        outcome = compare(it, mismatch);
      }
      ++(outcome == Outcome::Done ? compared : outcome == Outcome::TooLong ? too_long : undefined);
    } catch (const Refused&) {
      ++refused;
      refuses_at_size |= has_size(it);
    }
    return mismatch;
  }

  // Whether the fallback did its nest's work in all cases, or in all but the trivial ones.
  bool ran_alone(const Fallback& it) const {
    const auto is_alone_in = [&](const std::set<std::string>& kernels) {
      const auto has_run = [&](const char* kernel) { return kernels.count(kernel) != 0; };
      return has_run(it.kernel) && std::none_of(it.rivals.begin(), it.rivals.end(), has_run);
    };
    return is_alone_in(reached) || is_alone_in(reached_at_size);
  }

  int compared = 0;
  int with_results = 0;  // Of those, the ones in which the C changed a cell.
  int undefined = 0;
  int too_long = 0;
  int timeouts = 0;                   // Of those, the ones that took their time.
  bool may_be_rounding = false;       // Of the last case.
  std::vector<std::string> launched;  // By the last case.
  std::set<std::string> reached, reached_at_size;
  int refused = 0;  // By the launcher, under --require-parallel.
  bool refuses_at_size = false, accepts_at_size = false;

 private:
  struct Refused {};

  // Where a loop has a trip or two, even a useless guard may hold.
  bool has_size(const Case& it) const {
    const auto sizes = problem_.with_role(Role::Size);
    return std::all_of(sizes.begin(), sizes.end(), [&](size_t at) { return it[at].value > 2; });
  }

  Outcome compare(const Case& it, std::optional<std::string>& mismatch) {
    const Layout layout = layout_of(problem_, it, fuel_for(it));
    if (layout.outcome != Outcome::Done) return layout.outcome;
    if (layout.bytes() > 16 * it.cost + 0x1p26) return Outcome::TooLong;
    Judge judge(problem_, it, layout);
    if (judge.outcome() == Outcome::TooLong) ++timeouts;
    if (judge.outcome() != Outcome::Done) return judge.outcome();
    may_be_rounding = judge.may_round_otherwise();
    before_launch(it);
    // Guard zones name the cell of a stray store, and only confinement sees a stray load.
    const bool can_confine = device().confine != nullptr;
    constexpr double most_for_both = 0x1p18;
    for (int repeat = 0; repeat < repeats_ && !mismatch; ++repeat) {
      if (!can_confine || it.cost <= most_for_both)
        mismatch = judge.find_mismatch(results(it, judge, false));
      if (can_confine && !mismatch) mismatch = judge.find_mismatch(results(it, judge, true));
    }
    if (judge.outcome() == Outcome::Done && judge.changes_anything()) ++with_results;
    return judge.outcome();
  }

  Buffers results(const Case& it, const Judge& judge, bool is_confined) {
    Buffers buffers = judge.first();
    const DeviceCall call(problem_, it, buffers, is_confined);
    const int status = call.enqueue(launcher_);
    finish(status == device().refusal ? 0 : status);
    launched = take_launched_kernels(problem_.subject);
    if (status == device().refusal) throw Refused{};
    call.download(buffers);
    reached.insert(launched.begin(), launched.end());
    if (has_size(it)) reached_at_size.insert(launched.begin(), launched.end());
    accepts_at_size |= has_size(it);
    return buffers;
  }

  const Problem& problem_;
  void* launcher_;
  int repeats_;
};

// What a process that a kernel may kill leaves for its parent.
struct LastWords {
  bool has_verdict;
  std::array<char, 8192> notes;  // About the case on the device; empty for none.
};

class Verification {
 public:
  Verification(const Problem& problem, LastWords& last_words)
      : problem_(problem),
        subject_(problem.subject),
        chosen_(problem.request.only_case),
        last_words_(last_words),
        // The order of threads varies from launch to launch.
        examiner_(problem, nullptr, chosen_.empty() ? 1 : 8) {}

  bool run() {
    constexpr int most_timeouts = 20;
    std::vector<Case> cases = Planner(problem_).plan();
    examiner_.before_launch = [&](const Case& it) { leave_notes(it); };
    for (Case& it : cases) {
      name_ = formatted("%s:%td", subject_.name, &it - cases.data() + 1);
      if ((!chosen_.empty() && name_ != chosen_) || examiner_.timeouts > most_timeouts) continue;
      if (const std::optional<std::string> mismatch = examiner_.find_mismatch(it)) {
        return report_mismatch(*mismatch);
      }
      alarm(0);
      last_words_.notes[0] = '\0';
    }
    if (examiner_.refuses_at_size ? !examiner_.accepts_at_size
                                  : examiner_.refused > 0 && examiner_.with_results == 0) {
      std::fprintf(stderr,
                   "%s: error: '%s' is not verified: a guard fails on all but trivial inputs, and "
                   "--require-parallel leaves no fallback\n",
                   subject_.place, subject_.name);
      return false;
    }
    if (chosen_.empty()) return examiner_.with_results == 0 ? ask_for_pins() : report_success();
    if (examiner_.compared == 0) throw BadRequest("these options give no case '" + chosen_ + "'");
    std::printf("%s: matches the C\n", chosen_.c_str());
    return true;
  }

 private:
  void leave_notes(const Case& it) {
    constexpr std::array data = {"small whole numbers", "random values", "special values",
                                 "positive values"};
    const Request& request = problem_.request;
    const std::string repeat =
        request.command + (chosen_.empty() ? " --case " + name_ : "") + request.command_end;
    std::snprintf(last_words_.notes.data(), last_words_.notes.size(),
                  "heddle: note: with %s, on %s\nheddle: note: to repeat it: %s\n",
                  describe(problem_, it).c_str(), data[static_cast<size_t>(it.data)],
                  repeat.c_str());
    alarm(static_cast<unsigned>(std::min(300 + it.cost * 1e-5, 1e6)));
  }

  bool report_mismatch(const std::string& mismatch) const {
    std::fprintf(stderr, "%s: error: mismatch in '%s': %s\n", subject_.place, subject_.name,
                 mismatch.c_str());
    if (!examiner_.launched.empty()) {
      std::fprintf(stderr, "heddle: note: the launcher ran %s\n",
                   joined(examiner_.launched).c_str());
    }
    if (subject_.traits.has_promise) {
      std::fputs(
          "heddle: note: a pragma promises that iterations share no cell; if these inputs break "
          "that, pin them with --arg or --range\n",
          stderr);
    }
    if (examiner_.may_be_rounding && device().machine != Machine::Emulator &&
        !the_trial().strict_fp) {
      std::fputs("heddle: note: if rounding decides branches here, --strict-fp rules that out\n",
                 stderr);
    }
    std::fputs(last_words_.notes.data(), stderr);
    return false;
  }

  bool ask_for_pins() const {
    std::string pins;
    for (const Parameter& parameter : subject_.parameters) {
      const std::string name = parameter.name;
      if (parameter.role != Role::Array) {
        pins += parameter.role == Role::Presence ? "" : " --arg " + name + "=VALUE";
        continue;
      }
      if (parameter.is_input) pins += " --range " + name + "=LOW:END";
      if (subject_.footprint == nullptr) pins += " --size " + name + "=CELLS";
    }
    std::fprintf(
        stderr,
        "%s: error: '%s' is not verified: on each input that was tried, the C was undefined, "
        "ran too long or changed nothing\nheddle: note: say what it expects, with any of:%s\n",
        subject_.place, subject_.name, pins.c_str());
    return false;
  }

  bool report_success() const {
    std::vector<std::string> missed;
    for (const char* kernel : subject_.kernels) {
      if (examiner_.reached.count(kernel) == 0)
        missed.push_back(kernel +
                         std::string(is_fallback(subject_, kernel) ? " (a fallback)" : ""));
    }
    std::printf("%s: matches the C in %d case%s", subject_.name, examiner_.compared,
                examiner_.compared == 1 ? "" : "s");
    if (subject_.kernels.count != 0) {
      std::printf("; kernels reached: %zu of %zu", subject_.kernels.count - missed.size(),
                  subject_.kernels.count);
    }
    std::puts("");
    for (const Fallback& it : subject_.fallbacks) {
      if (examiner_.ran_alone(it))
        std::printf("  only the one-thread kernel %s ran for the loop at %s\n", it.kernel,
                    it.place);
    }
    if (!missed.empty()) std::printf("  never reached: %s\n", joined(missed).c_str());
    if (examiner_.undefined != 0)
      std::printf("  skipped, since the C is undefined: %d\n", examiner_.undefined);
    if (examiner_.refused != 0)
      std::printf("  skipped, since a guard fails: %d\n", examiner_.refused);
    if (examiner_.too_long != 0)
      std::printf("  skipped, as too large or endless: %d\n", examiner_.too_long);
    return true;
  }

  const Problem& problem_;
  const Subject& subject_;
  const std::string& chosen_;
  LastWords& last_words_;
  Examiner examiner_;
  std::string name_;  // Of the current case.
};

inline void report_failure(const Subject& subject, const std::string& why,
                           const LastWords& last_words) {
  const bool was_on_device = last_words.notes[0] != '\0';
  std::fprintf(stderr, "%s: error: '%s' %s: %s\n%s", subject.place, subject.name,
               was_on_device ? "failed on the device" : "is not verified", why.c_str(),
               last_words.notes.data());
}

inline int verify_here(const Problem& problem, LastWords& last_words) {
  try {
    return Verification(problem, last_words).run() ? 0 : 1;
  } catch (const BadRequest& error) {
    std::fprintf(stderr, "heddle: error: %s\n", error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    report_failure(problem.subject, "the host is out of memory", {});
  } catch (const DeviceError& error) {
    report_failure(problem.subject, error.what(), last_words);
  }
  return 1;
}

// A fault ends an emulated program and spoils a GPU's context, so each function gets a process.
inline int verify(const Problem& problem) {
  void* page =
      mmap(nullptr, sizeof(LastWords), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) throw std::bad_alloc();
  LastWords& last_words = *static_cast<LastWords*>(page);
  const pid_t child = fork();
  if (child == 0) {
    const int status = verify_here(problem, last_words);
    last_words.has_verdict = true;
    _exit(status);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    throw std::runtime_error("cannot start a process");
  if (last_words.has_verdict) return WEXITSTATUS(status);
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  report_failure(problem.subject,
                 signal == 0         ? "see the fault above"
                 : signal == SIGALRM ? "it did not finish"
                                     : strsignal(signal),
                 last_words);
  return 1;
}

}  // namespace heddle_trial
