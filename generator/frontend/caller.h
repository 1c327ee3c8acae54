// How to call the user's function with a launcher's arguments, which verify and bench do.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ir/type.h"

namespace heddle {

// A run of scalars in one element of an array.
struct CallerField {
  std::string name;  // ".speed", or empty where the element is the scalar.
  int64_t offset = 0;
  int64_t count = 1;
  ir::Scalar scalar{};
};

// One of the launcher's arguments. The views of an array of structs are one.
struct CallerArgument {
  int64_t element_bytes = 0;
  int64_t alignment = 0;
  std::vector<CallerField> fields;
  bool is_presence = false;   // Says that a pointer to a struct is not null.
  bool is_length = false;     // Of a container.
  bool has_own_home = false;  // A global, a field or the result, which no other array can overlap.
};

struct Caller {
  std::string obstacle;  // Why there can be no call. The rest is then unset.
  std::vector<CallerArgument> arguments;
  // It calls std::copy, which is undefined on some arrays that overlap, and nothing traps that.
  bool needs_arrays_apart = false;
  // The symbols of other files that a failed check would call, and whether the library has each.
  std::map<std::string, bool> last_calls;
  // Both go after the text of the user's file, and rely on templates/trial/caller_support.h.
  std::string declarations;
  std::string body;  // Of a function with no parameters.
};

}  // namespace heddle
