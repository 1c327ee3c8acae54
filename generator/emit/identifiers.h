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

  const std::string& declare(const std::string& ir_name);
  const std::string& operator[](const std::string& ir_name) const;

  void enter_scope();
  void leave_scope();

 private:
  bool is_free(const std::string& spelling) const;

  std::set<std::string> also_reserved_;
  std::vector<std::map<std::string, std::string>> scopes_{1};
};

}  // namespace heddle
