#pragma once

#include <stdexcept>

namespace heddle {

// A mistake in the command line, or in a file that stands for a part of it.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace heddle
