#include "generator/gpu/plan/records/plan_records.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <span>
#include <utility>

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/integers/bounds.h"
#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/plan/expand_short_loops.h"
#include "generator/gpu/plan/records/line_tiles.h"
#include "generator/gpu/plan/records/record_streams.h"
#include "generator/gpu/plan/records/turned_lines.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/gpu/plan/vector_plan.h"
#include "generator/parallelize/dots/find_dots.h"
#include "generator/parallelize/nests/kernel_pass.h"
#include "generator/parallelize/reductions/mark_sweeps.h"
#include "generator/target/thresholds/records.h"
#include "generator/target/thresholds/shared_tiles.h"
#include "generator/target/thresholds/teams.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;
using namespace thresholds;

// Whether a thread's own vectors move the nest's records as well as tiles would.
bool vectors_serve(const Nest& nest, const KernelSite& site) {
  Names names = site.names;
  const VectorPlan vectors =
      plan_vectors(with_short_loops_expanded(nest, names).value_or(nest), site.context.target);
  // Records that overlap are a window, whose several tiles would cost more to set up than they
  // save.
  const auto is_window = [](const Stream& it) { return it.fields > std::abs(it.stride); };
  if (std::ranges::any_of(vectors.streams, is_window)) return true;
  // Only a nest of one loop passes a thread's several vectors through a tile.
  const bool scatters = nest.loops.size() > 1;
  const auto is_served = [&](const Stream& it) {
    const int cells = it.cells(vectors.lanes);
    if (it.is_stored && scatters && cells >= least_staged_vectors * it.width) return false;
    return it.stride == 1 ||
           (!it.is_masked && cells * it.array.type.element_bytes() <= most_unstaged_record_bytes);
  };
  return vectors.stores_vectors() && std::ranges::all_of(vectors.streams, is_served);
}

// Records along one of the site's loops, within which all others are a thread's.
class RecordPlanner {
 public:
  RecordPlanner(const KernelSite& site, const Nest& nest, InnerLoops inner, const Function& host)
      : site_(site), inner_(std::move(inner)), it_(candidate_over(nest, RootOperation::Transpose)) {
    for (Stream& it : record_streams(nest, inner_, host)) {
      align(it);
      if (is_record(it)) streams_.push_back(std::move(it));
    }
  }

  std::optional<Candidate> run() {
    if (streams_.empty() || crosses() || !gains() || !choose_length() || !is_light()) return {};
    if (!(inner_.length() ? share_tiles() : size_tiles())) return {};
    if (it_.nest.loops.size() > 1 && !inner_.length()) {
      tests_.push_back(less(cast(index_type, named_constant("few_records", least_records_a_row)),
                            trip_count(axis_)));
    }
    for (const Expr& test : exclude_in_place(it_, inner_, site_.kernel)) tests_.push_back(test);
    it_.when = simplify(all_of(tests_));
    it_.plan.layout.then(&Layout::lanes, it_.inner_axis(), named_constant("threads", it_.threads));
    it_.plan.streams = streams_;
    it_.plan.name = "records";
    const bool is_row = it_.nest.loops.size() == site_.nest.loops.size();
    it_.label = !inner_.length() ? "records" : is_row ? "short_rows" : "short_records";
    it_.summary = "Each thread takes whole records, which pass through shared memory to coalesce.";
    if (!inner_.length() && most_steps() <= most_unrolled_record_steps)
      it_.nest.body = with_binding(it_.nest.body, Binding::Serial, Binding::Unrolled);
    return it_;
  }

 private:
  // Not a single cell, nor a window that slides, nor a table that outer loops keep in the cache.
  bool is_record(const Stream& it) const {
    const auto stride = stride_of(it, axis_.counter, inner_.domain());
    const auto cells = evaluate(it.record);
    if (!stride || *stride == 0 || cells == 1) return false;
    const auto moves = [&](const ForLoop& loop) { return uses(it.subscript, loop.counter); };
    if (!inner_.length() && !std::ranges::all_of(it_.nest.loops, moves)) return false;
    const auto apart = stride->as_constant();
    return !apart || (cells && std::abs(*apart) > 1 && *cells <= most_overlap * std::abs(*apart));
  }

