#include "generator/tools/compile/drop_in_text.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "generator/cpu/written_spans.h"
#include "generator/footprint/footprint.h"
#include "generator/footprint/rows.h"
#include "generator/normalize/count_loops.h"
#include "generator/normalize/widen_subscripts.h"
#include "generator/tools/compile/choose_regions.h"
#include "generator/tools/compile/compile_selected.h"
#include "generator/tools/compile/estimate_work.h"
#include "generator/tools/compile/slow_paths.h"
#include "generator/tools/compile/target_files.h"
#include "generator/tools/harness/self_contained.h"
#include "ir/checks.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

// A loop is not counted if a store might change its bound. But a footprint is abandoned if a cell
// that it has peeked at is written, so it may take the bounds as they are.
std::optional<ir::Function> hulls_of(const Compiled& compiled, const Options& options,
                                     FloatSums sums, Diagnostics& said) {
  ir::Program program = compiled.normal;
  if (ir::contains_stmt<ir::While>(program.host.body) &&
      !footprint::follows_rows(program.host.body)) {
    Diagnostics unheard;
    program = count_loops(program, {*options.target, unheard, false, /*assume_no_overlap=*/true});
    program = widen_subscripts(program, {*options.target, unheard});
  }
  return quick_footprint_of(program.host, said, sums);
}

// Named after its own code, so that an edit elsewhere leaves the name alone.
std::string entry_for(DropInRegion region, const Options& options) {
  region.entry = "entry";
  return fmt::format("heddle_{}_{:016x}", region.program.host.name,
                     llvm::xxh3_64bits(emit_drop_in({region}, style_of(options), *options.target)));
}

// Whether it does more with a float than move it.
bool computes_floats(const ir::Function& function) {
  const auto is_float = [](const ir::Expr& it) { return it.type().is_float(); };
  return ir::any_expr(function.body, [&](const ir::Expr& it) {
    const bool computes = it.as<ir::Binary>() || it.as<ir::Cast>() || it.as<ir::Call>();
    return computes && (is_float(it) || llvm::any_of(ir::operands_of(it), is_float));
  });
}

// A whole source file as the end of another: its includes first, then its code in a namespace,
// where its helpers do not clash with the other's. Launchers have C linkage, and so keep their
// names.
std::string as_appendix(const std::string& source) {
  std::string includes;
  std::string code;
  for (const llvm::StringRef line : llvm::split(source, '\n')) {
    if (line == llvm::StringRef(generated_first_line) || (line.empty() && code.empty())) continue;
    (line.starts_with("#include") ? includes : code) += line.str() + '\n';
  }
  return fmt::format("\n{}\nnamespace heddle_launchers {{\n\n{}}}  // namespace heddle_launchers\n",
                     includes, code);
}

class RegionCompiler {
 public:
  RegionCompiler(const Translation& translation, const Options& options, Diagnostics& diagnostics)
      : translation_(translation), options_(options), diagnostics_(diagnostics) {}

  DropIn compile() && {
    drop_in_.calls.resize(translation_.inputs.size());
    const auto chosen = choose_regions(translation_, [&](const Piece& piece, const Piece& whole) {
      return attempt(piece, whole);
    });
    for (const ChosenPiece& it : chosen) add(it);
    drop_in_.listed = listed_functions(translation_, chosen);
    // With no region there is no runtime to hear them.
    for (const InputFile& input : translation_.inputs)
      drop_in_.announcements.push_back(drop_in_.regions.empty() ? HostEdits{}
                                                                : input.announcements);
    return std::move(drop_in_);
  }

 private:
  struct Attempt {
    std::optional<Compiled> compiled;
    std::optional<ir::Function> footprint;
    Diagnostics said;
  };

  // The CPU works on the arrays where they lie.
  std::optional<ir::Function> footprint_for(const Compiled& compiled, Diagnostics& said) const {
    const ir::Function& normal = compiled.normal.host;
    if (options_.target->platform != Platform::Cpu)
      return hulls_of(compiled, options_, FloatSums::Regrouped, said);
    if (Diagnostics unheard; footprint::follows_rows(normal.body)) {
      const auto cells = footprint_of(normal, unheard);
      if (auto writes = cells ? footprint::surveyed_writes(*cells) : std::nullopt) return writes;
    }
    // What may have to be undone includes the restricted arrays.
    return written_spans(ir::may_fail_late(compiled.lowered.host) ? with_plain_parameters(normal)
                                                                  : normal);
  }

