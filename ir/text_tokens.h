// Splits the text form into tokens.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/source_location.h"

namespace heddle::ir {

enum class TokenKind : uint8_t { Word, QuotedName, Number, String, Symbol, End };

struct Token {
  TokenKind kind{};
  std::string text;
  SourceLocation location;
};

// Whether `name` is one Word, so that it needs no backticks.
bool is_word(std::string_view name);

class Tokens {
 public:
  explicit Tokens(std::string_view text);

  const Token& peek(size_t ahead = 0) const;
  const Token& take(TokenKind kind, std::string_view what);
  std::string take_name();

  // These match a Word or a Symbol.
  bool at(std::string_view text, size_t ahead = 0) const;
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::optional<size_t> find(std::span<const std::string_view> table) const;

  template <typename Enum>
  std::optional<Enum> accept_one(std::span<const std::string_view> table) {
    const std::optional<size_t> index = find(table);
    if (!index) return std::nullopt;
    ++next_;
    return static_cast<Enum>(*index);
  }

  template <typename Enum>
  Enum expect_one(std::span<const std::string_view> table, std::string_view what) {
    if (const auto found = accept_one<Enum>(table)) return *found;
    fail_expecting(what);
  }

  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

[[noreturn]] void fail_at(const SourceLocation& location, std::string_view message);

}  // namespace heddle::ir
