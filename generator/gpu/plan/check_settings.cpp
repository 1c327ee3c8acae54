#include "generator/gpu/plan/check_settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "generator/target/thresholds/teams.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

struct Setting {
  const char* name;
  int value;
  int least, most;
  std::vector<RootOperation> takers;
  bool is_power_of_two = true;
};

std::vector<Setting> given_settings(const PassContext& context) {
  using enum RootOperation;
  const Tuning& it = context.tuning;
  const Target& target = context.target;
  std::vector<Setting> all = {
      {"threads",
       it.threads,
       target.warp_lanes,
       target.block_threads,
       {Elements, Vectors, Stencil, Transpose}},
      {"vector_bytes", it.vector_bytes, 4, target.vector_bytes, {Vectors}},
      {"tile_rows", it.tile_rows, 16, 512, {Dot, Transpose}},
      {"tile_columns", it.tile_columns, 16, 512, {Dot, Transpose}},
      {"thread_rows", it.thread_rows, 1, 32, {Dot, Stencil}},
      {"thread_columns", it.thread_columns, 1, 32, {Dot, Stencil}},
      {"tile_depth", it.tile_depth, 2, 32, {Dot}},
      {"stages", it.stages, 1, target.async_copies.exist() ? 8 : 1, {Dot}, false},
      {"team", it.team, thresholds::narrow_teams_block, target.block_threads, {Sweeps}},
      {"thread_cells", it.thread_cells, 1, thresholds::long_row_words, {Sweeps}},
      {"waves", it.waves, 1, 256, {Sweeps}, false}};
  std::erase_if(all, [](const Setting& setting) { return setting.value == 0; });
  return all;
}

}  // namespace

Program check_settings(Program program, const PassContext& context) {
  for (const Setting& it : given_settings(context)) {
    const bool has_form = !it.is_power_of_two || std::has_single_bit<unsigned>(it.value);
    if (has_form && it.value >= it.least && it.value <= it.most) continue;
    refuse_settings(program.host.location,
                    fmt::format("{} is {}, and on {} must be {}from {} to {}", it.name, it.value,
                                context.target.arch, it.is_power_of_two ? "a power of two " : "",
                                it.least, it.most),
                    context);
  }
  return program;
}

void refuse_settings(const SourceLocation& location, std::string reason,
                     const PassContext& context) {
  context.diagnostics.report(
      {Severity::Error, location, "impossible setting: " + std::move(reason), {}, "bad-setting"});
}

void remark_unused_settings(const Program& program, const PassContext& context) {
  for (const Setting& it : given_settings(context)) {
    bool is_taken = false;
    visit_stmts(program.host.body, [&](const Stmt& stmt) {
      is_taken |= stmt.as<Kernel>() && std::ranges::count(it.takers, stmt.as<Kernel>()->root) > 0;
    });
    if (is_taken) continue;
    context.diagnostics.remark(program.host.location,
                               fmt::format("no kernel takes the setting {}", it.name));
  }
}

}  // namespace heddle
