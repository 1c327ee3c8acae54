#include "generator/driver/options.h"

namespace heddle {

const Command explain_command = {
    "explain", "", "", {}, [](Options&) { throw UsageError("not built yet"); }, nullptr};

}  // namespace heddle
