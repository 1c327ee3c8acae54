
namespace {
namespace heddle_runtime {

// Enters a function in the statistics, even if it is never called.
struct Registration {
  explicit Registration(const char* function) { heddle_counts::register_function(function); }
};

// Whether a region may write over one of the values that its caller has just named.
struct Watch {
  size_t count;
  bool is_written = false;
};

[[maybe_unused]] inline void writes_anywhere(Watch& watch) { watch.is_written = true; }

template <typename T>
void writes(Watch& watch, const T* array, int64_t begin, int64_t end) {
  const auto base = reinterpret_cast<uintptr_t>(array);
  for (size_t at = 0; at < watch.count; ++at) {
    const heddle_watching::Range& value = heddle_watching::watched.ranges[at];
    const auto address = reinterpret_cast<uintptr_t>(value.address);
    watch.is_written |= base + begin * sizeof(T) < address + value.bytes &&
                        address < base + end * sizeof(T);
  }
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
  bool computes_floats, requires_parallel;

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
  Watch watch{heddle_watching::watched.count};
  heddle_watching::watched.count = 0;
  if (region.computes_floats && !heddle_floats::has_default_mode())
    return region.leave_to_caller("the program has changed how floats round, flush or trap");
  if (watch.count > 0) written_spans(watch);
  if (watch.is_written)
    return region.leave_to_caller("it may write over a variable or field that it also reads");
  // A launcher that fails may have done part of its work, so the caller cannot take over.
  if (launcher() != 0) {
    std::fprintf(stderr, "heddle: error: out of memory in %s\n", region.function);
    std::abort();
  }
  heddle_counts::charged = nullptr;
  return 1;
}

}  // namespace heddle_runtime
}  // namespace
