#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace heddle {

// Chooses what each variable of one function is called in the emitted code: the user's name, unless
// C++ or CUDA claims it or a variable in scope already has it.
class Identifiers {
 public:
  explicit Identifiers(std::set<std::string> also_reserved);

  // Gives the new name. Uses of the variable are spelled with `member` after that.
  std::string declare(const std::string& ir_name, const std::string& member = "");
  bool has(const std::string& ir_name) const;
  const std::string& operator[](const std::string& ir_name) const;

  void enter_scope();
  void leave_scope();

 private:
  std::set<std::string> also_reserved_;
  std::vector<std::map<std::string, std::string>> scopes_{1};
  std::set<std::string> spellings_;          // Of all scopes.
  std::map<std::string, int> last_numbers_;  // Each stem is taken up to this number.
};

}  // namespace heddle
