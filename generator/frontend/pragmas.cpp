#include "generator/frontend/pragmas.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Lex/Lexer.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "generator/target/settings.h"

namespace heddle::frontend {
namespace {

// Without the backslashes that continue a line, which may stand before a token or inside it.
std::string text_of(const clang::Token& token, const char* start) {
  std::string text;
  for (llvm::StringRef rest(start, token.getLength()); !rest.empty();) {
    const llvm::StringRef after = rest.drop_front().ltrim(" \t");
    if (rest.front() == '\\' && !after.empty() && clang::isVerticalWhitespace(after.front())) {
      rest = after.ltrim("\r\n");
    } else {
      text += rest.front();
      rest = rest.drop_front();
    }
  }
  return text;
}

// Reads `stages(3)` or `tile(64, 128)`, and tells whether the arguments are right.
bool read_arguments(const Setting& setting, const Clause& clause, Tuning& tuning) {
  std::vector<std::string> numbers = clause.arguments;
  if (numbers.size() == 3 && numbers[1] == ",") numbers.erase(numbers.begin() + 1);
  return clause.arguments.size() != 2 && setting.read(numbers, tuning);
}

// Returns what is wrong with the clause, or "".
std::string read_clause(const Clause& clause, bool is_before_loop, Marking& marking) {
  if (const Setting* setting = find_setting(clause.name)) {
    if (read_arguments(*setting, clause, marking.tuning)) return {};
    const char* example = setting->word != nullptr     ? "vectors"
                          : setting->second != nullptr ? "8, 16"
                                                       : "4";
    return fmt::format("'{0}' needs {1}, as in {0}({2}){3}", clause.name, setting->needs(), example,
                       clause.has_macro ? "; macros are not expanded here" : "");
  }
  if (clause.name == "parallel") {
    if (clause.arguments.empty() && is_before_loop) return {};
    return "'parallel' must come right before a loop, and takes no arguments";
  }
  if (clause.name == "expect") {
    const std::string fault =
        read_expectations(llvm::join(clause.arguments, " "), marking.expected);
    if (fault.empty()) return {};
    return "'expect' " + fault + (clause.has_macro ? "; macros are not expanded here" : "");
  }
  if (clause.name != "name") {
    return fmt::format("unknown word '{}' in '#pragma heddle'", clause.name);
  }
  if (clause.arguments.size() != 1 || !clang::isValidAsciiIdentifier(clause.arguments[0])) {
    return "'name' needs one C name, as in name(blur)";
  }
  marking.launcher = clause.arguments[0];
  return {};
}

}  // namespace

void ClauseReader::add(const std::string& token, clang::SourceLocation where) {
  if (token == "(" && !clauses.empty() && depth++ == 0) return;
  if (token == ")" && depth > 0 && --depth == 0) return;
  if (depth == 0) {
    clauses.push_back({token, where});
  } else {
    clauses.back().arguments.push_back(token);
  }
}

std::vector<Clause> read_clauses(clang::Lexer& lexer, IsMacro is_macro) {
  lexer.setParsingPreprocessorDirective(true);
  ClauseReader reader;
  while (true) {
    clang::Token token{};
    lexer.LexFromRawLexer(token);
    if (token.isOneOf(clang::tok::eod, clang::tok::eof)) return std::move(reader.clauses);
    const std::string text = text_of(token, lexer.getBufferLocation() - token.getLength());
    reader.add(text, token.getLocation());
    if (token.is(clang::tok::raw_identifier)) reader.clauses.back().has_macro |= is_macro(text);
  }
}

Marking read_marking(const Pragma& pragma, bool is_before_loop) {
  Marking marking;
  for (const Clause& clause : pragma.clauses) {
    const std::string fault = pragma.find(clause.name) == &clause
                                  ? read_clause(clause, is_before_loop, marking)
                                  : fmt::format("'{}' is given twice", clause.name);
    if (!fault.empty()) return {.fault = PragmaFault{clause.where, fault}};
  }
  return marking;
}

}  // namespace heddle::frontend
