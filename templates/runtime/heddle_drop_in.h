// Runs a region of a host program on the device: copies in what the device lacks, and launches.
//
// A footprint function first reports the cells that the region touches. An array is known by the
// value of its base pointer, and its hull runs from the first byte reported to the last.
// Every generated file includes this one, so it includes next to nothing.
#pragma once

#include <cuda_runtime.h>
#include <stddef.h>
#include <stdint.h>

namespace heddle_runtime {

// A global in the kernels' file. It tells that they are loaded, and gives a function its entry in
// the statistics, even if it is never called.
class Registration {
 public:
  explicit Registration(const char* function);
};

// Has a region's calls timed, and reported when the program ends. `entry` is the function that
// makes its Region. `allocate_once` does what its first launch would otherwise wait for.
class TimedRegion {
 public:
  [[maybe_unused]] TimedRegion(const char* entry, const char* function, const char* place,
                               void (*allocate_once)() = nullptr);
};

// The user's file holds the places, as "blur.c:12". Without that file their array is null.
[[maybe_unused]] inline const char* place_in(const char* const* places, int at) {
  return places != nullptr ? places[at] : "";
}

// A test of a launcher's guard, and what is so if it fails.
struct Guard {
  const char* otherwise;

  [[maybe_unused]] bool operator()(bool holds) const {
    if (!holds) fail();
    return holds;
  }
  [[maybe_unused]] void fail() const;
};

// A loop that a launcher may give to one thread.
struct SlowPath {
  const char* place;
  const char* why;  // Null for the Guard that failed last.

  [[maybe_unused]] void take(int times = 1) const;
  [[maybe_unused]] void refuse() const;  // Ends the program.
  // A cell on the device, to which a kernel adds 1 when it takes the path.
  [[maybe_unused]] int* marks() const;
};

// Whether managed memory can now take the place of the host's heap.
[[maybe_unused]] bool can_manage_heap();

enum class Access : uint8_t { Read, Write, Peek };

struct CellType {
  const void* identity;
  size_t bytes;
};

template <typename T>
CellType cell_type(const T*) {
  static char identity;
  return {&identity, sizeof(T)};
}

struct Extremes {
  int64_t least, greatest;
};

// Ends a footprint early.
struct UnknownHulls {};

// A pointer that a region takes.
struct Argument {
  const char* name;
  const void* pointer;
};

// An estimate, for one call.
struct Work {
  double operations;  // Of the original code.
  double launches;
  double in_order;  // The operations that one thread of the device does one after another.
  bool is_guessed;  // Then data decides the trips of some loop.
};

// What an entry says about its call.
struct Facts {
  const char *function, *place, *entry;
  bool computes_floats = false;    // Then the thread's floating-point mode matters.
  bool requires_parallel = false;  // Then it is an error if the host must do the work.
  bool may_be_undone = false;      // A check may fail after kernels have written.
  bool takes_scratch = false;
  bool has_rows = false;
  bool is_in_loop = false;  // Host code is likely to call it many times.
  bool has_work = false;    // If not, it is worth any price.
  Work work = {};
  const Argument* arrays = nullptr;
  size_t array_count = 0;
  const uint64_t* key = nullptr;  // The arguments that the footprint uses.
  size_t key_words = 0;
};

template <typename T>
uint64_t bits_of(T value) {
  static_assert(sizeof value <= sizeof(uint64_t), "a key holds scalars and pointers");
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return bits;
}

struct Closure {
  cudaError_t (*function)(const void*);
  const void* captures;

  [[maybe_unused]] cudaError_t operator()() const { return function(captures); }
};

class Call;

// One call of a region, on one host thread.
class Region {
 public:
  [[maybe_unused]] explicit Region(const char* function, const char* place = "",
                                   const char* entry = __builtin_FUNCTION())
      : facts{function, place, entry} {}
  Region(const Region&) = delete;
  Region& operator=(const Region&) = delete;

  // These come before run, and their arrays must outlive it.
  template <size_t Count>
  void takes(const Argument (&arrays)[Count]) {
    facts.arrays = arrays;
    facts.array_count = Count;
  }
  template <size_t Count>
  void has_hulls_by(const uint64_t (&key)[Count]) {
    facts.key = key;
    facts.key_words = Count;
  }

  // Returns 1 when the device has the work, and 0 when the caller must do it: since that is
  // cheaper, since a check failed, or as a warning says. `launch` returns a cudaError_t; any other
  // error ends the program.
  template <typename Footprint, typename Launch>
  int run(const Footprint& footprint, const Launch& launch) {
    const auto find = [](const void* it) {
      return (*static_cast<const Footprint*>(it))(), cudaSuccess;
    };
    const auto start = [](const void* it) -> cudaError_t {
      return (*static_cast<const Launch*>(it))();
    };
    return run_closures({find, &footprint}, {start, &launch});
  }

  // For use inside `launch`. Null stays null, and nothing else becomes null.
  template <typename T>
  T* on_device(T* base) {
    return static_cast<T*>(translate(base));
  }

