// Rewrites the text of a user's file, so that its functions try the device before their own code.
//
//   void scale(int n, float* a) {    =>    void scale(int n, float* a) { if (ENTRY(n, a)) return;
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "generator/driver/diagnostics.h"
#include "ir/source_location.h"
#include "ir/type.h"

namespace heddle {

enum class Language : uint8_t { C, Cxx };

struct CallArgument {
  std::string text;  // Names the parameter or global, just inside the function's opening brace.
  ir::Type type;
  bool is_global_array = false;
  bool is_mutable_global = false;  // A scalar or pointer, which is passed by value.
};

struct CallSite {
  size_t offset = 0;  // Just past the opening brace.
  std::vector<CallArgument> arguments;
  ir::Type returned;
  std::optional<Diagnostic> obstacle;  // Why no call can be put there.
};

struct DropInCall {
  std::string entry;
  CallSite site;
};

// Every line of `source` keeps its number and its file name.
std::string insert_calls(const ir::SourceFile& source, Language language,
                         std::vector<DropInCall> calls);

}  // namespace heddle
