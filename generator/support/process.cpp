#include "generator/support/process.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/Program.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <sstream>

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

std::atomic<pid_t> running_child = 0;
std::atomic<int> deferred_signal = 0;

// The terminal sends its signals to the child as well, but `kill` names only us.
void defer(int signal, siginfo_t* origin, void* /*context*/) {
  deferred_signal = signal;
  if (const pid_t child = running_child; child != 0 && origin->si_code == SI_USER)
    kill(child, signal);
}

// Returns the exit status, or 128 + N after signal N. ExecuteAndWait would not say which.
int execute(const Words& command, const Words& settings,
            llvm::ArrayRef<std::optional<llvm::StringRef>> streams, const std::string& purpose) {
  const Words environment = environment_with(settings);
  std::string problem;
  bool failed = false;
  const pid_t child =
      llvm::sys::ExecuteNoWait(command.front(), as_references(command), as_references(environment),
                               streams, /*MemoryLimit=*/0, &problem, &failed)
          .Pid;
  if (failed) throw HarnessError("cannot " + purpose + ": " + problem);
  running_child = child;
  if (deferred_signal != 0) kill(child, deferred_signal);
  int status = 0;
  const pid_t ended = llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0);
  running_child = 0;
  if (ended < 0) throw HarnessError("cannot learn how '" + command.front() + "' ended");
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

DeferredSignals::DeferredSignals() {
  struct sigaction deferring = {};
  deferring.sa_sigaction = defer;
  deferring.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE}) {
    sigaction(signal, nullptr, &earlier_[signal]);
    if (earlier_[signal].sa_handler != SIG_IGN) sigaction(signal, &deferring, nullptr);
  }
}

DeferredSignals::~DeferredSignals() {
  for (const auto& [signal, action] : earlier_) sigaction(signal, &action, nullptr);
  if (const int signal = deferred_signal.exchange(0)) std::raise(signal);
}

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
  Words words = command;
  words.front() = *tool;
  // What an interrupted tool leaves behind then goes with the folder.
  const int status =
      execute(words, {"TMPDIR=" + scratch.string()},
              {llvm::StringRef(""), llvm::StringRef(log), llvm::StringRef(log)}, purpose);
  std::string output = read_file(log);
  if (status > 128) output += std::string("the tool was ended: ") + strsignal(status - 128);
  if (status != 0 || deferred_signal != 0) throw HarnessError("cannot " + purpose + ":\n" + output);
  return output;
}

int run_in_foreground(const Words& command, const Words& settings) {
  const int status = execute(command, settings, {}, "start the program");
  deferred_signal = 0;  // It was for the program.
  return status;
}

}  // namespace heddle
