#pragma once

namespace heddle {

struct TrialOptions {};

}  // namespace heddle
