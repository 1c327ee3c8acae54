#include "generator/frontend/drop_in.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "generator/support/files.h"
#include "generator/target/string_literal.h"
#include "ir/lists.h"

namespace heddle {
namespace {

constexpr std::string_view register_keyword = "register";

// Needs no header, since it stands above the user's includes.
std::string_view builtin_name(const ir::Type& type, Language language) {
  // Given a const one to memory that is not set yet, gcc warns that the call may read it.
  if (type.is_pointer()) return "void*";
  if (type.form == ir::Form::Vector)
    return type.scalar == ir::Scalar::F32 ? "__complex__ float" : "__complex__ double";
  switch (type.scalar) {
    case ir::Scalar::Void: return "void";
    case ir::Scalar::Bool: return language == Language::C ? "_Bool" : "bool";
    case ir::Scalar::I8: return "signed char";
    case ir::Scalar::U8: return "unsigned char";
    case ir::Scalar::I16: return "short";
    case ir::Scalar::U16:
    case ir::Scalar::F16:
    case ir::Scalar::BF16: return "unsigned short";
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
  auto types = ir::mapped(call.site.arguments,
                          [&](const CallArgument& it) { return builtin_name(it.type, language); });
  if (call.site.returned != ir::void_type) types.emplace_back("void*");
  if (types.empty()) types.emplace_back("void");
  return fmt::format("int {}({});\n", call.entry, fmt::join(types, ", "));
}

std::string converted(std::string_view type, const std::string& text) {
  const bool is_name =
      std::ranges::all_of(text, [](char c) { return llvm::isAlnum(c) || c == '_' || c == ':'; });
  return is_name ? fmt::format("({}){}", type, text) : fmt::format("({})({})", type, text);
}

// Stands for a call that is not made. The original code then runs, and announces nothing.
std::string_view no_call(bool announces) { return announces ? "heddle_no_call()" : "0"; }

class CallWriter {
 public:
  CallWriter(const std::string& source, Language language, bool announces)
      : language_(language), announces_(announces) {
    while (source.find(variable_) != std::string::npos) variable_ += '_';
  }

  // ` if (ENTRY(..)) return;`
  std::string at_start(const DropInCall& call) const {
    const CallSite& site = call.site;
    if (site.returned == ir::void_type) {
      return fmt::format(" {}", picked(site, fmt::format("if ({}) {{ return; }}", is_done(call))));
    }
    const std::string value =
        site.returned_as.empty() ? variable_ : converted(site.returned_as, variable_);
    return " " + picked(site, fmt::format("{{ {} {} = 0; if ({}) return {}; }}",
                                          builtin_name(site.returned, language_), variable_,
                                          is_done(call), value));
  }

  // What goes before and after one region. It has a call for each instantiation.
  std::pair<std::string, std::string> around(const std::vector<DropInCall>& calls) const {
    const CallSite& site = calls.front().site;
    if (site.instantiation.empty()) {
      const std::string test = picked(site, fmt::format("if (!({})) {{ ", is_done(calls.front())));
      const std::string end = site.remainder.empty() ? " }" : " } else { " + site.remainder + " }";
      return site.needs_braces ? std::pair{"{ " + test, end + " }"} : std::pair{test, end};
    }
    std::string tests = fmt::format("{{ bool {} = false; ", variable_);
    for (const DropInCall& call : calls) {
      tests += picked(call.site, fmt::format("{} = ({});", variable_, is_done(call))) + " ";
    }
    return {fmt::format("{}if (!{}) {{ ", tests, variable_), " } }"};
  }

 private:
  static std::string picked(const CallSite& site, const std::string& statement) {
    if (site.instantiation.empty()) return waits_of(site) + statement;
    return fmt::format("if constexpr ({}) {{ {}{} }}", site.instantiation, waits_of(site),
                       statement);
  }

  // Inside a team the call is not made, and the original does its own waiting.
  static std::string waits_of(const CallSite& site) {
    std::string text;
    for (const std::string& wait : site.waits) {
      text += fmt::format("{}{{ _Pragma(\"{}\") }} ",
                          site.may_be_in_team ? "if (!heddle_in_team()) " : "", wait);
    }
    return text;
  }

  std::string is_done(const DropInCall& call) const {
    std::vector<std::string> arguments;
    std::vector<std::string> steps;
    if (announces_ && call.site.is_announced) steps.emplace_back("heddle_calls(1, 0)");
    for (const CallArgument& argument : call.site.arguments) {
      arguments.push_back(converted(builtin_name(argument.type, language_), argument.text));
      if (argument.source_address.empty()) continue;
      ir::append_once(steps, fmt::format("heddle_watch({}, sizeof *({}))",
                                         converted("const void*", argument.source_address),
                                         argument.source_address));
    }
    if (call.site.returned != ir::void_type) arguments.push_back("&" + variable_);
    steps.push_back(fmt::format("{}({})", call.entry, fmt::join(arguments, ", ")));
    std::vector<std::string> tests;
    if (call.site.may_be_in_team) tests.emplace_back("!heddle_in_team()");
    for (const std::string& read : call.site.doubtful_reads)
      tests.push_back(fmt::format("heddle_can_read((const void*){0}, sizeof *{0})", read));
    const std::string text = fmt::format("{}", fmt::join(steps, ", "));
    if (tests.empty()) return text;
    return fmt::format("{} ? ({}) : {}", fmt::join(tests, " && "), text, no_call(announces_));
  }

  Language language_;
  bool announces_;
  std::string variable_ = "heddle_result";
};

// Turns the call into one that declines.
std::string misreading_guard(const DropInCall& call, bool announces) {
  return fmt::format(
      "#if {0}\n#pragma message(\"{1} stays on the host: it is for another compiler or char\")\n"
      "#define {1}(...) {2}\n#endif\n",
      call.site.misread_if, call.entry, no_call(announces));
}

std::string declarations(const std::vector<DropInCall>& calls, Language language, bool announces) {
  const std::string linkage = language == Language::Cxx ? "extern \"C\" " : "";
  std::vector<std::string> lines;
  std::set<std::string> entries;
  const auto add = [&](const std::string& line) { ir::append_once(lines, line); };
  for (const DropInCall& call : calls) {
    add(linkage + prototype(call, language));
    if (!call.places.empty() && entries.insert(call.entry).second) {
      add(
          fmt::format("{0}const char* const {1}_places[] __attribute__((weak));\n"
                      "const char* const {1}_places[] = {{{2}}};\n",
                      linkage.empty() ? "extern " : linkage, call.entry,
                      fmt::join(ir::mapped(call.places, string_literal), ", ")));
    }
    if (!call.site.misread_if.empty()) add(misreading_guard(call, announces));
    for (const CallArgument& argument : call.site.arguments) {
      if (argument.source_address.empty()) continue;
      add(linkage + "void heddle_watch(const void*, unsigned long);\n");
    }
    if (call.computes_floats) {
      // templates/runtime/float_mode.h looks for it.
      add(fmt::format(
          "#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__)\n{}char heddle_fast_math;\n"
          "__attribute__((weak)) char heddle_fast_math = 1;\n#endif\n",
          linkage.empty() ? "extern " : linkage));
    }
    if (!call.site.doubtful_reads.empty())
      add(linkage + "int heddle_can_read(const void*, unsigned long);\n");
    if (!call.site.may_be_in_team) continue;
    add("#ifdef _OPENMP\n" + linkage +
        "int heddle_in_team(void) __asm__(\"omp_get_level\");\n"
        "#else\n#define heddle_in_team() 0\n#endif\n");
  }
  return fmt::format("{}", fmt::join(lines, ""));
}

bool is_replaced(const HostEdit& edit, const std::vector<DropInCall>& calls) {
  return edit.kind != HostEdit::Kind::Frame && llvm::any_of(calls, [&](const DropInCall& it) {
           return it.site.end ? it.site.begin <= edit.statement && edit.statement < *it.site.end
                              : it.site.begin == edit.function;
         });
}

// By offset. Where several meet, regions close before others open, and the outer ones open first.
// What host code says lies between.
std::map<size_t, std::string> insertions(const std::vector<DropInCall>& calls,
                                         std::vector<HostEdit> host, const CallWriter& writer) {
  std::map<size_t, std::string> texts;
  std::map<std::pair<size_t, size_t>, std::vector<DropInCall>> regions;
  for (const DropInCall& call : calls) {
    if (call.site.end) regions[{call.site.begin, *call.site.end}].push_back(call);
  }
  std::ranges::stable_sort(host, {}, &HostEdit::kind);
  for (const HostEdit& edit : host) {
    if (!is_replaced(edit, calls)) texts[edit.offset] += edit.text;
  }
  for (const DropInCall& call : calls) {
    if (!call.site.end) texts[call.site.begin] += writer.at_start(call);
  }
  for (const auto& [range, instantiations] : llvm::reverse(regions)) {
    const auto [before, after] = writer.around(instantiations);
    texts[range.first] += before;
    texts[range.second].insert(0, after);
  }
  return texts;
}

struct Edit {
  size_t begin = 0, end = 0;
  std::string text;
};

// `edits` are those that the calls do not make.
std::string rewritten(const std::string& original, Language language,
                      const std::vector<DropInCall>& calls, const std::vector<HostEdit>& host,
                      std::vector<Edit> edits = {}) {
  std::set<size_t> keywords;
  for (const DropInCall& call : calls)
    keywords.insert(call.site.register_keywords.begin(), call.site.register_keywords.end());
  for (const auto& [offset, inserted] :
       insertions(calls, host, CallWriter(original, language, !host.empty()))) {
    const bool needs_space = !llvm::isSpace(original[offset - 1]) && inserted.front() != ' ';
    edits.push_back({offset, offset, needs_space ? ' ' + inserted : inserted});
  }
  for (const size_t at : keywords)
    edits.push_back({at, at + register_keyword.size(), std::string(register_keyword.size(), ' ')});
  std::ranges::sort(edits, {}, [](const Edit& it) { return std::pair(it.begin, it.end); });

  std::string text;
  size_t copied = original.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  for (const Edit& edit : edits) {
    text.append(original, copied, edit.begin - copied).append(edit.text);
    copied = edit.end;
  }
  return text.append(original, copied);
}

}  // namespace

std::string_view line_end_of(const ir::SourceFile& source) {
  return llvm::StringRef(source.text).split('\n').first.ends_with("\r") ? "\r\n" : "\n";
}

std::string insert_calls(const ir::SourceFile& source, Language language,
                         const std::vector<DropInCall>& calls, const HostEdits& host) {
  const std::string_view line_end = line_end_of(source);
  const auto from_line = [&](unsigned line, const std::string& name) {
    return fmt::format("#line {} {}{}", line, string_literal(name), line_end);
  };
  struct Changes {
    std::optional<Inclusion> inclusion;
    std::vector<DropInCall> calls;
    std::vector<HostEdit> host;
  };
  Changes own;
  std::map<size_t, Changes> included;
  const auto changes_in = [&](const std::optional<Inclusion>& it) -> Changes& {
    return it ? included.try_emplace(it->begin, it).first->second : own;
  };
  for (const DropInCall& call : calls) changes_in(call.site.inclusion).calls.push_back(call);
  for (const HostEdit& edit : host.edits) changes_in(edit.inclusion).host.push_back(edit);

  std::vector<Edit> edits;
  for (const auto& [begin, changes] : included) {
    const Inclusion& it = *changes.inclusion;
    const auto name = std::filesystem::path(source.name)
                          .replace_filename(std::filesystem::path(it.file->name).filename());
    edits.push_back({begin, it.end,
                     fmt::format("{}{}{}{}", from_line(1, name.string()),
                                 rewritten(it.file->text, language, changes.calls, changes.host),
                                 line_end, from_line(it.line, source.name))});
  }
  const auto with_line_ends = [&](const std::string& text) {
    return llvm::join(llvm::split(text, '\n'), line_end);
  };
  return with_line_ends(host.prologue + declarations(calls, language, !host.edits.empty())) +
         from_line(1, source.name) +
         rewritten(source.text, language, own.calls, own.host, std::move(edits)) +
         with_line_ends(host.epilogue);
}

}  // namespace heddle
