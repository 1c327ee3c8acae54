#pragma once

#include <string>

#include "ir/source_location.h"

namespace heddle {

// A loop statement of the user's, whether or not anything translates it.
struct WrittenLoop {
  ir::SourceLocation begin, end;  // Of its first and last tokens.
  std::string function;           // As --function names it.
  ir::SourceLocation function_location;
};

}  // namespace heddle
