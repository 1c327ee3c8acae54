#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/source_location.h"

namespace heddle {

// Marks that a line may carry to say where it can be broken. None is ever printed.
namespace layout {

// A space, or a new line aligned with the start of the enclosing group.
inline const std::string gap = "\x01";
// A space, or a new line indented further, if what follows would not fit otherwise.
inline const std::string hang = "\x02";
// The same, where there is no space if the line stays whole.
inline const std::string tight_hang = "\x03";

std::string group(std::string_view text);

// "a, b", free to break after the commas.
std::string joined(const std::vector<std::string>& items);

// With no place to break.
std::string whole(std::string text);

// "(a, b)", free to break after the bracket and the commas.
std::string list(std::string_view open, const std::vector<std::string>& items,
                 std::string_view close);

}  // namespace layout

std::string in_unnamed_namespace(const std::string& code);  // Empty if the code is.

// Owns indentation and the line length.
class CodeWriter {
 public:
  void line(std::string_view marked);
  void comment(std::string_view text);
  void directive(std::string_view text);  // At the margin.
  void blank_line();                      // Unless a block or the text has just begun.
  void open(const std::string& head);     // head {
  void reopen(const std::string& head);   // } head {
  void close(std::string_view after = {});

  // Has the compiler take each later line of code for this line of the user's. A location with no
  // file ends that.
  void attribute_to(const ir::SourceLocation& location);
  const ir::SourceLocation& attribution() const { return attribution_; }

  bool fits_on_one_line(std::string_view marked) const;
  const std::string& text() const { return text_; }

 private:
  void add_code(const std::string& line);

  std::string text_;
  size_t indent_ = 0;
  ir::SourceLocation attribution_;
};

}  // namespace heddle
