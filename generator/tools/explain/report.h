// All that `heddle explain` has to say, as plain data. docs/explain.md gives its meaning.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "generator/analysis/lanes/lane_accesses.h"
#include "generator/frontend/frontend.h"
#include "generator/support/diagnostics.h"
#include "generator/target/target.h"
#include "ir/plan.h"
#include "ir/program.h"

namespace heddle::explain {

// Tells places apart by name, since each parse has its own copy of a file.
using Place = std::tuple<std::string, int, int>;
Place place_of(const ir::SourceLocation& location);

enum class Verdict : uint8_t { Parallel, Reduction, Scan, Serial, Host, Removed, Reordered };

// Who takes a loop's iterations, from the most parallel.
// clang-format off
enum class Runner : uint8_t {
  Threads, Team, Lanes, Tiles, EachThread, OneThread, Launcher, Host, Nobody,
};
// clang-format on

struct Accumulation {
  std::string into;
  std::string operation;
  bool is_atomic = false;

  bool operator==(const Accumulation&) const = default;
};

struct LoopReport {
  ir::SourceLocation location;
  int last_line = 0;
  std::string function;
  std::string counter;  // Empty unless its trips are counted.
  Verdict verdict = Verdict::Host;
  Runner runner = Runner::Host;
  std::vector<Accumulation> accumulations;
  std::vector<Note> notes;
  bool needs_drop_in = false;
  std::vector<size_t> launchers;  // Places in Report::launchers.
  std::optional<Verdict> if_selected;
  std::optional<Verdict> in_launcher;      // Where that of 'heddle gen' differs from 'heddle run'.
  std::vector<std::string> one_thread_if;  // Any one of these fails its last guard.
};

// What keeps a nest from running in parallel.
struct Change {
  ir::SourceLocation location;
  std::string reason, advice;
};

// A loop, and those inside it that share its fate.
struct NestReport {
  ir::SourceLocation location;
  std::string function;
  Runner runner{};  // Threads stands for all the parallel ones.
  std::optional<Change> change;
  double share = 0;  // Of the likely work.
  std::vector<std::string> one_thread_if;
};

bool say_the_same(const LoopReport& a, const LoopReport& b);

// How much of a loop a block takes at a time. What the launcher chooses has no number.
struct LoopShare {
  std::string counter;
  std::optional<int64_t> tile, warps, lanes, registers;
  std::string text;  // Empty where that is one iteration.
};

struct ArrayRoute {
  std::string array;
  std::string_view route;
  int width = 0;  // In bytes.
  std::string text;

  bool operator==(const ArrayRoute&) const = default;
};

struct PlanReport {
  std::vector<LoopShare> loops;
  std::vector<ArrayRoute> arrays;
  int stages = 1;
};

// One place in a kernel's text.
struct AccessSite {
  std::string array;
  std::string text;
  Action action{};
  int width = 0;    // Bytes that a lane moves in one instruction,
  int bytes = 0;    // and in all.
  size_t line = 0;  // In the listing, from 1.
};

inline constexpr int sector_bytes = 32;

// Of one warp, over all alignments of the array.
struct Sectors {
  std::optional<int> least, most;
  int needed = 0;           // If the same bytes lay side by side.
  std::string why;          // A figure is missing.
  bool is_clamped = false;  // The figures hold away from the array's edges.
};

struct GlobalAccess {
  AccessSite site;
  int lanes = 0;  // That take part.
  Sectors sectors;
};

struct BankUse {
  AccessSite site;
  std::optional<int> degree;  // Turns of the busiest bank.
  // The worst warp: each lane's byte offset or idle_lane, and the lanes that are served together.
  std::vector<int64_t> offsets;
  std::vector<std::vector<int>> phases;
};

struct LaunchReport {
  std::vector<std::string> guard;  // What makes the kernel's order safe or, negated, needed.
  std::vector<std::string> when;   // Its other conditions, and the launcher's loops.
  std::string grid, block;
  std::vector<std::pair<std::string, std::string>> definitions;  // Of the launcher's own names.
  bool is_shaped_at_run_time = false;
};

using SizeList = std::vector<std::pair<std::string, double>>;

// What the cost model expects of one launch.
struct Forecast {
  SizeList sizes;
  double seconds = 0;
  std::string_view limit;
  bool guesses_trips = false;
  std::vector<std::pair<std::string_view, double>> limits;  // The seconds of each alone.
};

struct KernelReport {
  std::string name;
  std::string summary;
  ir::SourceLocation location;
  LaunchReport launch;
  int threads = 0;  // The most in a block.
  int64_t shared_bytes = 0;
  std::optional<PlanReport> plan;
  std::string_view planner;
  std::vector<ir::Rival> rivals;
  std::optional<Forecast> forecast;
  std::optional<double> launches;  // For the launcher's `arguments`, if they decide it.
  std::vector<ir::Remark> rewrites;
  std::vector<GlobalAccess> global;
  std::vector<BankUse> shared;
  size_t first_line = 0, last_line = 0;  // In the listing.
};

struct ListingLine {
  std::string text;
  std::vector<ir::SourceLocation> origins;
};

// How `heddle gen` comes to write a launcher.
enum class Route : uint8_t { Public, NeedsName, DropIn };

struct LauncherReport {
  std::string name;
  ir::SourceLocation location;
  Route route{};
  std::vector<ir::Caveat> caveats;
  std::vector<KernelReport> kernels;
  std::vector<ListingLine> listing;
  std::vector<std::string> scalars;   // Its parameters that --arg may set.
  std::optional<SizeList> arguments;  // Under --arg: those, and typical sizes for the rest.
};

struct Report {
  const Target* target = nullptr;
  std::vector<InputFile> inputs;
  std::vector<LoopReport> loops;
  std::vector<LauncherReport> launchers;
  std::vector<Diagnostic> messages;  // What `heddle gen --partial` would print.
  std::vector<NestReport> summary;
  bool needs_partial = false;  // Without it, `heddle run` stops at a refusal.
};

// As the JSON spells them.
std::string_view name_of(Verdict verdict);
std::string_view name_of(Runner runner);
std::string_view name_of(Action action);
std::string_view name_of(Route route);

// The phrases that the text and the page share.
std::string headline(const LoopReport& loop);  // "reduction of 'sum' by +"
std::string_view describe(Runner runner);
std::string_view describe(Route route);
std::string describe(const Sectors& sectors);
std::string describe(const BankUse& use);
std::vector<std::string> describe(const std::optional<PlanReport>& plan);
std::vector<std::string> describe_cost(const KernelReport& kernel);
// What the arguments launch. Empty without any.
std::vector<std::string> describe_call(const LauncherReport& launcher);
std::string describe_block(const KernelReport& kernel);
inline constexpr std::string_view drop_in_only =
    "only under --drop-in or 'heddle run', since its function has host code";

// A refusal, as the reasons for a loop's verdict.
std::vector<Note> as_notes(const Diagnostic& refusal);

std::string as_text(const Report& report);
std::string as_json(const Report& report);
std::string as_html(const Report& report);

// Opens the page. A file that starts otherwise is the user's, and is never replaced.
inline constexpr std::string_view page_first_line =
    "<!DOCTYPE html><!-- Generated by heddle. Do not edit. -->";

}  // namespace heddle::explain
