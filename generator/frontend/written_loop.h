#pragma once

#include <string>

#include "ir/source_location.h"

namespace heddle {

// A loop statement of the user's, whether or not anything translates it.
struct WrittenLoop {
  ir::SourceLocation begin, end;  // Of its first and last tokens.
  std::string function;
  ir::SourceLocation function_location;
  bool is_selectable = true;  // By --function, which takes no lambda and no local class's member.
};

}  // namespace heddle
