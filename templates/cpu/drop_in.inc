
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

namespace {
namespace heddle_runtime {

// Memory as it was before a call, for where a check fails and the original code must start again.
struct SavedCells {
  // A span may be wider than its array, so the system reads it: that cannot fault.
  bool save() {
    const int host_errno = errno;
    before.resize(bytes);
    size_t done = 0;
    for (long moved = 1; done < bytes && moved > 0; done += std::max(moved, 0L)) {
      const iovec to = {&before[done], bytes - done}, from = {first + done, bytes - done};
      moved = syscall(SYS_process_vm_readv, getpid(), &to, 1UL, &from, 1UL, 0UL);
    }
    errno = host_errno;
    return done == bytes;
  }

  void restore() const {
    SavedCells now = {first, bytes, {}};
    const bool is_known = now.save();
    for (size_t at = 0; at < bytes; ++at) {
      if (!is_known || now.before[at] != before[at]) first[at] = before[at];
    }
  }

  char* first;
  size_t bytes;
  std::vector<char> before;
};

// Enters a function in the statistics, even if it is never called.
struct Registration {
  explicit Registration(const char* function) { heddle_counts::register_function(function); }
};

// Whether a region may write over one of the values that its caller has just named.
struct Watch {
  size_t count;
  bool may_be_undone;
  bool is_written = false, is_unsaved = false;
  std::vector<SavedCells> saved = {};
};

[[maybe_unused]] inline void writes_anywhere(Watch& watch) {
  (watch.count > 0 ? watch.is_written : watch.is_unsaved) = true;
}

template <typename T>
void writes(Watch& watch, const T* array, int64_t begin, int64_t end) {
  const auto base = reinterpret_cast<uintptr_t>(array);
  if (watch.may_be_undone && begin < end) {
    constexpr size_t most_bytes = size_t{1} << 34;  // Any more comes of a loose bound.
    const size_t bytes = std::min(static_cast<size_t>(end) - begin, most_bytes) * sizeof(T);
    watch.saved.push_back({reinterpret_cast<char*>(base + begin * sizeof(T)), bytes, {}});
    watch.is_unsaved |= bytes >= most_bytes || !watch.saved.back().save();
  }
  for (size_t at = 0; at < watch.count; ++at) {
    const heddle_watching::Range& value = heddle_watching::watched.ranges[at];
    const auto address = reinterpret_cast<uintptr_t>(value.address);
    watch.is_written |= base + begin * sizeof(T) < address + value.bytes &&
                        address < base + end * sizeof(T);
  }
}

// Unless rows are apart, the survey may have followed subscripts that are overwritten.
template <typename Survey>
void writes_rows(Watch& watch, const Survey& survey, bool are_apart) {
  if (!are_apart) return writes_anywhere(watch);
  const auto note = [&](uintptr_t begin, uintptr_t end) {
    if (begin < end) writes(watch, reinterpret_cast<const char*>(begin), 0, end - begin);
  };
  for (const auto& row : survey.rows) note(row.written.begin, row.written.end);
  for (const auto& array : survey.arrays) note(array.second.written.begin, array.second.written.end);
}

// The user's file holds the places, as "blur.c:12". Without that file their array is null.
[[maybe_unused]] inline const char* place_in(const char* const* places, int at) {
  return places != nullptr ? places[at] : "";
}

// A test of a launcher's guard, and what is so if it fails.
struct Guard {
  const char* otherwise;
  [[maybe_unused]] bool operator()(bool holds) const {
    if (!holds) heddle_slow_runs::failed_guard = otherwise;
    return holds;
  }
};

// A loop that is about to run on one thread.
struct SlowPath {
  const char* place;
  const char* why;
  const char* how = heddle_slow_runs::on_one_thread;

  [[maybe_unused]] void take() const {
    heddle_counts::count_serial_runs(heddle_counts::charged, 1);
    heddle_slow_runs::SlowRun{heddle_counts::charged, place, how, why}.warn_once();
  }
  [[maybe_unused]] void refuse() const {
    heddle_slow_runs::SlowRun{heddle_counts::charged, place, how, why}.refuse();
  }
};

struct Region {
  const char* function;
  const char* place;
  bool computes_floats, requires_parallel, may_be_undone;

  [[maybe_unused]] int leave_to_caller(const char* why) const {
    const SlowPath path{place, why, "runs as it is written"};
    requires_parallel ? path.refuse() : path.take();
    heddle_counts::charged = nullptr;
    return 0;
  }
};

// Returns 1 when the launcher has done the work, and 0 when the caller must.
template <typename Spans, typename Launcher>
int run_region(const Region& region, const Spans& written_spans, const Launcher& launcher) {
  heddle_counts::count_call(region.function);
  heddle_counts::charged = region.function;
  Watch watch{heddle_watching::watched.take(), region.may_be_undone};
  if (region.computes_floats && !heddle_floats::has_default_mode())
    return region.leave_to_caller("the program has changed how floats round, flush or trap");
  if (watch.count > 0 || watch.may_be_undone) written_spans(watch);
  if (watch.is_written)
    return region.leave_to_caller("it may write over a variable or field that it also reads");
  if (watch.is_unsaved)
    return region.leave_to_caller("what it writes could not be undone if one of its checks failed");
  const int status = launcher();
  heddle_counts::charged = nullptr;
  // The launcher may have done part of its work, so the caller cannot take over.
  if (status == 1) {
    std::fprintf(stderr, "heddle: error: out of memory in %s\n", region.function);
    std::abort();
  }
  if (status == 0) return 1;
  for (const SavedCells& cells : watch.saved) cells.restore();
  return 0;
}

}  // namespace heddle_runtime
}  // namespace
