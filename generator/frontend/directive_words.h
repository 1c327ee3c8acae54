// What the words of an OpenMP or OpenACC directive say, before their names are looked up.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "generator/frontend/pragmas.h"
#include "ir/expr.h"

namespace heddle::frontend {

// The directives that the host's compiler obeys. To it, the others are comments.
struct Obeyed {
  bool openmp = false, openmp_simd = false, openacc = false;

  bool has(std::string_view space) const {
    return space == "omp" ? openmp || openmp_simd : space == "acc" && openacc;
  }
};

Obeyed obeyed_under(const std::vector<std::string>& flags);

struct NamedReduction {
  std::string name;
  ir::BinaryOp op{};
  bool is_scan = false;
};

struct NamedStep {
  std::string name;
  int64_t step = 1;
};

struct Directive {
  std::string obstacle;  // Why only the host can obey it, if so.

  bool is_openacc = false;
  bool joins_team = false;      // The threads of the team around it share it out.
  bool needs_teams = false;     // That team is an `omp teams`, which a call cannot test for.
  bool starts_team = false;     // Each thread of a new team runs it,
  bool is_shared_out = false;   // or they share it out.
  bool starts_threads = false;  // That team is an `omp parallel`.
  bool is_task = false;         // It has copies of what the threads around it do not share.
  bool shares_all = false;      // `default(shared)` says otherwise.
  bool is_offloaded = false;    // It is meant for a device,
  bool copies_scalars = false;  // and has copies of the scalars that are not `mapped`.
  bool holds_data = false;      // It keeps copies of arrays on a device.
  bool has_sections = false;    // Each of its statements joins the team.
  bool takes_turns = false;     // Threads run it one at a time.
  bool deals_in_turn = false;   // Each thread's iterations are known, and are no single run.
  bool promises = false;        // That its loops' iterations are independent,
  bool voids_promises = false;  // unless it or a construct around it keeps some in order.
  bool keeps_counters = false;  // Its loops' counters have their last values after it.
  int loops = 0;                // That it applies to.

  std::vector<std::string> privates, first_privates, last_privates, shared, mapped;
  std::vector<NamedReduction> reductions;
  std::vector<NamedStep> steps;

  std::vector<std::string> words_read;  // The tokens of its expressions,
  std::vector<std::string> callees;     // and the functions that those call.
};

// Nothing if the pragma is not obeyed, or has no bearing on code that runs in order.
std::optional<Directive> directive_of(const Pragma& pragma, const Obeyed& obeyed);

// Whether it may wait for a task or a queue that earlier code has started.
bool may_wait(const Pragma& pragma, const Obeyed& obeyed);

// The variables in the clause's list.
std::vector<std::string> names_in(const Clause& clause);

}  // namespace heddle::frontend
