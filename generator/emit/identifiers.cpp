#include "generator/emit/identifiers.h"

#include <algorithm>
#include <ranges>
#include <string_view>
#include <utility>

#include "ir/internal_error.h"
#include "ir/names.h"

namespace heddle {
namespace {

// Keywords that only one of C and C++ has, what emitted code names, and the headers' lower-case
// macros.
constexpr std::string_view reserved_words =
    " alignas alignof and and_eq asm bitand bitor bool catch char8_t char16_t char32_t class compl"
    " concept const_cast consteval constexpr constinit co_await co_return co_yield decltype delete"
    " dynamic_cast explicit export false friend mutable namespace new noexcept not not_eq nullptr"
    " operator or or_eq private protected public reinterpret_cast requires restrict static_assert"
    " static_cast template this thread_local throw true try typeid typename typeof using virtual"
    " wchar_t xor xor_eq threadIdx blockIdx blockDim gridDim warpSize dim3 heddle heddle_runtime"
    " size_t ptrdiff_t int8_t uint8_t int16_t uint16_t int64_t uint64_t errno linux unix stdin "
    "stdout"
    " stderr math_errhandling EOF NAN SNAN SNANF SNANL NULL INFINITY MAXFLOAT BUFSIZ NZERO "
    "CUDARTAPI"
    " WNOHANG WEXITED WSTOPPED WUNTRACED WCONTINUED WNOWAIT ";

bool is_reserved(const std::string& name) {
  if (reserved_words.find(" " + name + " ") != std::string_view::npos) return true;
  if (name.ends_with('_') && !name.ends_with("__")) return false;
  // Headers define hundreds of macros in the style of M_PI and INT_MAX.
  const size_t underscore = name.find('_');
  const bool looks_like_macro = underscore != std::string::npos && name.size() > 2 &&
                                std::ranges::all_of(name.substr(0, underscore + 2),
                                                    [](char it) { return it < 'a' || it > 'z'; });
  return looks_like_macro || name.starts_with("cuda") ||
         (name.starts_with("hip") && name.size() > 3 && name[3] >= 'A' && name[3] <= 'Z');
}

}  // namespace

Identifiers::Identifiers(std::set<std::string> also_reserved)
    : also_reserved_(std::move(also_reserved)) {}

std::string Identifiers::declare(const std::string& ir_name, const std::string& member) {
  std::string stem = ir::stem_of(ir_name);
  if (is_reserved(stem) || also_reserved_.contains(stem)) stem += '_';
  const std::string prefix = stem + (stem.ends_with('_') ? "" : "_");
  int& number = last_numbers_.try_emplace(stem, 1).first->second;
  std::string spelling = stem;
  while (also_reserved_.contains(spelling) || !spellings_.insert(spelling).second) {
    spelling = prefix + std::to_string(++number);
  }
  scopes_.back()[ir_name] = spelling + member;
  return spelling;
}

bool Identifiers::has(const std::string& ir_name) const {
  return std::ranges::any_of(scopes_, [&](const auto& scope) { return scope.contains(ir_name); });
}

const std::string& Identifiers::operator[](const std::string& ir_name) const {
  for (const auto& scope : scopes_ | std::views::reverse) {
    if (const auto found = scope.find(ir_name); found != scope.end()) return found->second;
  }
  throw ir::InternalError("'" + ir_name + "' is printed outside its scope");
}

void Identifiers::enter_scope() { scopes_.emplace_back(); }

void Identifiers::leave_scope() {
  for (const auto& [ir_name, spelling] : scopes_.back()) spellings_.erase(ir::stem_of(spelling));
  if (!scopes_.back().empty()) last_numbers_.clear();
  scopes_.pop_back();
}

}  // namespace heddle
