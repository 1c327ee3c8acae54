#include "generator/parallelize/reductions/teams.h"

#include "ir/rewrite.h"

namespace heddle {

using namespace ir;

// Where data decides a sweep's length, as in a sparse row, a team still reads a whole sector.
constexpr int guessed_threads = 8;
constexpr int guessed_teams = 16;  // In a block.

constexpr const char* fixed_shape = "dim3";

Var declare_team(Block& launcher, const Expr& length, int cells, int most_threads, Names& names) {
  Var team = names.fresh("team", record_named("dim3"));
  const Expr shape = call(team.type, "heddle::team_for",
                          {length, constant(int_type, cells), constant(int_type, most_threads)});
  launcher.push_back(make(Declare{team, shape}));
  return team;
}

Var declare_streaming_team(Block& launcher, const MainSweep& sweep, Names& names) {
  if (sweep.length)
    return declare_team(launcher, sweep.length, sweep.cells, most_streaming_threads, names);
  Var team = names.fresh("team", record_named("dim3"));
  launcher.push_back(make(Declare{
      team, call(team.type, fixed_shape,
                 {constant(int_type, guessed_threads), constant(int_type, guessed_teams)})}));
  return team;
}

std::optional<int64_t> fixed_threads_in(const Expr& team, const Block& launcher) {
  std::optional<int64_t> threads;
  visit_stmts(launcher, [&](const Stmt& stmt) {
    const auto* it = stmt.as<Declare>();
    const Call* shape = it && Expr(it->var) == team ? it->value.as<Call>() : nullptr;
    if (shape && shape->callee == fixed_shape) threads = constant_value(shape->arguments.front());
  });
  return threads;
}

Expr threads_in(const Var& team) { return field(unsigned_type, team, "x"); }

Kernel streaming_kernel(const KernelSite& site, const Nest& nest, const Var& team) {
  return {.label = site.kernel.label,
          .summary = "A team of threads shares each inner loop.",
          .body = nest.to_block(),
          .root = RootOperation::Sweeps,
          .threads = most_streaming_threads,
          .block = team,
          .in_place = site.kernel.in_place};
}

}  // namespace heddle
