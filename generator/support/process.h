// Starts compilers and the user's program, with no shell.
#pragma once

#include <csignal>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "generator/support/files.h"

namespace heddle {

// While it lives, a signal that would end heddle goes to the tool or program that is running. A
// tool's then ends heddle as this is destroyed, so what was made after it is cleaned up first.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals();

 private:
  std::map<int, struct sigaction> earlier_;
};

// A program and its arguments, or a run of arguments.
using Words = std::vector<std::string>;

Words operator+(Words words, const Words& more);

// The words of an environment variable such as CXX="ccache g++", or else `otherwise`.
Words tool_named_by(const char* variable, const char* otherwise);

std::optional<Path> find_tool(const std::string& name);

// Returns all that the tool printed, by way of a file in `scratch`. If the tool fails, so does
// `purpose`: that and the tool's message are thrown as a HarnessError.
std::string run_tool(const Words& command, const std::string& purpose, const Path& scratch);

// Shares our standard streams and environment, to which `settings` (NAME=value) are added.
// Returns the exit status, or 128 + N after signal N.
int run_in_foreground(const Words& command, const Words& settings);

}  // namespace heddle
