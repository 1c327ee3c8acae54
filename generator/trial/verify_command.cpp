#include "generator/driver/options.h"

namespace heddle {

const Command verify_command = {
    "verify", "", "", {}, [](Options&) { throw UsageError("not built yet"); }, nullptr};

}  // namespace heddle
