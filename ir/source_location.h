#pragma once

#include <memory>
#include <string>

namespace heddle::ir {

struct SourceFile {
  std::string name;
  std::string text;
};

// A place in the user's source. Lines and columns count from 1; generated code has no file.
struct SourceLocation {
  std::shared_ptr<const SourceFile> file;
  int line = 0;
  int column = 0;
};

}  // namespace heddle::ir
