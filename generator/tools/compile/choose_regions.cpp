#include "generator/tools/compile/choose_regions.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "generator/target/thresholds/regions.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

// At most so many statements run, or more than are tiny.
int64_t statements_run(const ir::Block& block) {
  constexpr int64_t many = thresholds::most_tiny_statements + 1;
  int64_t count = 0;
  for (const ir::Stmt& stmt : block) {
    int64_t trips = stmt.as<ir::While>() ? many : 1;
    if (const auto* loop = stmt.as<ir::ForLoop>())
      trips = std::clamp<int64_t>(ir::evaluate(loop->end - loop->begin).value_or(many), 0, many);
    count += 1;
    for (const ir::Block* body : ir::bodies_of(stmt)) count += trips * statements_run(*body);
  }
  return std::min(count, many);
}

class Chooser {
 public:
  using Compile = std::function<Fitness(const Piece&, const Piece&)>;

  Chooser(const Translation& translation, const Compile& compile)
      : translation_(translation), compile_(compile) {
    for (const Piece& piece : translation.functions) {
      if (piece.call_site) pieces_[piece.function_key].push_back(&piece);
    }
    for (const InputFile& input : translation.inputs) {
      for (const FunctionUse& use : input.uses) uses_[use.function].push_back(&use);
    }
  }

  std::vector<ChosenPiece> all() && {
    std::vector<ChosenPiece> result;
    for (const Piece& piece : translation_.functions) {
      if (piece.call_site && is_entered(piece.function_key)) ir::append(result, chosen_[&piece]);
    }
    return result;
  }

 private:
  // Whether host code may call the function. If so, its regions have been chosen.
  bool is_entered(const std::string& function) {
    // A function that calls itself is entered.
    if (const auto [known, is_new] = is_entered_.try_emplace(function, true); !is_new)
      return known->second;
    const std::vector<const FunctionUse*>& uses = uses_[function];
    const auto is_from_host = [&](const FunctionUse* it) {
      return it->caller.empty() || (is_entered(it->caller) && !inlined_.contains(it));
    };
    const auto is_private = [](const Piece* it) { return it->has_known_callers; };
    if (!uses.empty() && std::ranges::all_of(pieces_[function], is_private) &&
        std::ranges::none_of(uses, is_from_host))
      return is_entered_[function] = false;
    for (const Piece* piece : pieces_[function]) choose(*piece, *piece);
    return true;
  }

  void choose(const Piece& piece, const Piece& whole) {
    const Fitness it = compile_(piece, whole);
    const bool is_flawed = !it.has_hulls || (piece.is_free && it.has_serial_nest);
    const bool has_finer = !piece.parts.empty() || (piece.is_free && piece.callees_have_regions);
    if (is_flawed && has_finer) {
      for (const Piece& part : piece.parts) choose(part, whole);
      return;
    }
    const bool is_slower = !it.has_hulls || !it.has_parallel_nest || it.is_tiny;
    const bool gets_call = !(piece.is_free && is_slower);
    chosen_[&whole].push_back({&piece, &whole, it, gets_call});
    if (!gets_call) return;
    for (const size_t at : piece.calls) inlined_.insert(&translation_.inputs[whole.input].uses[at]);
  }

  const Translation& translation_;
  const Compile& compile_;
  std::map<std::string, std::vector<const Piece*>> pieces_;
  std::map<std::string, std::vector<const FunctionUse*>> uses_;
  std::map<std::string, bool> is_entered_;
  std::set<const FunctionUse*> inlined_;
  std::map<const Piece*, std::vector<ChosenPiece>> chosen_;
};

}  // namespace

Fitness fitness_of(const Compiled& compiled, bool has_hulls, const std::vector<Diagnostic>& said) {
  const bool has_serial_nest = std::ranges::count(said, "one-thread", &Diagnostic::code) > 0;
  const auto is_parallel = [](const ir::Launch& it) {
    return ir::evaluate(it.grid) != 1 || ir::evaluate(it.block) != 1;
  };
  // A CPU's launcher has no launches, and loses nothing by a serial nest.
  const bool is_for_cpu = !ir::contains_stmt<ir::Launch>(compiled.lowered.host.body);
  return {has_hulls, has_serial_nest && !is_for_cpu,
          is_for_cpu || ir::contains_stmt<ir::Launch>(compiled.lowered.host.body, is_parallel),
          statements_run(compiled.normal.host.body) <= thresholds::most_tiny_statements};
}

std::vector<ChosenPiece> choose_regions(const Translation& translation,
                                        const Chooser::Compile& compile) {
  return Chooser(translation, compile).all();
}

std::vector<std::string> listed_functions(const Translation& translation,
                                          const std::vector<ChosenPiece>& chosen) {
  std::set<size_t> owners;
  for (const Piece& it : translation.functions) {
    if (!it.is_unmarked) owners.insert(it.owner);
  }
  for (const ChosenPiece& it : chosen) {
    if (it.gets_call || (!it.whole->is_quiet && !it.fitness.is_tiny))
      owners.insert(it.whole->owner);
  }
  return ir::mapped(owners, [&](size_t it) { return translation.selected[it]; });
}

std::vector<Diagnostic> as_left_on_host(std::vector<Diagnostic> said, const Piece& whole) {
  std::erase_if(said, [](const Diagnostic& it) { return it.severity == Severity::Remark; });
  for (Diagnostic& it : said) {
    if (it.code == "one-thread" && it.severity != Severity::Error)
      it.message = "this loop stays on the host, since it would run on one thread";
    if (whole.is_quiet && it.code != "bad-setting" && it.code != "bad-tuning-file")
      it.severity = Severity::Remark;
  }
  return said;
}

}  // namespace heddle