  // Then a tile of two loops serves better.
  bool crosses() const {
    return !inner_.length() && std::ranges::any_of(streams_, [&](const Stream& it) {
      const int along = line_axis(it, it_.nest, inner_);
      return along != no_axis && along != it_.inner_axis();
    });
  }

  // Where the records' start and stride allow, the body moves their cells as vectors.
  void align(Stream& it) const {
    const int vector = target_.vector_bytes / it.array.type.element_bytes();
    const auto is_whole = [&](const auto& term) { return term.coefficient % vector == 0; };
    const Polynomial first(it.subscript);
    it.is_aligned = !inner_.length() && !it.is_masked && evaluate(it.record) >= vector &&
                    std::ranges::all_of(first.terms(), is_whole);
    it.width = it.is_aligned ? vector : word_cells(it, target_);
  }

  bool is_held(const Access& access) const {
    return std::ranges::any_of(streams_, [&](const Stream& it) { return holds(it, access); });
  }

  // Whether records of run-time length all lie close, but some are reversed or passed over.
  bool skips_records() const {
    if (!inner_.length()) return false;
    bool skips = false;
    for (const Stream& it : streams_) {
      const Polynomial stride = *stride_of(it, axis_.counter, inner_.domain());
      if (stride == *inner_.length()) continue;
      if (stride != *inner_.length() * -1 && stride != *inner_.length() * sparsest_line)
        return false;
      skips = true;
    }
    return skips;
  }

  // Whether the nest's other plans would fall short.
  bool gains() const {
    const auto sunk = std::span(site_.nest.loops).subspan(it_.nest.loops.size());
    const auto is_sunk = [&](const ForLoop& it) {
      return std::ranges::count(sunk, it.counter, &ForLoop::counter) > 0;
    };
    bool is_swept = false;   // A loop of the C's own walks a record.
    bool is_broken = false;  // The loops that were parallel do not.
    for (const Access& access : accesses_) {
      if (!is_held(access)) {
        const bool is_gathered = !sunk.empty() && access.index.uses(sunk.back().counter) &&
                                 motion_along(access, axis_.counter) != Motion::Still;
        if (is_gathered) return false;
        continue;
      }
      const std::vector<ForLoop> loops = inner_.around(access);
      for (const ForLoop& loop : loops) {
        const auto trips = evaluate(trip_count(loop));
        if (is_sunk(loop) || !access.index.uses(loop.counter)) continue;
        if (trips > longest_staged_row && loops.size() == 1) return false;
        is_swept |= !trips || (*trips > most_unshared_trips && !inner_.length());
      }
      if (sunk.empty() || inner_.length() || !access.index.uses(sunk.back().counter)) continue;
      const ForLoop& outer = site_.nest.loops.end()[-2];
      is_broken |= motion_along(access, sunk.back().counter) != Motion::Contiguous ||
                   (it_.nest.loops.size() == 1 && !runs_on(access, outer, sunk.back()));
    }
    return is_swept || is_broken || (sunk.size() == 1 && skips_records()) ||
           (sunk.empty() && !inner_.length() && !vectors_serve(site_.nest, site_));
  }

  int most_cells(const Stream& it) const {
    constexpr int64_t too_many = 1 << 20;
    const auto cells = inner_.at_length(Polynomial(it.record), length_);
    return static_cast<int>(std::clamp<int64_t>(cells.value_or(too_many), 1, too_many));
  }

  int64_t record_bytes() const {
    int64_t bytes = 0;
    for (const Stream& it : streams_) bytes += tile_bytes(it, most_cells(it));
    return bytes;
  }

  int64_t most_steps() const {
    int64_t steps = 1;
    for (const Access& it : accesses_) steps = std::max(steps, inner_.steps_of(it, length_));
    return steps;
  }

