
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

// Returns 1 when the launcher has done the work, and 0 when the caller must.
template <typename Spans, typename Launcher>
int run_region(const char* function, bool computes_floats, const Spans& written_spans,
               const Launcher& launcher) {
  heddle_counts::count_call(function);
  Watch watch{heddle_watching::watched.count};
  heddle_watching::watched.count = 0;
  if (computes_floats && !heddle_floats::has_default_mode()) return 0;
  if (watch.count > 0) written_spans(watch);
  if (watch.is_written) return 0;
  heddle_counts::charged = function;
  // A launcher that fails may have done part of its work, so the caller cannot take over.
  if (launcher() != 0) {
    std::fprintf(stderr, "heddle: error: out of memory in %s\n", function);
    std::abort();
  }
  heddle_counts::charged = nullptr;
  return 1;
}

}  // namespace heddle_runtime
}  // namespace
