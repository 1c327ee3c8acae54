#pragma once

#include <stdexcept>

namespace heddle::ir {

// A bug in heddle. Faults in the user's input are diagnostics and never throw this.
class InternalError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

}  // namespace heddle::ir
