// Reads the flags of each input from a build's compile_commands.json.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace heddle {

// The file that `-p place` stands for.
std::string database_in(const std::string& place);

// `place` is the database or its folder. Only the flags that bear on what the source means are
// kept, each as one word, with absolute paths. Throws UsageError.
std::map<std::string, std::vector<std::string>> flags_from_build(
    const std::string& place, const std::vector<std::string>& files);

}  // namespace heddle
