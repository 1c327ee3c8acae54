#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "generator/tools/cli/command.h"

namespace heddle {

// Applies each of `known` that `words` hold, and takes words with no dash for inputs. Any other
// option is an error, which `why_unknown` words. Throws UsageError.
void read_options(std::span<const std::string> words, std::span<const Option> known,
                  Options& options,
                  const std::function<std::string(std::string_view)>& why_unknown);

}  // namespace heddle
