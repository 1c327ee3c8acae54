// What a program says when a loop does not run in parallel. A GPU's runtime and the CPU's share it.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>
#include <string>

namespace heddle_slow_runs {

// What was so when a guard last failed on this thread.
inline thread_local const char* failed_guard = "a guard failed";

struct SlowRun {
  const char* function;
  const char* place;  // "blur.c:12", or empty.
  const char* how;    // "runs on the host"
  const char* why;    // Null for `failed_guard`.

  std::string what() const {
    return std::string(place) + (*place == '\0' ? "'" : ": '") + function + "' " + how;
  }
  const char* reason() const { return why != nullptr ? why : failed_guard; }

  void warn_once() const {
    static std::mutex mutex;
    // Never destroyed, since the user's static destructors may call regions.
    static auto* const said = new std::set<std::string>;
    const std::lock_guard<std::mutex> lock(mutex);
    if (said->insert(what()).second)
      std::fprintf(stderr, "heddle: warning: %s: %s\n", what().c_str(), reason());
  }

  [[noreturn]] void refuse() const {
    std::fprintf(stderr, "heddle: error: %s, which --require-parallel forbids: %s\n",
                 what().c_str(), reason());
    std::exit(EXIT_FAILURE);
  }
};

[[maybe_unused]] constexpr const char* on_host = "runs on the host";
constexpr const char* on_one_thread = "runs this loop on one thread";

}  // namespace heddle_slow_runs
