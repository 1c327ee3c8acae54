#pragma once

namespace heddle {

struct ExplainOptions {};

}  // namespace heddle
