#include "ir/text_tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "ir/internal_error.h"

namespace heddle::ir {
namespace {

char char_at(std::string_view text, size_t index) {
  return index < text.size() ? text[index] : '\0';
}
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

// A word may hold "::" before a letter, and "." before a digit.
size_t word_length(std::string_view text) {
  if (!is_letter(char_at(text, 0))) return 0;
  for (size_t length = 1;;) {
    const char c = char_at(text, length);
    if (is_letter(c) || is_digit(c) || (c == '.' && is_digit(char_at(text, length + 1)))) {
      ++length;
    } else if (text.substr(length).starts_with("::") && is_letter(char_at(text, length + 2))) {
      length += 2;
    } else {
      return length;
    }
  }
}

size_t number_length(std::string_view text) {
  for (size_t length = 1;; ++length) {
    const char c = char_at(text, length);
    const bool is_point = c == '.' && char_at(text, length + 1) != '.';
    const bool is_exponent_sign = (c == '+' || c == '-') && text[length - 1] == 'e';
    if (!is_letter(c) && !is_digit(c) && !is_point && !is_exponent_sign) return length;
  }
}

size_t symbol_length(std::string_view text) {
  constexpr std::array<std::string_view, 11> pairs = {
      "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "..", "->", "::"};
  return std::ranges::find(pairs, text.substr(0, 2)) == pairs.end() ? 1 : 2;
}

size_t read_quoted(std::string_view text, Token& token) {
  for (size_t index = 1; index < text.size() && text[index] != '\n'; ++index) {
    if (text[index] == text[0]) return index + 1;
    const bool is_escape = text[index] == '\\';
    const char c = char_at(text, is_escape ? ++index : index);
    token.text += is_escape && c == 'n' ? '\n' : c;
  }
  fail_at(token.location, "the quote is not closed");
}

// Fills in the token at the start of `text`, and returns its length there.
size_t read_token(std::string_view text, Token& token) {
  if (text[0] == '"' || text[0] == '`') {
    token.kind = text[0] == '"' ? TokenKind::String : TokenKind::QuotedName;
    return read_quoted(text, token);
  }
  size_t length = word_length(text);
  token.kind = TokenKind::Word;
  if (length == 0) {
    token.kind = is_digit(text[0]) ? TokenKind::Number : TokenKind::Symbol;
    length = is_digit(text[0]) ? number_length(text) : symbol_length(text);
  }
  token.text = text.substr(0, length);
  return length;
}

}  // namespace

bool is_word(std::string_view name) { return !name.empty() && word_length(name) == name.size(); }

void fail_at(const SourceLocation& location, std::string_view message) {
  throw InternalError(fmt::format("{}:{}: {}", location.line, location.column, message));
}

Tokens::Tokens(std::string_view text) {
  SourceLocation here{std::make_shared<const SourceFile>(SourceFile{"ir", std::string(text)}), 1,
                      1};
  while (!text.empty()) {
    size_t length = 1;
    if (text[0] == '\n') {
      ++here.line;
      here.column = 0;
    } else if (text[0] == '#') {
      length = std::min(text.find('\n'), text.size());
    } else if (text[0] != ' ' && text[0] != '\t') {
      length = read_token(text, tokens_.emplace_back(Token{.location = here}));
    }
    here.column += static_cast<int>(length);
    text.remove_prefix(length);
  }
  tokens_.push_back({TokenKind::End, "end of text", here});
}

const Token& Tokens::peek(size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& Tokens::take(TokenKind kind, std::string_view what) {
  const Token& token = peek();
  if (token.kind != kind) fail_expecting(what);
  ++next_;
  return token;
}

std::string Tokens::take_name() {
  const bool is_quoted = peek().kind == TokenKind::QuotedName;
  return take(is_quoted ? TokenKind::QuotedName : TokenKind::Word, "a name").text;
}

bool Tokens::at(std::string_view text, size_t ahead) const {
  const Token& token = peek(ahead);
  return (token.kind == TokenKind::Word || token.kind == TokenKind::Symbol) && token.text == text;
}

bool Tokens::accept(std::string_view text) {
  if (!at(text)) return false;
  ++next_;
  return true;
}

void Tokens::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("'{}'", text));
}

std::optional<size_t> Tokens::find(std::span<const std::string_view> table) const {
  for (size_t index = 0; index < table.size(); ++index) {
    if (at(table[index])) return index;
  }
  return std::nullopt;
}

void Tokens::fail_expecting(std::string_view what) const {
  fail_at(peek().location, fmt::format("expected {}, found '{}'", what, peek().text));
}

}  // namespace heddle::ir
