// Runs something that starts programs, and keeps what they print.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>

namespace heddle {

struct CapturedRun {
  int status = 0;
  std::string out;
  std::string err;
};

inline CapturedRun capture(const std::function<int()>& run) {
  CapturedRun result;
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  try {
    result.status = run();
  } catch (...) {
    testing::internal::GetCapturedStdout();
    testing::internal::GetCapturedStderr();
    throw;
  }
  result.out = testing::internal::GetCapturedStdout();
  result.err = testing::internal::GetCapturedStderr();
  return result;
}

}  // namespace heddle
