// What heddle tells the program that verifies, times or tunes. That program has three parts: the
// user's C, the generated code with these tables, and the harness, which is always the same.
// The generated code includes this file, so it includes next to nothing.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace heddle_trial {

template <typename T>
struct List {
  const T* items = nullptr;
  size_t count = 0;

  const T* begin() const { return items; }
  const T* end() const { return items + count; }
  const T& operator[](size_t at) const { return items[at]; }
};

enum class Scalar : uint8_t { Bool, I8, U8, I16, U16, I32, U32, I64, U64, F32, F64, F16, BF16 };

// A run of scalars in one element of an array. A scalar parameter has one too.
struct Field {
  const char* name;
  int64_t offset;
  int64_t count;
  Scalar scalar;
  bool steers;  // Its values become subscripts or loop bounds.
};

enum class Role : uint8_t {
  Size,      // Bounds a loop.
  Stride,    // Reaches subscripts only.
  Value,     // Any other scalar.
  Presence,  // Says that a pointer to a struct is not null.
  Array,
};

struct Parameter {
  const char* name;
  Role role;
  int64_t element_bytes;
  int64_t alignment;
  List<Field> fields;
  bool is_input;  // Its first values are read.
  bool is_written;
  bool may_overlap;
  bool may_be_null;
};

// Each item points at one argument's value.
using Arguments = void* const*;

struct Candidate {
  const char* settings;
  int parent;  // The candidate that this one varies, or -1.
  const char* source;
};

// A kernel in which one thread runs a nest, since a proof or a guard failed.
struct Fallback {
  const char* kernel;
  const char* place;
  List<const char*> rivals;  // They run in its place where a guard holds.
};

// What the function does that bears on its inputs, and on how far its floats may differ.
struct Traits {
  bool calls_libm;     // For a result that is not correctly rounded.
  bool picks_zeros;    // With fmin or fmax, which may return either of two zeros.
  bool multiplies_up;  // It has a running product.
  bool has_promise;    // That some iterations share no cell.
};

// One of the user's functions.
struct Subject {
  const char* name;
  const char* place;  // "blur.c:3:6"
  const char* launcher;
  List<Parameter> parameters;
  List<const char*> kernels;
  List<Fallback> fallbacks;
  List<int64_t> thresholds;  // What the launcher compares sizes with.
  List<Candidate> candidates;
  Traits traits;
  void (*original)();
  // Calls the launcher at `other`, or the program's own for null. A null stream ends `arguments`.
  int (*launch)(void* other, Arguments arguments);
  // These take a Probe before the launcher's arguments, and touch no memory.
  void (*footprint)(Arguments);  // Null where the cells cannot be foreseen.
  void (*estimate)(Arguments);   // Counts roughly, in a few steps.
  void (*count)(Arguments);
  void (*survey)(Arguments);  // Names the kernels that the launcher would start.
  // Does the work on host arrays, in the probe's way. Null if no way would make a difference.
  void (*replay)(Arguments);
};

enum class Machine : uint8_t { Gpu, Emulator, Cpu };

struct Device {
  Machine machine;
  void* (*allocate)(size_t bytes);  // Aligned to 256 bytes. Null on failure.
  void (*release)(void* cells);
  void (*copy)(void* to, const void* from, size_t bytes);
  const char* (*finish)(int status);  // Waits, and returns an error's text or null.
  // Makes any access to the rest of the allocation a fault. Null where that cannot be done.
  void (*confine)(void* begin, size_t bytes);
  int refusal;  // A launcher's status where a guard fails under --require-parallel.
};

struct Work {
  void (*enqueue)(const void* closure);
  const void* closure;
};

struct Clock {
  const char* (*name)();  // Of the card.
  const char* (*arch)();
  // Runs the work once to warm up, and then once for each time.
  void (*time)(Work work, double* milliseconds, int count);
  // These two enqueue the simplest kernels that run at the machine's limits.
  void (*copy)(void* to, const void* from, size_t bytes);
  double (*multiply_add)(bool in_double, void* sink);  // Returns its number of operations.
};

// How `tune` builds a candidate.
struct Compiler {
  const char* variable;
  const char* name;
  const char* usual_place;
  const char* source_file;
  const char* arch_flag;
  List<const char*> flags;
};

enum class Task : uint8_t { Verify, Bench, Tune };

struct Trial {
  Task task;
  const char* arch;
  bool strict_fp;
  List<const char*> options;  // The program's own arguments follow them.
  List<Subject> subjects;
  const Device* device;
  const Clock* clock;  // Null under verify.
  Compiler compiler;
};

const Trial& the_trial();

// What a count adds to. The loads and stores of argument k follow, at `Accesses` + 2k and 2k + 1.
enum Tally : uint8_t {
  Steps,
  FloatOperations,
  DoubleOperations,
  IntegerOperations,
  Guesses,       // Work under a condition that depends on data is counted as if it were done.
  UnknownTrips,  // A loop whose length depends on data is counted as one trip.
  Accesses,
};

}  // namespace heddle_trial
