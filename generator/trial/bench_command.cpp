#include "generator/driver/options.h"

namespace heddle {

const Command bench_command = {
    "bench", "", "", {}, [](Options&) { throw UsageError("not built yet"); }, nullptr};

}  // namespace heddle
