// A case's arrays: their first values, and their places on the device.
#pragma once

#include <memory>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "probe.h"

namespace heddle_trial {

struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline const Device& device() { return *the_trial().device; }

inline void finish(int status = 0) {
  if (const char* error = device().finish(status)) throw DeviceError(error);
}

using DeviceMemory = std::unique_ptr<void, void (*)(void*)>;

inline DeviceMemory allocate(size_t bytes) {
  DeviceMemory memory(device().allocate(bytes), device().release);
  if (memory) return memory;
  finish();
  throw DeviceError("out of memory");
}

inline std::set<const char*> launched_kernels;

// NOLINTNEXTLINE(misc-definitions-in-headers): the harness is one unit, and generated code calls
// it.
void launching(const char* kernel) { launched_kernels.insert(kernel); }

inline std::vector<std::string> take_launched_kernels(const Subject& subject) {
  const std::set<std::string> launched(launched_kernels.begin(), launched_kernels.end());
  launched_kernels.clear();
  std::vector<std::string> in_order;
  for (const char* kernel : subject.kernels) {
    if (launched.count(kernel) != 0) in_order.emplace_back(kernel);
  }
  return in_order;
}

// An array's hull with a guard zone at each end. Arrays that overlap share the first one's.
struct Buffer {
  size_t argument = 0;
  Span hull;
  Span span;
  std::vector<char> bytes;

  char* at(int64_t offset) { return bytes.data() + (offset - span.begin); }
  const char* at(int64_t offset) const { return bytes.data() + (offset - span.begin); }
};

using Buffers = std::vector<Buffer>;

inline Buffers first_values(const Problem& problem, const Case& it, const Layout& layout) {
  constexpr int64_t least_guard_bytes = 1024;
  Case unlike_results = it;
  unlike_results.data = Data::Fine;
  Buffers buffers;
  for (const size_t at : problem.with_role(Role::Array)) {
    if (!it.has_buffer(at)) continue;
    const Span hull = layout.hulls[at];
    const int64_t guard = rounded_up(least_guard_bytes, problem[at].element_bytes);
    const Span span = {hull.begin - guard, hull.end + guard};
    buffers.push_back({at, hull, span, std::vector<char>(span.bytes())});
    Buffer& buffer = buffers.back();
    Contents(problem, it, at).fill(buffer.at(hull.begin), hull);
    const Contents guards(problem, unlike_results, at);
    guards.fill(buffer.at(span.begin), {span.begin, hull.begin});
    guards.fill(buffer.at(hull.end), {hull.end, span.end});
  }
  return buffers;
}

// Buffers on the device. If they are confined, they have no guard zones, and any access there
// faults.
class DeviceCall {
 public:
  DeviceCall(const Problem& problem, const Case& it, const Buffers& first, bool is_confined = false)
      : subject_(problem.subject), is_confined_(is_confined), bases_(problem.count()) {
    constexpr int64_t aligned_bytes = 256;
    for (const Buffer& buffer : first) {
      const size_t at = buffer.argument;
      const int64_t start = it[at].shift * problem[at].alignment + buffer.span.begin;
      const int64_t gap = start - rounded_down(start, aligned_bytes);
      memory_.push_back(allocate(gap + buffer.span.bytes()));
      bases_[at] = reinterpret_cast<uintptr_t>(memory_.back().get()) + gap - buffer.span.begin;
      if (is_confined) device().confine(start_of(buffer), buffer.hull.bytes());
    }
    call_.emplace(problem, it, bases_);
    upload(first);
  }

  void upload(const Buffers& buffers) {
    for (const Buffer& buffer : buffers) {
      device().copy(start_of(buffer), buffer.at(part_of(buffer).begin), part_of(buffer).bytes());
    }
  }

  void download(Buffers& buffers) const {
    for (Buffer& buffer : buffers) {
      device().copy(buffer.at(part_of(buffer).begin), start_of(buffer), part_of(buffer).bytes());
    }
    finish();
  }

  // Takes a candidate's launcher, or null for the program's own.
  int enqueue(void* launcher) const { return subject_.launch(launcher, call_->arguments()); }

 private:
  Span part_of(const Buffer& buffer) const { return is_confined_ ? buffer.hull : buffer.span; }

  void* start_of(const Buffer& buffer) const {
    return reinterpret_cast<void*>(bases_[buffer.argument] + part_of(buffer).begin);
  }

  const Subject& subject_;
  bool is_confined_;
  std::vector<uintptr_t> bases_;
  std::vector<DeviceMemory> memory_;
  std::optional<Call> call_;
};

}  // namespace heddle_trial
