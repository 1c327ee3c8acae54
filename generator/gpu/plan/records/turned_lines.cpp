#include "generator/gpu/plan/records/turned_lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "generator/analysis/integers/index_math.h"
#include "generator/gpu/plan/records/line_tiles.h"
#include "generator/gpu/plan/records/record_streams.h"
#include "generator/gpu/plan/shared_tiles.h"
#include "generator/target/thresholds/records.h"
#include "ir/intrinsics.h"
#include "ir/rewrite.h"
#include "ir/simplify.h"

namespace heddle {
namespace {

using namespace ir;
using namespace thresholds;

// A stream, and how it lies in the tile.
struct Lines {
  Stream stream;
  int along = no_axis;
  int step = 1;  // Cells from one record of a line to the next, or lengths of the inner loop.
};

class LineTurner {
 public:
  LineTurner(const Nest& nest, const InnerLoops& inner, const KernelSite& site)
      : site_(site), inner_(inner), it_(candidate_over(nest, RootOperation::Transpose)) {}

  std::optional<Candidate> run() {
    const auto is_fixed = [](const Lines& it) { return evaluate(it.stream.record).has_value(); };
    if (!find_lines() || (inner_.length() && std::ranges::any_of(lines_, is_fixed))) return {};
    int bytes = 0;
    for (const Lines& it : lines_) bytes += tile_bytes(it.stream, it.step);
    const int area = static_cast<int>(std::bit_floor<unsigned>(turning_tile_bytes / bytes));
    if (area < least_turning_points) return {};
    std::vector<Expr> tests = inner_.have_trips();
    if (inner_.length()) {
      const Expr length = inner_.length()->to_expr();
      const int most = std::min(longest_staged_row, area / side_of(area));
      tests.push_back(less(length, named_constant("short_record_cells", most)));
      length_ = chosen("length", length);
    }
    shape_tile(area);
    if (!give_tiles(area)) return {};

    const Expr threads = named_constant("threads", it_.threads = turning_block);
    const Expr bits = chosen("across_bits", call(int_type, Intrinsic::BitsAcross,
                                                 {sides_[stores_], sides_[loads_], threads}));
    it_.plan.layout.lanes = {{stores_, binary(BinaryOp::ShiftLeft, one_, bits), one_},
                             {loads_, binary(BinaryOp::ShiftRight, threads, bits), one_}};
    for (const Expr& test : exclude_in_place(it_, inner_, site_.kernel)) tests.push_back(test);
    if (!tests.empty()) it_.when = all_of(tests);
    if (it_.nest.loops.size() > 2)
      it_.is_idle = less(trips(stores_) * trips(loads_), index_constant(least_turned_plane));
    it_.label = length_ ? "short_records" : "narrow";
    it_.summary = "A tile a block, shaped to fit the loops, and turned in shared memory.";
    it_.remarks = {fmt::format("loads along '{}' pass through a shared tile", name_of(loads_))};
    return it_;
  }

 private:
  std::string name_of(int axis) const { return stem_of(it_.plan.axes[axis].name); }
  Expr trips(int axis) const { return trip_count(it_.nest.loops[axis]); }
  int other(int axis) const { return axis == stores_ ? loads_ : stores_; }

  std::optional<Polynomial> stride(const Stream& it, int axis) const {
    return stride_of(it, it_.plan.axes[axis], inner_.domain());
  }

  Expr chosen(const std::string& name, const Expr& value) {
    return chosen_by_launcher(name, value, it_.launcher, site_.names);
  }

  static Expr at_most(const Expr& count, const Expr& most) {
    return call(int_type, Intrinsic::TileSide, {count, most});
  }

  // Each view of a struct gets a tile of its own. Returns whether two loops have lines.
  bool find_lines() {
    for (Stream& it : record_streams(it_.nest, inner_, {})) {
      const int along = line_axis(it, it_.nest, inner_);
      if (along == no_axis) continue;
      const auto step = static_cast<int>(std::abs(stride(it, along)->as_constant().value_or(1)));
      if (evaluate(it.record) > step) continue;
      it.is_masked |= it.is_stored && evaluate(it.record).value_or(step) < step;
      it.width = site_.context.target.vector_bytes / it.array.type.element_bytes();
      if (it.is_stored && !has_stored()) stores_ = along;
      lines_.push_back({std::move(it), along, step});
    }
    const auto moves_across = [&](const Lines& it, int axis) {
      return stride(it.stream, axis).value_or(0) != 0;
    };
    const auto crossing = std::ranges::find_if(
        lines_, [&](const Lines& it) { return it.along != stores_ && moves_across(it, stores_); });
    if (crossing == lines_.end()) return false;
    loads_ = crossing->along;
    std::erase_if(lines_, [&](const Lines& it) {
      return (it.along != stores_ && it.along != loads_) || !moves_across(it, other(it.along));
    });
    return true;
  }

