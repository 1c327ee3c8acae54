// Reads the flags of each input from a build's compile_commands.json, and from response files.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "generator/frontend/frontend.h"

namespace heddle {

// `words`, with each `@file` replaced by that file's words. The files' paths are added to
// `read_files`. Throws UsageError.
std::vector<std::string> with_response_files(const std::vector<std::string>& words,
                                             const std::string& folder,
                                             std::vector<std::string>& read_files);

// `place` is the database or its folder. It is added to `read_files`, with the response files of
// these inputs. Throws UsageError.
std::map<std::string, BuildCommand> commands_from_build(const std::string& place,
                                                        const std::vector<std::string>& files,
                                                        std::vector<std::string>& read_files);

}  // namespace heddle
