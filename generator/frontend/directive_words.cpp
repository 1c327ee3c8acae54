#include "generator/frontend/directive_words.h"

#include <clang/Basic/CharInfo.h>
#include <fmt/core.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <map>

namespace heddle::frontend {
namespace {

using Tokens = llvm::ArrayRef<std::string>;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return llvm::is_contained(words, word);
}

// `modifiers: a, b[0:n]`, or for `linear`, `a, b: step`.
struct List {
  std::vector<std::string> before_colon, after_colon;
  std::vector<std::string> subscripts;
  std::vector<std::string> sections;  // The names that have subscripts.
};

List list_of(const Clause& clause) {
  List list;
  int depth = 0;
  for (const std::string& token : clause.arguments) {
    if (token == "[" && depth++ == 0 && !list.after_colon.empty())
      list.sections.push_back(list.after_colon.back());
    if (depth > 0) {
      list.subscripts.push_back(token);
    } else if (token == ":") {
      list.before_colon = std::exchange(list.after_colon, {});
    } else if (token != ",") {
      list.after_colon.push_back(token);
    }
    if (token == "]") --depth;
  }
  return list;
}

std::optional<int64_t> number_in(Tokens tokens) {
  while (tokens.size() > 2 && tokens.front() == "(" && tokens.back() == ")")
    tokens = tokens.drop_front().drop_back();
  const bool is_negative = tokens.size() == 2 && tokens.front() == "-";
  int number = 0;
  if (tokens.size() != (is_negative ? 2 : 1) ||
      llvm::StringRef(tokens.back()).rtrim("uUlL").getAsInteger(0, number))
    return std::nullopt;
  return is_negative ? -int64_t{number} : number;
}

class DirectiveReader {
 public:
  explicit DirectiveReader(const Pragma& pragma)
      : pragma_(pragma), first_(pragma.clauses.front().name) {}

  Directive read() && {
    found_.needs_teams = first_ == "distribute";
    found_.takes_turns = is_among(first_, {"atomic", "critical", "ordered"});
    if (found_.takes_turns) return std::move(found_);
    if (pragma_.space == "omp") {
      read_openmp_kind();
    } else {
      read_openacc_kind();
    }
    for (const Clause& clause : pragma_.clauses) {
      if (!read_list(clause) && !read_setting(clause) && !is_construct(clause.name)) {
        refuse(fmt::format("'{}' has no meaning on the device", clause.name));
        llvm::append_range(found_.words_read, clause.arguments);
      }
    }
    return std::move(found_);
  }

 private:
  static bool is_construct(std::string_view word) {
    return is_among(word, {"parallel", "for", "simd", "loop", "sections", "single", "master",
                           "masked", "task", "taskloop", "taskgroup", "target", "teams",
                           "distribute", "data", "kernels", "serial", ","});
  }

  void read_openmp_kind() {
    found_.joins_team =
        is_among(first_, {"for", "loop", "distribute", "single", "master", "masked"});
    found_.starts_threads = pragma_.has_any({"parallel"});
    found_.starts_team = pragma_.has_any({"parallel", "teams", "taskloop"});
    found_.is_shared_out =
        pragma_.has_any({"for", "loop", "distribute", "taskloop", "master", "masked"});
    found_.is_task = pragma_.has_any({"task", "taskloop"});
    found_.holds_data = pragma_.has_any({"data", "update"});
    found_.is_offloaded = found_.copies_scalars = first_ == "target" && !found_.holds_data;
    found_.has_sections = pragma_.has_any({"sections"});
    found_.promises = pragma_.has_any({"for"});
    found_.keeps_counters = pragma_.has_any({"simd", "loop"});
    found_.loops = pragma_.has_any({"for", "simd", "loop", "distribute", "taskloop"}) ? 1 : 0;
  }

