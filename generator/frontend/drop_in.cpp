#include "generator/frontend/drop_in.h"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

namespace heddle {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

// Needs no header, since it stands above the user's includes.
std::string_view builtin_name(const ir::Type& type, Language language) {
  if (type.is_pointer()) return "const void*";
  switch (type.scalar) {
    case ir::Scalar::Void: return "void";
    case ir::Scalar::Bool: return language == Language::C ? "_Bool" : "bool";
    case ir::Scalar::I8: return "signed char";
    case ir::Scalar::U8: return "unsigned char";
    case ir::Scalar::I16: return "short";
    case ir::Scalar::U16: return "unsigned short";
    case ir::Scalar::I32: return "int";
    case ir::Scalar::U32: return "unsigned";
    case ir::Scalar::I64: return "long";
    case ir::Scalar::U64: return "unsigned long";
    case ir::Scalar::F32: return "float";
    case ir::Scalar::F64: return "double";
  }
  return {};
}

std::string prototype(const DropInCall& call, Language language) {
  std::vector<std::string_view> types;
  types.reserve(call.site.arguments.size() + 1);
  for (const CallArgument& argument : call.site.arguments) {
    types.push_back(builtin_name(argument.type, language));
  }
  if (call.site.returned != ir::void_type) types.emplace_back("const void*");
  if (types.empty()) types.emplace_back("void");
  return fmt::format("{}int {}({});\n", language == Language::Cxx ? "extern \"C\" " : "",
                     call.entry, fmt::join(types, ", "));
}

// A global's value holds for the whole call only if no pointer that can write starts in it or at
// its end, the only places from which C lets a pointer reach it.
std::string globals_out_of_reach(const CallSite& site) {
  std::string tests;
  for (const CallArgument& global : site.arguments) {
    if (!global.is_mutable_global) continue;
    for (const CallArgument& pointer : site.arguments) {
      if (!pointer.type.is_pointer() || pointer.type.read_only || pointer.is_global_array) continue;
      tests += fmt::format("(unsigned long){0} - (unsigned long)&{1} > sizeof {1} && ",
                           pointer.text, global.text);
    }
  }
  return tests;
}

std::string call_text(const DropInCall& call, Language language, const std::string& result) {
  std::vector<std::string> arguments;
  arguments.reserve(call.site.arguments.size() + 1);
  for (const CallArgument& argument : call.site.arguments) {
    arguments.push_back(
        fmt::format("({}){}", builtin_name(argument.type, language), argument.text));
  }
  const bool returns_value = call.site.returned != ir::void_type;
  if (returns_value) arguments.push_back("&" + result);
  const std::string is_done = fmt::format("{}{}({})", globals_out_of_reach(call.site), call.entry,
                                          fmt::join(arguments, ", "));
  if (!returns_value) return fmt::format(" if ({}) {{ return; }}", is_done);
  return fmt::format(" {{ {0} {1} = 0; if ({2}) return {1}; }}",
                     builtin_name(call.site.returned, language), result, is_done);
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char character : text) {
    if (character == '"' || character == '\\' || character == '\n') literal += '\\';
    literal += character == '\n' ? 'n' : character;
  }
  return literal + '"';
}

}  // namespace

std::string insert_calls(const ir::SourceFile& source, Language language,
                         std::vector<DropInCall> calls) {
  std::ranges::sort(calls, {}, [](const DropInCall& call) { return call.site.offset; });
  std::string result = "heddle_result";
  while (source.text.find(result) != std::string::npos) result += '_';

  std::string text;
  for (const DropInCall& call : calls) text += prototype(call, language);
  text += fmt::format("#line 1 {}\n", string_literal(source.name));
  size_t copied = source.text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  for (const DropInCall& call : calls) {
    text.append(source.text, copied, call.site.offset - copied);
    text += call_text(call, language, result);
    copied = call.site.offset;
  }
  return text.append(source.text, copied);
}

}  // namespace heddle
