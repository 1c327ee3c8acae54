// The list of what a run has read, as a rule that Make and Ninja both understand.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace heddle {

// Each of `headers` also gets an empty rule, so that Make goes on after one is removed.
std::string depfile_text(const std::string& target, const std::vector<std::string>& sources,
                         const std::vector<std::string>& headers);

// Whether `text` is laid out as depfile_text does it. The format has no comments to mark it with.
bool is_own_depfile(std::string_view text);

}  // namespace heddle
