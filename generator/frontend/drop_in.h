// Rewrites the text of a user's file, so that it tries the device before its own code.
//
//   void scale(int n, float* a) {    =>    void scale(int n, float* a) { if (ENTRY(n, a)) return;
//   for (..) a[i] *= 2;              =>    if (!ENTRY(n, a)) { for (..) a[i] *= 2; }
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/source_location.h"
#include "ir/type.h"

namespace heddle {

enum class Language : uint8_t { C, Cxx };

struct CallArgument {
  std::string text;  // An expression that is valid at the call.
  ir::Type type;
  std::string source_address;  // Of a value that the call must not change through a pointer.
};

// A source file that the input includes, as a test driver does. Its text takes the directive's
// place.
struct Inclusion {
  std::shared_ptr<const ir::SourceFile> file;
  size_t begin = 0, end = 0;  // Of the directive, in the input.
  unsigned line = 0;
};

struct CallSite {
  std::optional<Inclusion> inclusion;  // If the offsets are in another file than the input.
  size_t begin = 0;                    // Just past a function's opening brace, or before a region.
  std::optional<size_t> end;           // Just past a region.
  bool needs_braces = false;           // The region is the whole body of a loop or a branch.
  std::string remainder;  // What the host still does of a region that the device has run.
  std::vector<CallArgument> arguments;
  ir::Type returned;
  std::string returned_as;      // The C++ type to convert that to.
  std::string instantiation;    // In a template, the constant that holds where this call is right.
  bool may_be_in_team = false;  // OpenMP's threads share out the work, so none may do all of it.
  std::vector<std::string>
      waits;  // The directives that end the deferred work that it may wait for.
  // Pointers to what the arguments read, and the program may not. Each may rely on those before.
  std::vector<std::string> doubtful_reads;
  std::string misread_if;  // The `#if` condition, if any, under which the source means otherwise.
  std::vector<size_t> register_keywords;  // To erase, so that the call can take an address.
  bool is_announced = false;  // The code around it announces its accesses, so arrays may stay.
};

// Text by which host code announces its accesses.
struct HostEdit {
  // The order of those that meet.
  enum class Kind : uint8_t { AfterStatement, Frame, Brace, BeforeStatement };

  Kind kind{};
  size_t offset = 0;
  std::string text;
  // Where its statement and its function's body start. A region's own code announces nothing.
  size_t statement = 0, function = 0;
  std::optional<Inclusion> inclusion;
};

struct HostEdits {
  std::vector<HostEdit> edits;
  std::string prologue, epilogue;
};

struct DropInCall {
  std::string entry;
  CallSite site;
  bool computes_floats = false;
  std::vector<std::string> places;  // For its messages, as the array ENTRY_places.
};

// CRLF if the first line ends so, and else LF. Lines that are added to the file end the same way.
std::string_view line_end_of(const ir::SourceFile& source);

// Every line of `source` keeps its number and its file name.
std::string insert_calls(const ir::SourceFile& source, Language language,
                         const std::vector<DropInCall>& calls, const HostEdits& host = {});

}  // namespace heddle
