// Whether the program has threads beside the calling one. A library's own do not count.
#pragma once

#include <dirent.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <vector>

namespace heddle_common {

// The name of the threads that help with large copies. One may linger after it is joined.
constexpr const char* copier_name = "heddle-copier";

struct LibraryThreads {
  std::mutex mutex;
  std::vector<long> ids;
};

// Never destroyed, since the user's static destructors may call regions.
inline LibraryThreads& library_threads() {
  static auto* const instance = new LibraryThreads;
  return *instance;
}

// Empty if the thread has gone.
inline std::string name_of_thread(long id) {
  char name[32] = "";
  std::FILE* file = std::fopen(("/proc/self/task/" + std::to_string(id) + "/comm").c_str(), "re");
  if (file == nullptr) return errno == ENOENT || errno == ESRCH ? "" : "?";
  const bool is_read = std::fgets(name, sizeof name, file) != nullptr;
  std::fclose(file);
  return is_read ? name : "?";
}

// Those that are not known to be a library's. Where the system does not tell, one with the id 0.
inline std::vector<long> other_threads() {
  DIR* folder = opendir("/proc/self/task");
  if (folder == nullptr) return {0};
  const long self = syscall(SYS_gettid);
  LibraryThreads& known = library_threads();
  const std::lock_guard<std::mutex> lock(known.mutex);
  std::vector<long> others;
  std::vector<long> still_known;
  while (const dirent* entry = readdir(folder)) {
    const long id = std::strtol(entry->d_name, nullptr, 10);
    const bool is_known = std::count(known.ids.begin(), known.ids.end(), id) > 0;
    if (is_known) still_known.push_back(id);
    if (id != 0 && id != self && !is_known) others.push_back(id);
  }
  closedir(folder);
  known.ids = std::move(still_known);
  return others;
}

inline void count_as_library_threads(const std::vector<long>& ids) {
  LibraryThreads& known = library_threads();
  const std::lock_guard<std::mutex> lock(known.mutex);
  known.ids.insert(known.ids.end(), ids.begin(), ids.end());
}

// NVIDIA's driver names its threads, whoever started it. The program's own inherit its name.
inline bool has_other_threads() {
  for (const long id : other_threads()) {
    if (id == 0) return true;
    const std::string name = name_of_thread(id);
    const auto starts_with = [&](const char* word) { return name.rfind(word, 0) == 0; };
    if (name.empty() || starts_with(copier_name)) continue;
    if (!(starts_with("cuda-Evt") || starts_with("cuda0")) || name == name_of_thread(getpid()))
      return true;
    count_as_library_threads({id});
  }
  return false;
}

}  // namespace heddle_common
