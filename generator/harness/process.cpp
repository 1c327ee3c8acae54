#include "generator/harness/process.h"

#include <llvm/Support/Program.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <iterator>
#include <map>
#include <sstream>

#include "generator/harness/run_program.h"

namespace heddle {
namespace {

std::vector<llvm::StringRef> as_references(const Words& words) {
  return {words.begin(), words.end()};
}

Words environment_with(const Words& settings) {
  Words all = settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string_view name = text.substr(0, text.find('=') + 1);
    if (std::ranges::none_of(settings, [&](const auto& own) { return own.starts_with(name); })) {
      all.emplace_back(text);
    }
  }
  return all;
}

pid_t foreground_child = 0;

// The terminal sends its signals to the program as well, but `kill` names only us.
void pass_on(int signal, siginfo_t* origin, void* /*context*/) {
  if (origin->si_code == SI_USER) kill(foreground_child, signal);
}

// We outlive a signal, to clean up.
int wait_through_interrupts(pid_t child) {
  foreground_child = child;
  struct sigaction passing = {};
  passing.sa_sigaction = pass_on;
  passing.sa_flags = SA_SIGINFO;
  std::map<int, struct sigaction> earlier = {{SIGINT, {}}, {SIGQUIT, {}}, {SIGTERM, {}}};
  for (auto& [signal, action] : earlier) sigaction(signal, &passing, &action);
  int status = 0;
  pid_t ended = 0;
  do {
    ended = waitpid(child, &status, 0);
  } while (ended < 0 && errno == EINTR);
  for (const auto& [signal, action] : earlier) sigaction(signal, &action, nullptr);
  if (ended < 0) throw HarnessError("cannot learn how the program ended");
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

Words tool_named_by(const char* variable, const char* otherwise) {
  const char* value = std::getenv(variable);
  std::istringstream text(value != nullptr ? value : "");
  const Words words(std::istream_iterator<std::string>(text), {});
  return words.empty() ? Words{otherwise} : words;
}

std::optional<Path> find_tool(const std::string& name) {
  const auto found = llvm::sys::findProgramByName(name);
  if (!found || access(found->c_str(), X_OK) != 0) return std::nullopt;
  return *found;
}

std::string run_tool(const Words& command, const std::string& purpose, const Path& scratch) {
  const std::optional<Path> tool = find_tool(command.front());
  if (!tool) throw HarnessError("cannot " + purpose + ": '" + command.front() + "' was not found");
  const std::string log = scratch / "tool.log";
  write_file(log, "");
  std::string problem;
  const int status =
      llvm::sys::ExecuteAndWait(tool->string(), as_references(command), std::nullopt,
                                {llvm::StringRef(""), llvm::StringRef(log), llvm::StringRef(log)},
                                /*SecondsToWait=*/0, /*MemoryLimit=*/0, &problem);
  std::string output = read_file(log);
  if (status != 0) throw HarnessError("cannot " + purpose + ":\n" + output + problem);
  return output;
}

// ExecuteAndWait would not say which signal ended the program.
int run_in_foreground(const Words& command, const Words& settings) {
  const Words environment = environment_with(settings);
  std::string problem;
  bool failed = false;
  const llvm::sys::ProcessInfo child =
      llvm::sys::ExecuteNoWait(command.front(), as_references(command), as_references(environment),
                               {}, /*MemoryLimit=*/0, &problem, &failed);
  if (failed) throw HarnessError("cannot start the program: " + problem);
  return wait_through_interrupts(child.Pid);
}

}  // namespace heddle