  bool has_stored() const {
    return std::ranges::any_of(lines_, [](const Lines& it) { return it.stream.is_stored; });
  }

  // Memory punishes a short run of stores more than one of loads, so that side is the longer.
  static int side_of(int area) { return 1 << (std::bit_width<unsigned>(area) / 2); }

  Expr step_of(const Lines& it) const { return length_ ? length_ : constant(int_type, it.step); }

  void shape_tile(int area) {
    const Expr cells = named_constant("tile_points", area);
    const Expr points = length_ ? chosen("points", cells / length_) : cells;
    const int side = side_of(area) / (length_ ? 2 : 1);
    const Expr few = length_ ? points / side : constant(int_type, area / side * 3 / 2);
    const Expr most = select(less(trips(loads_), few), cast(int_type, points / trips(loads_)),
                             named_constant("tile_side", side));
    sides_[stores_] = chosen("most_" + name_of(stores_), at_most(trips(stores_), most));
    sides_[loads_] =
        chosen("most_" + name_of(loads_), at_most(trips(loads_), points / sides_[stores_]));
  }

  // Where lines are padded, fewer may fit. Returns whether all the tiles do.
  bool give_tiles(int area) {
    std::map<int, Expr> fitting = sides_;
    std::vector<Expr> pitches;
    int bytes = 0;
    for (Lines& it : lines_) {
      const int across = other(it.along);
      const Expr run = simplify(sides_[it.along] * step_of(it));
      pitches.push_back(pitch_of(it.stream, run, *stride(it.stream, across), it_.launcher, site_));
      const int room = area * it.step + area * it.step / turning_padding_share;
      if (most_pitch(it.stream, area * it.step) > room) return false;
      reserve(it.stream, room, site_.context.target);
      const Expr lines =
          named_constant(stem_of(it.stream.array.name) + "_room", room) / pitches.back();
      fitting[across] = at_most(fitting[across], lines);
      bytes += tile_bytes(it.stream, it.stream.capacity);
    }
    for (auto& [axis, side] : sides_) side = chosen("tile_" + name_of(axis), fitting[axis]);
    for (size_t at = 0; at < lines_.size(); ++at) {
      auto& [stream, along, step] = lines_[at];
      give_tile(stream, 1, site_.names);
      stream.layout.offsets = {{along, sides_[along], one_, step_of(lines_[at])},
                               {other(along), sides_[other(along)], one_, pitches[at]}};
      it_.plan.streams.push_back(stream);
    }
    return bytes <= site_.context.target.static_shared_bytes;
  }

  const KernelSite& site_;
  const InnerLoops& inner_;
  const Expr one_ = constant(int_type, 1);
  Candidate it_;
  std::vector<Lines> lines_;
  int stores_ = it_.inner_axis();  // The tile's two axes.
  int loads_ = no_axis;
  Expr length_;                // Of records, where the launcher knows it.
  std::map<int, Expr> sides_;  // By axis.
};

}  // namespace

int line_axis(const Stream& record, const Nest& nest, const InnerLoops& inner) {
  const auto cells = evaluate(record.record);
  const Polynomial length(record.record);
  for (int axis = static_cast<int>(nest.loops.size()); axis-- > 0;) {
    const Polynomial stride =
        stride_of(record, nest.loops[axis].counter, inner.domain()).value_or(0);
    const int64_t step = std::abs(stride.as_constant().value_or(0));
    if (cells ? step > 0 && step <= sparsest_line * *cells && *cells <= most_overlap * step
              : length == inner.length() && (stride == length || stride == 0 - length))
      return axis;
  }
  return no_axis;
}

std::optional<Candidate> turned_lines(const Nest& nest, const KernelSite& site) {
  if (nest.loops.size() < 2 || !nest.is_rectangular() ||
      contains_stmt<Reduce, Evaluate, Dot>(nest.body))
    return {};
  const auto inner = InnerLoops::of(nest);
  if (!inner) return {};
  const std::vector<Access> accesses = accesses_in(nest.to_block());
  const auto is_long = [&](const Access& it) {
    return inner->steps_of(it, longest_staged_row) > longest_staged_row;
  };
  if (accesses.size() > most_record_accesses || std::ranges::any_of(accesses, is_long)) return {};
  return LineTurner(nest, *inner, site).run();
}

std::optional<Candidate> turned_records(Nest nest, const KernelSite& site) {
  ForLoop cells = nest.loops.back();
  if (evaluate(trip_count(cells))) return {};
  cells.binding = Binding::Serial;
  nest.body = Nest{{cells}, nest.body}.to_block();
  nest.loops.pop_back();
  auto it = turned_lines(nest, site);
  if (!it) return {};
  it->plan.name = "transpose";
  if (it->is_idle) it->when = all_of({it->when, unary(UnaryOp::Not, it->is_idle)});
  return it;
}

}  // namespace heddle
