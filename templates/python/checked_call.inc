// For the Python module: tests a call's arrays, and then launches on their device.
namespace heddle_runtime {

struct Array {
  const char* name;
  const void* base;
  int64_t bytes;
};

// Ends a footprint that has found a fault, or cannot go on without reading memory.
struct Stop {};

class Region {
 public:
  Region(const Array* arrays, int count) : arrays_(arrays), count_(count) {}

  // Null, or what is wrong. It starts with '!' where the arguments are not to blame.
  template <typename Footprint, typename Launch>
  const char* run(const Footprint& footprint, const Launch& launch) {
    try {
      footprint();
    } catch (const Stop&) {
      if (fault_ != nullptr) return fault_;
    }
    return launched(launch);
  }

  void touch(const void* base, int64_t index, int64_t cell_bytes) {
    const Array* longest = nullptr;  // Two slices may start at one cell.
    for (const Array* it = arrays_; it != arrays_ + count_; ++it) {
      if (it->base == base && (longest == nullptr || it->bytes > longest->bytes)) longest = it;
    }
    if (longest != nullptr && (index < 0 || index >= longest->bytes / cell_bytes)) {
      blame("'%s' has room for %lld cells, but the call touches cell %lld", longest->name,
            static_cast<long long>(longest->bytes / cell_bytes), static_cast<long long>(index));
      throw Stop{};
    }
    skip();
  }

  // Following many cells would cost more than the launch.
  void skip() {
    if (++reports_ > 1024) throw Stop{};
  }

 private:
  template <typename... Values>
  const char* blame(const char* format, Values... values) {
    static thread_local char text[256];
    snprintf(text, sizeof text, format, values...);
    return fault_ = text;
  }

  template <typename Launch>
  const char* launched(const Launch& launch);

  const Array* arrays_;
  int count_;
  int reports_ = 0;
  const char* fault_ = nullptr;
};

template <typename T>
void read(Region& region, const T* base, int64_t index) {
  region.touch(base, index, sizeof(T));
}

template <typename T>
void write(Region& region, const T* base, int64_t index) {
  region.touch(base, index, sizeof(T));
}

template <typename T>
void may_read(Region& region, const T*, int64_t) {
  region.skip();
}

template <typename T>
void may_write(Region& region, const T*, int64_t) {
  region.skip();
}

template <typename T>
T may_peek(Region&, const T*, int64_t) {
  throw Stop{};
}

template <typename T>
T peek(Region& region, const T* base, int64_t index) {
  read(region, base, index);
  throw Stop{};
}

template <typename T>
int64_t least(Region& region, const T* base, int64_t first, int64_t last) {
  if (first <= last) read(region, base, first), read(region, base, last);
  throw Stop{};
}

template <typename T>
int64_t greatest(Region& region, const T* base, int64_t first, int64_t last) {
  return least(region, base, first, last);
}

[[maybe_unused]] inline void give_up(Region&) { throw Stop{}; }
[[maybe_unused]] inline bool first_attempt(Region&) { return true; }
[[maybe_unused]] inline void overwrite(Region&, const void*, int64_t, int64_t) {}
[[maybe_unused]] inline void fields(Region&, const void*) {}
[[maybe_unused]] inline void table(Region&, const void*, int64_t) {}

template <typename... Ts>
bool all_on_device(Region&, const Ts*...) {
  return false;
}

