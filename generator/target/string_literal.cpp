#include "generator/target/string_literal.h"

#include <fmt/core.h>
#include <llvm/Support/ConvertUTF.h>

namespace heddle {
namespace {

bool is_utf8(std::string_view text) {
  const auto* begin = reinterpret_cast<const llvm::UTF8*>(text.data());
  return llvm::isLegalUTF8String(&begin, begin + text.size()) != 0;
}

}  // namespace

// A question mark is escaped where it might start a trigraph.
std::string string_literal(std::string_view text) {
  const bool keeps_high_bytes = is_utf8(text);
  std::string literal = "\"";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < ' ' || byte == 0x7f || (byte > 0x7f && !keeps_high_bytes)) {
      literal += fmt::format("\\{:03o}", byte);
      continue;
    }
    if (letter == '"' || letter == '\\' || (letter == '?' && literal.back() == '?'))
      literal += '\\';
    literal += letter;
  }
  return literal + '"';
}

}  // namespace heddle
