// Counts calls, launches and copies, and writes them as JSON to the file that HEDDLE_STATS names.
// Regions with one name share one entry, and all units that hold this code share one table.
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>

namespace heddle_counts {

struct FunctionCounts {
  uint64_t calls = 0;
  uint64_t launches = 0;
  uint64_t max_threads = 0;
  uint64_t serial_runs = 0;
  uint64_t bytes_copied = 0;
};

inline std::string chosen_file() {
  const char* file = std::getenv("HEDDLE_STATS");
  return file == nullptr ? "" : file;
}

struct Table {
  std::mutex mutex;
  std::map<std::string, FunctionCounts> functions;
  std::string file = chosen_file();
  pid_t owner = getpid();  // A forked child must not replace its parent's file.
};

// Never destroyed, since the user's static constructors and destructors may call regions.
inline Table& table() {
  static auto* const instance = new Table;
  return *instance;
}

// The function that this thread's launches are charged to, if any.
inline thread_local const char* charged = nullptr;

template <typename Change>
void update(const char* function, const Change& change) {
  Table& all = table();
  if (function == nullptr || all.file.empty()) return;
  const std::lock_guard<std::mutex> lock(all.mutex);
  change(all.functions[function]);
}

inline void register_function(const char* function) {
  update(function, [](FunctionCounts& /*counts*/) {});
}

inline void count_call(const char* function) {
  update(function, [](FunctionCounts& counts) { ++counts.calls; });
}

inline void count_serial_runs(const char* function, uint64_t runs) {
  update(function, [&](FunctionCounts& counts) { counts.serial_runs += runs; });
}

inline void count_launch(uint64_t threads) {
  update(charged, [&](FunctionCounts& counts) {
    ++counts.launches;
    counts.max_threads = std::max(counts.max_threads, threads);
  });
}

inline std::string quoted(const std::string& name) {
  std::string text = "\"";
  for (const char letter : name) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter;
  }
  return text + '"';
}

inline std::string as_json(const std::map<std::string, FunctionCounts>& functions) {
  std::string text;
  for (const auto& [name, counts] : functions) {
    if (!text.empty()) text += ",\n ";
    text += quoted(name) + ": {\"calls\": " + std::to_string(counts.calls) +
            ", \"launches\": " + std::to_string(counts.launches) +
            ", \"max_threads\": " + std::to_string(counts.max_threads) +
            ", \"serial_runs\": " + std::to_string(counts.serial_runs) +
            ", \"bytes_copied\": " + std::to_string(counts.bytes_copied) + "}";
  }
  return "{" + text + "}\n";
}

// Before main, which may change the environment.
__attribute__((constructor)) static void start() { table(); }

// After the user's own exit handlers.
__attribute__((destructor)) static void write_file() {
  Table& all = table();
  if (all.file.empty() || all.owner != getpid()) return;
  const std::lock_guard<std::mutex> lock(all.mutex);
  std::FILE* out = std::fopen(all.file.c_str(), "w");
  if (out == nullptr || std::fputs(as_json(all.functions).c_str(), out) < 0 ||
      std::fclose(out) != 0) {
    std::perror(("heddle: error: cannot write " + all.file).c_str());
    std::fflush(nullptr);
    _exit(EXIT_FAILURE);
  }
}

}  // namespace heddle_counts
