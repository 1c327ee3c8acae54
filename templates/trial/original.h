// Runs the user's own C. It is built to trap where it is undefined, and a trap ends just the call.
#pragma once

#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include <array>
#include <cfenv>
#include <chrono>
#include <csetjmp>
#include <csignal>
#include <list>

#include "memory.h"

namespace heddle_trial {

// Zeros, which end where an inaccessible page starts, and whose first page follows another.
class FencedBytes {
 public:
  explicit FencedBytes(size_t bytes)
      : inner_(rounded_up(static_cast<int64_t>(bytes), sysconf(_SC_PAGESIZE))) {
    void* pages = mmap(nullptr, inner_ + 2 * fence_bytes, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    pages_ = static_cast<char*>(pages);
    if (mprotect(pages_ + fence_bytes, inner_, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
    begin_ = pages_ + fence_bytes + inner_ - bytes;
  }
  FencedBytes(const FencedBytes&) = delete;
  FencedBytes& operator=(const FencedBytes&) = delete;
  ~FencedBytes() { munmap(pages_, inner_ + 2 * fence_bytes); }

  char* begin() const { return begin_; }

 private:
  static constexpr size_t fence_bytes = size_t{1} << 32;

  size_t inner_;
  char* pages_ = nullptr;
  char* begin_ = nullptr;
};

// How the C is run.
struct Conditions {
  double most_seconds = 0;
  int rounding = FE_TONEAREST;
  char stack_byte = 0;  // What a variable holds before it is assigned.
};

struct OriginalResult {
  Outcome outcome = Outcome::Done;
  bool is_inexact = false;
  bool has_overflowed = false;
  double milliseconds = 0;
};

// One call. The generated code that makes it comes back here, by way of caller_support.h.
class OriginalCall {
 public:
  static inline OriginalCall* current = nullptr;

  // Leaves the results in `buffers`.
  static OriginalResult run(const Problem& problem, const Case& it, const Layout& layout,
                            Buffers& buffers, const Conditions& conditions) {
    OriginalCall call(problem, conditions);
    std::vector<uintptr_t> bases(problem.count());
    for (Buffer& buffer : buffers) {
      const Span span = layout.is_foreseen ? buffer.span : buffer.hull;
      char* copy = call.fresh(span.bytes());
      std::memcpy(copy, buffer.at(span.begin), span.bytes());
      bases[buffer.argument] = reinterpret_cast<uintptr_t>(copy) - span.begin;
      call.arrays_[buffer.argument] = {&buffer, copy, span};
    }
    call.is_foreseen_ = layout.is_foreseen;
    call.arguments_.emplace(problem, it, bases);
    call.run_trapped();
    return call.result_;
  }

  // Learns which arguments stand for variables, and calls nothing.
  static std::vector<Home> find_homes(const Subject& subject, const Request& request) {
    const Problem problem = {subject, request, {}};
    OriginalCall call(problem, {});
    call.run_trapped();
    return call.homes_;
  }

  char* fresh(size_t bytes) { return memory_.emplace_back(bytes).begin(); }

  void set(int at, char* variable, size_t bytes) {
    if (arguments_) std::memcpy(variable, arguments_->arguments()[at], bytes);
  }

  void hold(int at, char* variable, int64_t bytes) {
    homes_[at] = {variable, bytes};
    HostArray& array = arrays_[at];
    if (array.buffer == nullptr) return;
    if (is_foreseen_ && !Span{0, bytes}.holds(array.buffer->hull)) siglongjmp(way_out, SIGSEGV);
    array.span = array.span.within({0, bytes});
    array.copy = variable + array.span.begin;
    std::memcpy(array.copy, array.buffer->at(array.span.begin), array.span.bytes());
  }

  void keep_constant(int at, const char* variable, int64_t bytes) {
    homes_[at] = {variable, bytes, true};
  }

  size_t length(int data, int size) const {
    if (!arguments_) return 0;
    if (size >= 0) return *static_cast<const size_t*>(arguments_->arguments()[size]);
    return std::max<int64_t>(arrays_[data].buffer->hull.end, 0) / problem_[data].element_bytes;
  }

  bool begin() {
    std::fesetround(conditions_.rounding);
    std::feclearexcept(FE_ALL_EXCEPT);
    start_ = std::chrono::steady_clock::now();
    paint_stack(conditions_.stack_byte);
    return arguments_.has_value();
  }

  void end() {
    result_.is_inexact = std::fetestexcept(FE_INEXACT) != 0;
    result_.has_overflowed = std::fetestexcept(FE_OVERFLOW) != 0;
    std::fesetround(FE_TONEAREST);
    result_.milliseconds =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_)
            .count();
    limit_time(0);
    for (const HostArray& array : arrays_) {
      if (array.span.empty()) continue;
      std::memcpy(array.buffer->at(array.span.begin), array.copy, array.span.bytes());
    }
  }

 private:
  struct HostArray {
    Buffer* buffer = nullptr;
    char* copy = nullptr;  // Of the buffer's bytes in `span`.
    Span span;
  };

  static inline sigjmp_buf way_out;

  OriginalCall(const Problem& problem, const Conditions& conditions)
      : problem_(problem),
        conditions_(conditions),
        arrays_(problem.count()),
        homes_(problem.count()) {}

  __attribute__((noinline)) static void paint_stack(char byte) {
    std::array<char, size_t{1} << 16> stack;
    stack.fill(byte);
    __asm__ __volatile__("" : : "r"(stack.data()) : "memory");
  }

  // In time on the processor, so that a busy machine changes nothing.
  static void limit_time(double seconds) {
    const auto microseconds = static_cast<int64_t>(seconds * 1e6);
    const itimerval timer = {{}, {microseconds / 1000000, microseconds % 1000000}};
    setitimer(ITIMER_VIRTUAL, &timer, nullptr);
  }

  void run_trapped() {
    static constexpr std::array signals = {SIGSEGV, SIGBUS,    SIGFPE, SIGILL,
                                           SIGTRAP, SIGVTALRM, SIGABRT};
    static const pthread_t runner = pthread_self();
    std::array<struct sigaction, signals.size()> earlier = {};
    struct sigaction leave = {};
    // The timer's signal may reach a thread of the driver's.
    leave.sa_handler = [](int signal) {
      if (pthread_equal(pthread_self(), runner) != 0) siglongjmp(way_out, signal);
      pthread_kill(runner, signal);
    };
    for (size_t at = 0; at < signals.size(); ++at) sigaction(signals[at], &leave, &earlier[at]);
    current = this;
    switch (sigsetjmp(way_out, 1)) {
      case 0:
        limit_time(conditions_.most_seconds);
        problem_.subject.original();
        break;
      case SIGVTALRM: result_.outcome = Outcome::TooLong; break;
      default: result_.outcome = Outcome::Undefined;
    }
    limit_time(0);
    current = nullptr;
    std::fesetround(FE_TONEAREST);
    for (size_t at = 0; at < signals.size(); ++at) sigaction(signals[at], &earlier[at], nullptr);
  }

  const Problem& problem_;
  Conditions conditions_;
  std::vector<HostArray> arrays_;
  std::vector<Home> homes_;
  bool is_foreseen_ = false;
  std::optional<Call> arguments_;
  std::list<FencedBytes> memory_;
  std::chrono::steady_clock::time_point start_;
  OriginalResult result_;
};

// NOLINTBEGIN(misc-definitions-in-headers): the harness is one unit, and generated code calls
// these.
extern "C" {

// Pages cost nothing until they are touched.
void* heddle_trial_fresh() { return OriginalCall::current->fresh(size_t{1} << 31); }
void heddle_trial_point(void** pointer) { *pointer = heddle_trial_fresh(); }

void heddle_trial_set(int at, char* variable, unsigned long bytes) {
  OriginalCall::current->set(at, variable, bytes);
}

void heddle_trial_hold(int at, char* variable, unsigned long bytes) {
  OriginalCall::current->hold(at, variable, static_cast<int64_t>(bytes));
}

void heddle_trial_constant(int at, const char* variable, unsigned long bytes) {
  OriginalCall::current->keep_constant(at, variable, static_cast<int64_t>(bytes));
}

int heddle_trial_lies_in(const void* cell, const void* first, unsigned long bytes) {
  return reinterpret_cast<uintptr_t>(cell) - reinterpret_cast<uintptr_t>(first) < bytes ? 1 : 0;
}

unsigned long heddle_trial_length(int data, int size) {
  return OriginalCall::current->length(data, size);
}
int heddle_trial_begin() { return OriginalCall::current->begin() ? 1 : 0; }
void heddle_trial_end() { OriginalCall::current->end(); }

void heddle_trial_stop() { __builtin_trap(); }

// The user's C calls these in place of the library's, which do not trap on a negative size or on
// an overlap that memcpy forbids.
void* heddle_trial_memset(void* to, int byte, ptrdiff_t bytes) {
  if (bytes < 0) __builtin_trap();
  return std::memset(to, byte, bytes);
}

void* heddle_trial_memmove(void* to, const void* from, ptrdiff_t bytes) {
  if (bytes < 0) __builtin_trap();
  return std::memmove(to, from, bytes);
}

void* heddle_trial_memcpy(void* to, const void* from, ptrdiff_t bytes) {
  if (std::abs(reinterpret_cast<intptr_t>(to) - reinterpret_cast<intptr_t>(from)) < bytes)
    __builtin_trap();
  return heddle_trial_memmove(to, from, bytes);
}
}
// NOLINTEND(misc-definitions-in-headers)

}  // namespace heddle_trial