  void read_openacc_kind() {
    found_.is_openacc = true;
    found_.loops = pragma_.has_any({"loop"}) ? 1 : 0;
    found_.is_shared_out = found_.loops > 0 && !pragma_.has_any({"seq"});
    found_.joins_team = first_ == "loop" && found_.is_shared_out;
    found_.starts_team = first_ == "parallel";
    found_.holds_data = pragma_.has_any({"data", "update", "declare"});
    found_.is_offloaded = is_among(first_, {"parallel", "serial", "kernels"});
    found_.copies_scalars = is_among(first_, {"parallel", "serial"});
  }

  bool read_list(const Clause& clause) {
    const std::string& name = clause.name;
    const List list = list_of(clause);
    const bool is_data_clause =
        pragma_.space == "acc" &&
        (name.find("copy") != std::string::npos || name.ends_with("create") || name == "present");
    if (name == "private" || name == "firstprivate") {
      llvm::append_range(name == "private" ? found_.privates : found_.first_privates,
                         list.after_colon);
      if (!list.sections.empty()) refuse("part of an array cannot be private on the device");
    } else if (name == "lastprivate" || name == "shared") {
      llvm::append_range(name == "shared" ? found_.shared : found_.last_privates, list.after_colon);
    } else if (name == "map" || is_data_clause) {
      for (const std::string& it : list.after_colon) {
        if (!llvm::is_contained(list.sections, it)) found_.mapped.push_back(it);
      }
    } else if (name == "reduction") {
      read_reduction(list);
    } else if (name == "linear") {
      read_steps(list);
    } else {
      return false;
    }
    read_expression(list.subscripts);
    return true;
  }

  void read_reduction(const List& list) {
    using ir::BinaryOp;
    static const std::map<std::string, BinaryOp> operators = {
        {"+", BinaryOp::Add},    {"-", BinaryOp::Add},   {"*", BinaryOp::Mul},
        {"&", BinaryOp::BitAnd}, {"|", BinaryOp::BitOr}, {"^", BinaryOp::BitXor},
        {"&&", BinaryOp::And},   {"||", BinaryOp::Or},   {"min", BinaryOp::Min},
        {"max", BinaryOp::Max}};
    const auto op = operators.find(list.before_colon.empty() ? "" : list.before_colon.back());
    if (op == operators.end()) return refuse("a declared reduction has no meaning on the device");
    const bool is_scan = llvm::is_contained(list.before_colon, "inscan");
    for (const std::string& name : list.after_colon)
      found_.reductions.push_back({name, op->second, is_scan});
    found_.voids_promises |= is_scan;
  }

  void read_steps(const List& list) {
    const bool has_step = !list.before_colon.empty();
    const std::optional<int64_t> step = has_step ? number_in(list.after_colon) : 1;
    if (has_step) read_expression(list.after_colon);
    if (!step) return refuse("the step of 'linear' must be a number");
    for (const std::string& name : has_step ? list.before_colon : list.after_colon)
      found_.steps.push_back({name, *step});
  }

  bool read_setting(const Clause& clause) {
    const std::string& name = clause.name;
    const auto has = [&](std::string_view word) {
      return llvm::is_contained(clause.arguments, word);
    };
    if (name == "default") {
      found_.shares_all = has("shared");
      return has("shared") || has("none") || has("present");
    }
    if (name == "defaultmap" && has("tofrom")) {
      found_.copies_scalars &= clause.arguments.size() > 1 && !has("scalar");
      return true;
    }
    if (name == "collapse" || (name == "ordered" && !clause.arguments.empty())) {
      const std::optional<int64_t> loops = number_in(clause.arguments);
      if (!loops) refuse(fmt::format("the depth of '{}' must be a number", name));
      found_.loops = std::max(found_.loops, static_cast<int>(loops.value_or(0)));
    } else if (name == "schedule" || name == "dist_schedule") {
      read_schedule(clause);
    } else if (!is_among(name,
                         {"if",           "ordered",     "num_threads", "num_teams", "thread_limit",
                          "nowait",       "proc_bind",   "order",       "safelen",   "simdlen",
                          "aligned",      "nontemporal", "grainsize",   "num_tasks", "nogroup",
                          "untied",       "priority",    "final",       "depend",    "device",
                          "gang",         "worker",      "vector",      "seq",       "auto",
                          "independent",  "num_gangs",   "num_workers", "async",     "wait",
                          "vector_length"})) {
      return false;
    }
    // A program that knows its team may count on what one thread does in order.
    found_.voids_promises |= is_among(name, {"if", "ordered", "num_threads", "thread_limit"});
    read_expression(clause.arguments);
    return true;
  }

