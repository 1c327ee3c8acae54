#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tests/frontend/scratch_folder.h"

namespace heddle {

struct Finished {
  int status = 0;
  std::string out, err;
};

Finished execute(const std::string& program, const std::vector<std::string>& arguments);
Finished heddle(const std::vector<std::string>& arguments);

// Runs in a new folder that holds scale.c, which heddle accepts, and bad.c, which it refuses.
class CommandLine : public testing::Test {
 protected:
  CommandLine();

 private:
  ScratchFolder folder_;
};

}  // namespace heddle