  // `piece` is `whole`, or one of its parts.
  Fitness attempt(const Piece& piece, const Piece& whole) {
    ir::Function function = *piece.function;
    function.name = translation_.selected[whole.owner];
    auto& [compiled, footprint, said] = attempts_[&piece];
    compiled = compile_region(function, whole.tuning, options_, translation_.partial, said);
    footprint = compiled ? footprint_for(*compiled, said) : std::nullopt;
    if (compiled && !footprint) {
      if (auto it = with_sums_in_order(function, whole.tuning, compiled->normal.host, options_)) {
        compiled = std::move(it->compiled);
        footprint = std::move(it->footprint);
        said = std::move(it->said);
      }
    }
    return compiled ? fitness_of(*compiled, footprint.has_value(), said.all()) : Fitness();
  }

  void add(const ChosenPiece& chosen) {
    const Piece& piece = *chosen.piece;
    const Piece& whole = *chosen.whole;
    const ir::Function& function = *piece.function;
    const auto& [compiled, footprint, said] = attempts_.at(&piece);
    for (const Diagnostic& it : chosen.gets_call ? said.all() : as_left_on_host(said.all(), whole))
      diagnostics_.report(it);
    drop_in_.prefers_host |= compiled && !chosen.gets_call;
    if (!compiled || !chosen.gets_call) return;

    DropInRegion region{
        .program = compiled->lowered,
        .footprint = footprint ? *footprint : footprint_without_hulls(compiled->normal.host),
        .computes_floats = computes_floats(function),
        .requires_parallel = options_.require_parallel,
        .is_in_loop = is_in_host_loop(whole, translation_.inputs)};
    if (options_.target->platform != Platform::Cpu)
      region.estimate = estimate_work(*compiled, region.footprint);
    region.entry = entry_for(region, options_);
    PlaceTable table{region.entry + "_places", {short_place(function.location)}};
    region.program = with_slow_paths_handled(std::move(region.program), compiled->slow_kernels,
                                             {&table, options_.require_parallel}, *options_.target);
    drop_in_.calls[whole.input].push_back(
        {region.entry, *piece.call_site, region.computes_floats, table.places});
    if (entries_.insert(region.entry).second) drop_in_.regions.push_back(std::move(region));
  }

  const Translation& translation_;
  const Options& options_;
  Diagnostics& diagnostics_;
  std::map<const Piece*, Attempt> attempts_;
  DropIn drop_in_;
  std::set<std::string> entries_;
};

}  // namespace

std::optional<Foreseen> with_sums_in_order(const ir::Function& function, const Tuning& tuning,
                                           const ir::Function& normal, Options options) {
  Diagnostics said;
  if (!footprint_of(normal, said, FloatSums::InOrder)) return {};
  options.strict_fp = true;
  auto compiled = compile_region(function, tuning, options, /*partial=*/true, said);
  if (!compiled || llvm::is_contained(ir::mapped(said.all(), &Diagnostic::code), "one-thread"))
    return {};
  auto footprint = hulls_of(*compiled, options, FloatSums::InOrder, said);
  if (!footprint) return {};
  return Foreseen{std::move(*compiled), std::move(*footprint), std::move(said)};
}

DropIn compile_drop_in(const Translation& translation, const Options& options,
                       Diagnostics& diagnostics) {
  return RegionCompiler(translation, options, diagnostics).compile();
}

std::string drop_in_file(const DropIn& drop_in, const std::vector<ir::Program>& launchers,
                         const Options& options) {
  const Platform platform = options.target->platform;
  const std::vector<ir::Program> sharing =
      options.helpers.empty() ? std::vector<ir::Program>() : launchers;
  std::string text = self_contained(
      emit_drop_in(drop_in.regions, style_of(options), *options.target, sharing), platform);
  if (platform == Platform::Cuda) {
    text.insert(text.find('\n') + 1,
                "#ifdef __NVCC_DIAG_PRAGMA_SUPPORT__\n"
                "#pragma nv_diag_suppress 177  // A file may need only part of the runtime.\n"
                "#endif\n");
  }
  text += "\n// Another file may hold the same code, and so the same entry.\n";
  for (const DropInRegion& region : drop_in.regions) {
    text += fmt::format("#pragma weak {}\n", region.entry);
  }
  return launchers.empty() ? text : text + as_appendix(emit_source(launchers, options));
}

std::string drop_in_user_file(const InputFile& input, const std::vector<DropInCall>& calls,
                              const HostEdits& announcements) {
  const ir::SourceFile without_folder{std::filesystem::path(input.source->name).filename().string(),
                                      input.source->text};
  return fmt::format("{}{}{}", generated_first_line, line_end_of(without_folder),
                     input.prologue +
                         insert_calls(without_folder, input.language, calls, announcements) +
                         input.epilogue);
}

}  // namespace heddle