  // One thread runs a chunk, in order.
  void read_schedule(const Clause& clause) {
    const std::vector<std::string> words = list_of(clause).after_colon;
    if (words.empty()) return;
    const bool has_chunk = words.size() > 1;
    const bool is_fixed = words.front() == "runtime" || (words.front() == "static" && has_chunk);
    found_.deals_in_turn |= is_fixed;
    found_.voids_promises |= is_fixed || (has_chunk && number_in(Tokens(words).drop_front()) != 1);
  }

  void read_expression(Tokens tokens) {
    llvm::append_range(found_.words_read, tokens);
    for (size_t at = 0; at < tokens.size(); ++at) {
      const std::string& token = tokens[at];
      if (token == "(" && at > 0 && clang::isValidAsciiIdentifier(tokens[at - 1]))
        found_.callees.push_back(tokens[at - 1]);
      if (is_among(token, {"++", "--"}) ||
          (token.ends_with('=') && !is_among(token, {"==", "!=", "<=", ">="})))
        refuse("a clause has a side effect");
    }
  }

  void refuse(std::string why) {
    if (found_.obstacle.empty()) found_.obstacle = std::move(why);
  }

  const Pragma& pragma_;
  const std::string& first_;
  Directive found_;
};

// What -fopenmp-simd leaves of a directive.
Pragma simd_part_of(Pragma pragma) {
  if (!pragma.has_any({"simd", "loop"})) return {};
  std::erase_if(pragma.clauses, [](const Clause& it) {
    return !is_among(it.name, {"private", "lastprivate", "linear", "reduction", "collapse"});
  });
  pragma.clauses.insert(pragma.clauses.begin(), {"simd"});
  return pragma;
}

}  // namespace

Obeyed obeyed_under(const std::vector<std::string>& flags) {
  Obeyed obeyed;
  for (const std::string& flag : flags) {
    llvm::StringRef name = llvm::StringRef(flag).split('=').first;
    if (!name.consume_front("-f")) continue;
    const bool is_on = !name.consume_front("no-");
    const auto [standard, part] = name.split('-');
    if (standard == "openmp" && part.empty()) obeyed.openmp = is_on;
    if (standard == "openmp" && part == "simd") obeyed.openmp_simd = is_on;
    if (name == "openacc") obeyed.openacc = is_on;
  }
  return obeyed;
}

std::optional<Directive> directive_of(const Pragma& pragma, const Obeyed& obeyed) {
  if (!obeyed.has(pragma.space) || pragma.clauses.empty()) return std::nullopt;
  const std::string& first = pragma.clauses.front().name;
  if (is_among(first, {"barrier", "flush", "taskwait", "taskyield", "scan", "section", "nothing",
                       "threadprivate", "wait", "cache", "routine"}) ||
      (first == "declare" && pragma.space == "omp"))
    return std::nullopt;
  if (pragma.space == "acc" || obeyed.openmp) return DirectiveReader(pragma).read();
  const Pragma simd = simd_part_of(pragma);
  if (simd.clauses.empty()) return std::nullopt;
  return DirectiveReader(simd).read();
}

bool may_wait(const Pragma& pragma, const Obeyed& obeyed) {
  if (pragma.clauses.empty()) return false;
  // A construct without `async` may wait for the queues too.
  if (pragma.space == "acc") {
    return obeyed.openacc &&
           is_among(pragma.clauses.front().name, {"wait", "parallel", "kernels", "serial", "data"});
  }
  return pragma.space == "omp" && obeyed.openmp &&
         (pragma.has_any({"depend"}) ||
          is_among(pragma.clauses.front().name,
                   {"taskwait", "barrier", "for", "single", "sections"}));
}

std::vector<std::string> names_in(const Clause& clause) { return list_of(clause).after_colon; }

}  // namespace heddle::frontend
