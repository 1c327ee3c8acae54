#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/passes/emulated_run.h"
#include "tests/support/run_pass.h"

namespace heddle {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// `body` in a function with a few sizes and arrays.
inline std::string in_function(const std::string& body) {
  return "func f(m: i64, n: i64, k: i64, s: i64, t: i64, a: *const f32, b: *const f32, c: *f32,"
         " d: *f32, ids: *const i64, bytes: *const u8) {" +
         body + "}";
}

inline std::string in_kernel(const std::string& body) {
  return in_function("kernel \"kernel\" {" + body + "}");
}

// Every message with its notes, as the user would read them.
inline std::string messages_of(const PassResult& result) {
  std::string text;
  for (const Diagnostic& diagnostic : result.diagnostics.all()) text += render(diagnostic);
  return text;
}

// The first kernel with this label.
inline std::string kernel_in(const std::string& text, const std::string& label) {
  const size_t begin = text.find("kernel \"" + label + "\"");
  EXPECT_NE(begin, std::string::npos) << "no kernel " << label << " in\n" << text;
  if (begin == std::string::npos) return {};
  return text.substr(begin, text.find("kernel \"", begin + label.size() + 9) - begin);
}

inline int count_of(const std::string& text, const std::string& part) {
  int count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace heddle