  // The longest for which enough records fit.
  bool choose_length() {
    const auto fits = [&] {
      return record_bytes() * least_tile_records <= most_record_tile_bytes &&
             most_steps() <= most_record_steps;
    };
    while (inner_.length() && length_ > most_unshared_trips && !fits()) --length_;
    return fits();
  }

  // Long loops that walk no record gain nothing, and need the cache that the tiles would take.
  bool is_light() const {
    bool has_long_loop = false;
    visit_stmts(it_.nest.body, [&](const Stmt& stmt) {
      const auto* loop = stmt.as<ForLoop>();
      if (!loop || evaluate(trip_count(*loop)).value_or(0) <= longest_staged_row) return;
      has_long_loop |= std::ranges::none_of(
          accesses_, [&](const Access& it) { return it.is_inside(loop->counter) && is_held(it); });
    });
    if (has_long_loop) return false;
    int64_t loads = 0;
    for (const Access& it : accesses_) loads += is_held(it) ? 0 : inner_.steps_of(it, length_);
    return loads <= most_loads_a_record_byte * record_bytes();
  }

  bool is_touched_once(const Stream& record) const {
    int64_t steps = 0;
    for (const Access& it : accesses_)
      steps += holds(record, it) ? inner_.steps_of(it, length_) : 0;
    return record.array.type.element_bytes() >= target_.bank_bytes && !record.is_masked &&
           steps <= most_cells(record);
  }

  Expr pitch_for(const Stream& it) {
    return pitch_of(it, it.record, *stride_of(it, axis_.counter, inner_.domain()), it_.launcher,
                    site_);
  }

  // Returns whether all the tiles fit.
  bool give_tiles(const Expr& rows, const std::vector<Expr>& pitches) {
    int bytes = 0;
    for (size_t at = 0; at < streams_.size(); ++at) {
      Stream& it = streams_[at];
      give_tile(it, 1, site_.names);
      it.layout.offsets = {{it_.inner_axis(), rows, constant(int_type, 1), pitches[at]}};
      bytes += tile_bytes(it, it.capacity);
    }
    return bytes <= target_.static_shared_bytes;
  }

  bool size_tiles() {
    const int bytes = static_cast<int>(record_bytes());
    const int fitting = static_cast<int>(std::bit_floor<unsigned>(most_record_tile_bytes / bytes));
    const int set = site_.context.tuning.threads;
    it_.threads = std::min(set > 0 ? set : record_block, fitting);
    const int each =
        std::clamp(record_tile_bytes / (bytes * it_.threads), 1, most_records_a_thread);
    const int rows = it_.threads * each;
    std::vector<Expr> pitches;
    for (Stream& it : streams_) {
      const Expr& pitch = pitches.emplace_back(pitch_for(it));
      const int most = static_cast<int>(evaluate(pitch).value_or(most_pitch(it, most_cells(it))));
      reserve(it, (rows - 1) * most + std::max(most, most_cells(it)), target_);
    }
    return give_tiles(named_constant(each > 1 ? "tile_records" : "threads", rows), pitches);
  }

