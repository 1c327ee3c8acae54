// Compiles candidates on all cores, and loads them.
#pragma once

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <deque>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "timing.h"

namespace heddle_trial {

struct Built {
  size_t candidate = 0;
  void* launcher = nullptr;
  std::string error;  // If there is no launcher.
};

class Workshop {
 public:
  explicit Workshop(const Subject& subject) : subject_(subject) {
    std::string name = std::filesystem::temp_directory_path() / "heddle-tune-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
    folder_ = name;
  }
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;

  ~Workshop() {
    for (const auto& [process, candidate] : running_) kill(-process, SIGKILL);
    for (const auto& [process, candidate] : running_) waitpid(process, nullptr, 0);
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  void order(size_t candidate) { waiting_.push_back(candidate); }
  bool is_busy() const { return !waiting_.empty() || !running_.empty(); }

  // Waits only briefly, so that the caller can stop.
  std::optional<Built> next() {
    while (!waiting_.empty() &&
           running_.size() < std::max(1U, std::thread::hardware_concurrency())) {
      start(waiting_.front());
      waiting_.pop_front();
    }
    for (const auto [process, candidate] : running_) {
      int status = 0;
      if (waitpid(process, &status, WNOHANG) == 0) continue;
      running_.erase(process);
      return status == 0 ? load(candidate) : Built{candidate, nullptr, first_error(candidate)};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return std::nullopt;
  }

 private:
  std::string file_of(size_t candidate, const char* name) const {
    return folder_ / (std::to_string(candidate) + "_" + name);
  }

  static std::vector<std::string> compilers() {
    const Compiler& compiler = the_trial().compiler;
    const char* chosen = std::getenv(compiler.variable);
    if (chosen != nullptr && *chosen != '\0') return {chosen};
    return {compiler.name, compiler.usual_place};
  }

  // In a group of its own, which a Ctrl-C does not reach and which can be ended whole.
  static pid_t spawn(std::vector<std::string> words, const std::string& log, std::string setting) {
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    std::vector<char*> environment = {setting.data()};
    for (char** entry = environ; *entry != nullptr; ++entry) {
      if (std::strncmp(*entry, setting.c_str(), setting.find('=') + 1) != 0)
        environment.push_back(*entry);
    }
    environment.push_back(nullptr);
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t process = 0;
    const int error = posix_spawnp(&process, arguments[0], &files, &attributes, arguments.data(),
                                   environment.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error == 0 ? process : 0;
  }

  void start(size_t candidate) {
    const Compiler& compiler = the_trial().compiler;
    const std::string source = file_of(candidate, compiler.source_file);
    std::ofstream(source) << subject_.candidates[candidate].source;
    for (const std::string& tool : compilers()) {
      std::vector<std::string> words = {tool, compiler.arch_flag + std::string(clock().arch()),
                                        source, "-o", file_of(candidate, "kernels.so")};
      words.insert(words.end(), compiler.flags.begin(), compiler.flags.end());
      if (const pid_t process =
              spawn(words, file_of(candidate, "log"), "TMPDIR=" + folder_.string())) {
        running_[process] = candidate;
        return;
      }
    }
    throw std::runtime_error(formatted("cannot start '%s'; name the compiler in %s",
                                       compilers().front().c_str(), compiler.variable));
  }

  Built load(size_t candidate) const {
    void* library = dlopen(file_of(candidate, "kernels.so").c_str(), RTLD_NOW | RTLD_LOCAL);
    void* launcher = library != nullptr ? dlsym(library, subject_.launcher) : nullptr;
    return {candidate, launcher, launcher == nullptr ? dlerror() : ""};
  }

  std::string first_error(size_t candidate) const {
    std::ifstream log(file_of(candidate, "log"));
    for (std::string line; std::getline(log, line);) {
      if (line.find("error") != std::string::npos || line.find("fatal") != std::string::npos)
        return line;
    }
    return "the compiler failed";
  }

  const Subject& subject_;
  std::filesystem::path folder_;
  std::deque<size_t> waiting_;
  std::map<pid_t, size_t> running_;
};

}  // namespace heddle_trial
