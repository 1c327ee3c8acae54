#include "statistics.h"

#include <cuda_runtime.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>

namespace heddle_runtime {
namespace {

struct FunctionCounts {
  uint64_t calls = 0;
  uint64_t launches = 0;
  uint64_t max_threads = 0;
};

struct Statistics {
  std::mutex mutex;
  std::map<std::string, FunctionCounts> functions;
  std::string file;
  pid_t owner = getpid();  // A forked child must not replace its parent's file.
};

// Never destroyed, since the user's static constructors and destructors may call regions.
Statistics& statistics() {
  static auto* const instance = new Statistics;
  return *instance;
}

thread_local const char* charged = nullptr;

void count_launch(dim3 grid, dim3 block) {
  if (charged == nullptr) return;
  const uint64_t threads = uint64_t{grid.x} * grid.y * grid.z * block.x * block.y * block.z;
  const std::lock_guard<std::mutex> lock(statistics().mutex);
  FunctionCounts& counts = statistics().functions[charged];
  ++counts.launches;
  counts.max_threads = std::max(counts.max_threads, threads);
}

std::string quoted(const std::string& name) {
  std::string text = "\"";
  for (const char letter : name) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter;
  }
  return text + '"';
}

std::string as_json(const std::map<std::string, FunctionCounts>& functions) {
  std::string text;
  for (const auto& [name, counts] : functions) {
    if (!text.empty()) text += ",\n ";
    text += quoted(name) + ": {\"calls\": " + std::to_string(counts.calls) +
            ", \"launches\": " + std::to_string(counts.launches) +
            ", \"max_threads\": " + std::to_string(counts.max_threads) + "}";
  }
  return "{" + text + "}\n";
}

// Before main, which may change the environment.
__attribute__((constructor)) void choose_file() {
  if (const char* file = std::getenv("HEDDLE_STATS")) statistics().file = file;
}

// After the user's own exit handlers.
__attribute__((destructor)) void write_file() {
  Statistics& all = statistics();
  if (all.file.empty() || all.owner != getpid()) return;
  const std::lock_guard<std::mutex> lock(all.mutex);
  std::FILE* out = std::fopen(all.file.c_str(), "w");
  if (out == nullptr || std::fputs(as_json(all.functions).c_str(), out) < 0 ||
      std::fclose(out) != 0) {
    std::perror(("heddle: error: cannot write " + all.file).c_str());
  }
}

}  // namespace

void register_function(const char* function) {
  const std::lock_guard<std::mutex> lock(statistics().mutex);
  statistics().functions.try_emplace(function);
}

void count_call(const char* function) {
  const std::lock_guard<std::mutex> lock(statistics().mutex);
  ++statistics().functions[function].calls;
}

void charge_launches_to(const char* function) { charged = function; }

}  // namespace heddle_runtime

// Every <<<grid, block>>> begins with a call of __cudaPushCallConfiguration, under nvcc and on the
// emulator. The linker's --wrap sends it here, so launches are counted with no change to the text.
extern "C" unsigned __real___cudaPushCallConfiguration(dim3, dim3, size_t, cudaStream_t);

extern "C" unsigned __wrap___cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                                       cudaStream_t stream) {
  heddle_runtime::count_launch(grid, block);
  return __real___cudaPushCallConfiguration(grid, block, shared_bytes, stream);
}
