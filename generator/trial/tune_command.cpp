#include "generator/driver/options.h"

namespace heddle {

const Command tune_command = {
    "tune", "", "", {}, [](Options&) { throw UsageError("not built yet"); }, nullptr};

}  // namespace heddle
