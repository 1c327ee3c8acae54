#include "generator/tools/driver/tuning_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "generator/tools/driver/options.h"

namespace heddle {
namespace {

using Value = const std::string&;

void set(std::string name, Options& options, Value value) {
  const std::string need = read_setting(*find_setting(name), value, options.tuning.by_hand);
  std::ranges::replace(name, '_', '-');
  if (!need.empty()) throw UsageError(fmt::format("'--{}' needs {}, not '{}'", name, need, value));
}

void set_file(Options& options, Value path) {
  if (!options.tuning.path.empty()) throw UsageError("'--tuning' is given twice");
  options.tuning.path = path;
  options.tuning.file = read_tuning_file(path);
}

constexpr auto own_options = std::to_array<Option>({
    {"--tuning", "FILE", "take settings from a file that 'heddle tune' wrote", set_file},
    {"--threads", "N", "threads in a block of elements, a stencil or a transpose",
     [](Options& o, Value value) { set("threads", o, value); }},
    {"--vector-bytes", "N", "bytes that a thread loads at once",
     [](Options& o, Value value) { set("vector_bytes", o, value); }},
    {"--tile", "RxC", "rows and columns of a block's results, in a product or a transpose",
     [](Options& o, Value value) { set("tile", o, value); }},
    {"--thread-tile", "RxC", "one thread's share of a product's tile",
     [](Options& o, Value value) { set("thread_tile", o, value); }},
    {"--tile-depth", "N", "steps of a product's sum in one shared tile",
     [](Options& o, Value value) { set("tile_depth", o, value); }},
    {"--stages", "N", "shared tiles of a product that are in flight",
     [](Options& o, Value value) { set("stages", o, value); }},
});

}  // namespace

std::span<const Option> tuning_options() { return own_options; }

}  // namespace heddle