  // The launcher gives a block as many rows as fit.
  bool share_tiles() {
    it_.threads = record_block;
    const int64_t longest_rows = std::clamp<int64_t>(row_tile_bytes / record_bytes(),
                                                     least_tile_records, most_longest_rows_a_tile);
    tests_ = inner_.have_trips();
    const auto limit_to = [&](const Polynomial& value, const std::string& name, int64_t most) {
      const Expr limit = cast(index_type, named_constant(name, most));
      tests_.push_back(binary(BinaryOp::LessEqual, value.to_expr(), limit));
    };
    limit_to(*inner_.length(), "short_row_cells", length_);
    std::vector<Expr> pitches;
    Expr rows;
    int grain = 1;
    for (Stream& it : streams_) {
      // Lines of vectors put four lanes on a bank, which a body that is this light can afford.
      if (is_touched_once(it)) it.width = target_.vector_bytes / it.array.type.element_bytes();
      const std::string stem = stem_of(it.array.name);
      const Polynomial run(it.record);
      if (!proves_nonnegative(run - 1, inner_.domain())) tests_.push_back(at_most(1, run));
      if (!run.as_constant() && !(run - *inner_.length()).as_constant())
        limit_to(run, stem + "_record", most_cells(it));
      const int cells = std::max(static_cast<int>(longest_rows) * most_pitch(it, most_cells(it)),
                                 least_row_tile_cells);
      reserve(it, cells + most_cells(it), target_);
      const Expr fitting =
          named_constant(stem + "_room", cells) / pitches.emplace_back(pitch_for(it));
      grain = std::max(grain, target_.vector_bytes / it.array.type.element_bytes());
      rows = rows ? minimum(rows, fitting) : fitting;
    }
    // Then all tiles are aligned as the first is.
    const Expr whole = rows / grain * grain;
    return give_tiles(chosen_by_launcher("tile_rows", whole, it_.launcher, site_.names), pitches);
  }

  const KernelSite& site_;
  const Target& target_ = site_.context.target;
  const InnerLoops inner_;
  Candidate it_;
  const ForLoop axis_ = it_.nest.loops.back();
  const std::vector<Access> accesses_ = accesses_in(it_.nest.to_block());
  std::vector<Stream> streams_;
  int length_ = longest_staged_row;
  std::vector<Expr> tests_;
};

// A dot's tiles would load them once for many iterations of the outer loop.
bool rereads_records(const Candidate& it) {
  return std::ranges::any_of(it.plan.streams, [&](const Stream& stream) {
    return std::ranges::any_of(
        it.nest.loops, [&](const ForLoop& loop) { return !uses(stream.subscript, loop.counter); });
  });
}

std::optional<Candidate> best_records(const KernelSite& site, const Function& host) {
  const Nest& whole = site.nest;
  if (whole.loops.empty() || !whole.is_rectangular() ||
      contains_stmt<Reduce, Evaluate, Dot>(whole.body) ||
      accesses_in(whole.body).size() > most_record_accesses)
    return {};
  Expr records = index_constant(1);
  for (auto end = whole.loops.begin(); end != whole.loops.end();) {
    records = records * trip_count(*end++);
    if (evaluate(records).value_or(least_tiled_records) < least_tiled_records) continue;
    const Block own = Nest{{end, whole.loops.end()}, whole.body}.to_block();
    const Nest nest{{whole.loops.begin(), end},
                    with_binding(own, Binding::Parallel, Binding::Serial)};
    const auto inner = InnerLoops::of(nest);
    auto it = inner ? RecordPlanner(site, nest, *inner, host).run() : std::nullopt;
    if (it) return rereads_records(*it) && holds_dots(whole, site.names) ? std::nullopt : it;
  }
  return {};
}

Block plan_kernel(KernelSite& site, const Program& program) {
  const bool is_open = !site.kernel.plan && site.kernel.root == RootOperation::None;
  auto it = is_open ? best_records(site, program.host) : std::nullopt;
  if (!it) return site.unchanged();
  // Such sums are sought in sweeps, to check their range.
  if (program.has_pooled_sums) it->nest.body = mark_sweeps(it->nest.body, false, site.names);
  KernelSite variant = site;
  if (!evaluate(it->when)) variant.kernel.label = site.label_for(it->label);
  const size_t heard = site.context.diagnostics.all().size();
  variant.remark("records pass through shared tiles");
  variant.kernel.remarks = remarks_at(site.location, heard, site.context);
  return either(it->when, launch_of(*it, variant), site.unchanged());
}

}  // namespace

Program plan_records(Program program, const PassContext& context) {
  return rewrite_kernels(program, context,
                         [&](KernelSite& site) { return plan_kernel(site, program); });
}

}  // namespace heddle