  // The rest serves the functions below.
  [[maybe_unused]] void touch(Access access, bool is_certain, const void* base, int64_t index,
                              CellType type, void* value);
  [[maybe_unused]] void overwrite(const void* base, int64_t first, int64_t last, CellType type);
  [[maybe_unused]] Extremes extremes(const void* base, int64_t first, int64_t last, CellType type,
                                     bool is_signed);
  [[maybe_unused]] int64_t reach_row(const uint64_t* table, int64_t index, int words,
                                     bool is_certain);
  [[maybe_unused]] bool are_on_device(const void* const* pointers, size_t count);
  [[maybe_unused]] void mark_as_field(const void* base, CellType type);
  [[maybe_unused]] void mark_as_table(const void* base, int64_t cells);
  [[maybe_unused]] bool is_first_attempt();
  [[maybe_unused]] static bool find_copy(const void* on_device, uintptr_t* begin, uintptr_t* end);

  Facts facts;

 private:
  [[maybe_unused]] int run_closures(Closure footprint, Closure launch);
  [[maybe_unused]] void* translate(const void* base);

  Call* call_ = nullptr;
};

// For a launcher: the bytes of an array's copy, or `otherwise` if it is used where it lies. The
// pointer to a copy may lie outside its buffer, and so in any allocation.
template <typename Span>
Span copy_of(const void* on_device, Span otherwise) {
  Span copy = {};
  return Region::find_copy(on_device, &copy.begin, &copy.end) ? copy : otherwise;
}

[[maybe_unused]] inline void costs(Region& region, double operations, double launches,
                                   double in_order, bool is_guessed) {
  region.facts.work = {operations, launches, in_order, is_guessed};
  region.facts.has_work = true;
}

// Names all of a region's pointers. If none is to host memory, there is no need for hulls.
template <typename... Ts>
bool all_on_device(Region& region, const Ts*... pointers) {
  const void* const all[] = {pointers..., nullptr};
  return region.are_on_device(all, sizeof...(pointers));
}

// Says that `base` views the fields of one type in an array of structs.
template <typename T>
void fields(Region& region, const T* base) {
  region.mark_as_field(base, cell_type(base));
}

// Says that kernels have these cells already.
[[maybe_unused]] inline void table(Region& region, const void* base, int64_t cells) {
  region.mark_as_table(base, cells);
}

// A footprint that asks this is run again if its peeks fail or its possible cells reach too far.
[[maybe_unused]] inline bool first_attempt(Region& region) { return region.is_first_attempt(); }

[[maybe_unused]] inline void give_up(Region&) { throw UnknownHulls{}; }

template <typename T>
void read(Region& region, const T* base, int64_t index) {
  region.touch(Access::Read, true, base, index, cell_type(base), nullptr);
}

template <typename T>
void write(Region& region, const T* base, int64_t index) {
  region.touch(Access::Write, true, base, index, cell_type(base), nullptr);
}

// Every byte of cells first..last is certainly written before it is read, so none is uploaded.
template <typename T>
void overwrite(Region& region, const T* base, int64_t first, int64_t last) {
  region.overwrite(base, first, last, cell_type(base));
}

// A read whose value steers addresses or control. The value from before the launch is right only
// if the region never writes the cell; if it may, the footprint is abandoned.
template <typename T>
T peek(Region& region, const T* base, int64_t index) {
  T value{};
  region.touch(Access::Peek, true, base, index, cell_type(base), &value);
  return value;
}

// These two peek at the integers first..last, which certainly exist. Where there are none, 0.
template <typename T>
int64_t least(Region& region, const T* table, int64_t first, int64_t last) {
  return region.extremes(table, first, last, cell_type(table), T(-1) < T(1)).least;
}

template <typename T>
int64_t greatest(Region& region, const T* table, int64_t first, int64_t last) {
  return region.extremes(table, first, last, cell_type(table), T(-1) < T(1)).greatest;
}

// Peeks at a pointer, and gives the subscript of a view at which later reports reach its row.
template <typename T>
int64_t peek_row(Region& region, const T* /*view*/, const uint64_t* table, int64_t index, int words,
                 bool is_certain) {
  return region.reach_row(table, index, words, is_certain) / static_cast<int64_t>(sizeof(T));
}

// These three are for a cell that the C may not touch, and that may not exist.
template <typename T>
void may_read(Region& region, const T* base, int64_t index) {
  region.touch(Access::Read, false, base, index, cell_type(base), nullptr);
}

template <typename T>
void may_write(Region& region, const T* base, int64_t index) {
  region.touch(Access::Write, false, base, index, cell_type(base), nullptr);
}

template <typename T>
T may_peek(Region& region, const T* base, int64_t index) {
  T value{};
  region.touch(Access::Peek, false, base, index, cell_type(base), &value);
  return value;
}

// What is not a cell need not hold a valid bool.
[[maybe_unused]] inline bool may_peek(Region& region, const bool* base, int64_t index) {
  unsigned char byte = 0;
  region.touch(Access::Peek, false, base, index, cell_type(base), &byte);
  return byte != 0;
}

}  // namespace heddle_runtime
