#include "generator/gpu/plan/records/record_streams.h"

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "generator/analysis/certain_cells.h"
#include "generator/analysis/integers/bounds.h"
#include "ir/rewrite.h"

namespace heddle {
namespace {

using namespace ir;

// A run of `size` cells, which loops repeat further on.
struct Runs {
  struct Step {
    Polynomial cells, trips;
    bool operator==(const Step&) const = default;
  };

  Polynomial start, size;
  std::vector<Step> steps;

  Polynomial end() const {
    Polynomial last = start + size;
    for (const Step& step : steps) last = last + step.cells * (step.trips - 1);
    return last;
  }

  // Repeats that leave no gap are one run.
  void close_up() {
    const auto step = std::ranges::find(steps, size, &Step::cells);
    if (step == steps.end()) return;
    size = size * step->trips;
    steps.erase(step);
    close_up();
  }
};

// Nothing unless the loops around the access are fixed, and move it evenly.
std::optional<Runs> runs_of(const Access& access, const Polynomial& offset, int size,
                            const InnerLoops& inner) {
  Runs runs{offset, size};
  for (const ForLoop& loop : inner.around(access)) {
    const auto slope = offset.slope(loop.counter);
    if (!inner.is_fixed(loop) || !slope || !inner.follows_length(*slope)) return {};
    const bool rises = proves_nonnegative(*slope, inner.domain());
    if (!rises && !proves_nonnegative(0 - *slope, inner.domain())) return {};
    const Polynomial first(rises ? loop.begin : loop.end - 1);
    runs.start = runs.start + *slope * (first - Polynomial(loop.counter));
    if (*slope != 0)
      runs.steps.push_back({rises ? *slope : 0 - *slope, Polynomial(trip_count(loop))});
  }
  runs.close_up();
  return inner.follows_length(runs.start) ? std::optional(runs) : std::nullopt;
}

// Whether the runs together leave no gap from `start` to `end`.
bool cover(std::vector<Runs> all, const Polynomial& start, const Polynomial& end) {
  for (size_t at = 0; at < all.size();) {
    const Polynomial after = all[at].start + all[at].size;
    const auto next = std::ranges::find_if(
        all, [&](const Runs& it) { return it.start == after && it.steps == all[at].steps; });
    if (next == all.end() || all[at].size == 0) {
      ++at;
      continue;
    }
    all[at].size = all[at].size + next->size;
    const size_t steps = all[at].steps.size();
    all[at].close_up();
    const size_t gone = next - all.begin();
    at = all[at].steps.size() < steps ? 0 : at - (gone < at ? 1 : 0);
    all.erase(next);
  }
  return std::ranges::any_of(all, [&](const Runs& it) {
    return it.steps.empty() && it.start == start && it.start + it.size == end;
  });
}

// The offset in the first or last trip of all loops around the access, if each then has one. A
// triangle has such corners too.
std::optional<Polynomial> corner_of(const Access& access, const Polynomial& offset, bool is_last,
                                    const InnerLoops& inner) {
  Substitution corner;
  for (const ForLoop& loop : inner.around(access)) {
    if (!proves_nonnegative(Polynomial(substitute(trip_count(loop), corner)) - 1, inner.domain()))
      return {};
    corner[loop.counter.name] = substitute(is_last ? loop.end - 1 : loop.begin, corner);
  }
  return Polynomial(substitute(offset.to_expr(), corner));
}

bool share_a_loop(const Access& a, const Access& b, const InnerLoops& inner) {
  return std::ranges::any_of(inner.around(a),
                             [&](const ForLoop& it) { return b.is_inside(it.counter); });
}

// An access, and where it lies in its record.
struct Member {
  Access access;
  Polynomial start, end;
  std::optional<Runs> certain;  // If every iteration touches these cells in the access's way.
  bool ends_exist = false;      // Every iteration touches the first cell and the last.
};

// The accesses to one array or struct that differ only in their place in a record.
struct Group {
  Polynomial base;
  std::vector<Member> members;
  bool is_bounded = true;
};

class RecordFinder {
 public:
  RecordFinder(const Nest& nest, const InnerLoops& inner, Var unit)
      : nest_(nest), inner_(inner), unit_(std::move(unit)) {}

  std::vector<Stream> run(const std::vector<Access>& accesses) const {
    std::vector<Group> groups;
    for (const Access& access : accesses) add(access, groups);
    if (groups.size() > 1 && std::ranges::any_of(accesses, &Access::is_write)) return {};
    std::vector<Stream> streams;
    for (const Group& group : groups) {
      if (auto stream = stream_of(group)) streams.push_back(std::move(*stream));
    }
    return streams;
  }

 private:
  void add(const Access& access, std::vector<Group>& groups) const {
    const int size = access.array.type.element_bytes() / unit_.type.element_bytes();
    const Polynomial index = access.index * size;
    Polynomial offset;
    for (const auto& term : index.terms()) {
      if (std::ranges::all_of(term.factors, [&](const Expr& it) { return inner_.is_inner(it); }))
        offset = offset + Polynomial(term);
    }
    const Polynomial base = index - offset;
    auto group = std::ranges::find(groups, base, &Group::base);
    if (group == groups.end()) group = groups.insert(group, {base});
    const Expr first = base.to_expr();
    const auto fits = [&](const auto& it) { return it && inner_.follows_length(*it); };
    const auto runs = runs_of(access, offset, size, inner_);
    const auto low = runs ? runs->start : bound(offset, access.domain, Side::Lower);
    const auto high = runs ? runs->end() : bound(offset + size, access.domain, Side::Upper);
    group->is_bounded &= fits(low) && fits(high) && access.domain.is_static(access.subscript) &&
                         !uses_any(first, own_) && without_traps(first) == first;
    if (!group->is_bounded) return;
    const bool is_certain =
        !access.is_conditional ||
        (access.is_write ? always_stores(nest_.body, access) : always_touches(nest_.body, access));
    const bool ends_exist = runs ? is_certain
                                 : !access.is_conditional &&
                                       corner_of(access, offset, false, inner_) == low &&
                                       corner_of(access, offset + size, true, inner_) == high;
    group->members.push_back({access, *low, *high, is_certain ? runs : std::nullopt, ends_exist});
  }

  // The furthest end of any member, on one side.
  std::optional<Polynomial> limit_of(const Group& group, Side side, bool must_exist) const {
    const auto end_of = [&](const Member& it) {
      return side == Side::Upper ? it.end : 0 - it.start;
    };
    std::optional<Polynomial> limit;
    for (const Member& it : group.members) {
      if ((it.ends_exist || !must_exist) &&
          (!limit || proves_nonnegative(end_of(it) - *limit, inner_.domain())))
        limit = end_of(it);
    }
    const auto is_inside = [&](const Member& it) {
      return proves_nonnegative(*limit - end_of(it), inner_.domain());
    };
    if (!limit || !std::ranges::all_of(group.members, is_inside)) return {};
    return side == Side::Upper ? *limit : 0 - *limit;
  }

  static bool store_all(std::span<const Member> members, const Polynomial& start,
                        const Polynomial& end, const auto& counts) {
    std::vector<Runs> stored;
    for (const Member& it : members) {
      if (it.access.is_write && it.certain && counts(it.access)) stored.push_back(*it.certain);
    }
    return cover(std::move(stored), start, end);
  }

  // Whether a load may see a value from before the iteration.
  bool needs_old_values(std::span<const Member> members) const {
    for (size_t at = 0; at < members.size(); ++at) {
      const Member& load = members[at];
      const auto feeds = [&](const Member& it) {
        return it.access.is_write && !it.access.is_conditional &&
               it.access.array == load.access.array && it.access.index == load.access.index &&
               it.access.domain.counters() == load.access.domain.counters();
      };
      const auto is_over = [&](const Access& it) {
        return !it.is_conditional && !share_a_loop(it, load.access, inner_);
      };
      if (!load.access.is_write && std::ranges::none_of(members.first(at), feeds) &&
          !store_all(members.first(at), load.start, load.end, is_over))
        return true;
    }
    return false;
  }

  std::optional<Stream> stream_of(const Group& group) const {
    if (!group.is_bounded) return {};
    Stream stream{.array = unit_, .is_loaded = needs_old_values(group.members)};
    const auto start = limit_of(group, Side::Lower, stream.is_loaded);
    const auto end = limit_of(group, Side::Upper, stream.is_loaded);
    if (!start || !end) return {};
    stream.subscript = (group.base + *start).to_expr();
    stream.record = (*end - *start).to_expr();
    for (const Member& it : group.members) {
      stream.is_stored |= it.access.is_write;
      if (!holds(stream, it.access))
        stream.members.push_back({it.access.array, {it.access.subscript}});
      if (it.access.array != unit_ && !start->as_constant()) return {};
    }
    stream.is_masked = stream.is_stored &&
                       !store_all(group.members, *start, *end, [](const Access&) { return true; });
    return stream;
  }

  const Nest& nest_;
  const InnerLoops& inner_;
  const Var unit_;
  const VarSet own_ = declared_vars(nest_.body);
};

// What an array is a view of, or else its own name.
std::pair<bool, std::string> whole_of(const Var& array, const Function& host) {
  const auto it = std::ranges::find(host.parameters, array, &Parameter::var);
  const bool is_view = it != host.parameters.end() && !it->view_of.empty();
  return {is_view, is_view ? it->view_of : array.name};
}

}  // namespace

std::vector<Stream> record_streams(const Nest& nest, const InnerLoops& inner,
                                   const Function& host) {
  std::map<std::pair<bool, std::string>, std::vector<Access>> wholes;
  for (const Access& it : accesses_in(nest.to_block())) {
    if (std::ranges::count(host.tables, it.array, &ConstantTable::array) == 0)
      wholes[whole_of(it.array, host)].push_back(it);
  }
  std::vector<Stream> streams;
  for (const auto& [name, accesses] : wholes) {
    // Where it is written, the pointer must allow that.
    const bool is_written = std::ranges::any_of(accesses, &Access::is_write);
    const Access& narrowest = *std::ranges::min_element(
        accesses, {}, [](const Access& it) { return it.array.type.element_bytes(); });
    if (is_written && narrowest.array.type.read_only) continue;
    for (Stream& it : RecordFinder(nest, inner, narrowest.array).run(accesses))
      streams.push_back(std::move(it));
  }
  return streams;
}

bool holds(const Stream& record, const Access& access) {
  return std::ranges::count(record.members, Load{access.array, {access.subscript}}) > 0;
}

bool loads_old_values(const Var& input, const Var& output, const std::vector<Access>& accesses,
                      const InnerLoops& inner) {
  for (const Access& load : accesses) {
    for (const Access& store : accesses) {
      if (load.array != input || store.array != output || !store.is_write) continue;
      if (!share_a_loop(load, store, inner)) {
        const auto gap = (load.index - store.index).as_constant();
        const bool are_single = inner.around(load).empty() && inner.around(store).empty();
        if (&store < &load && (!are_single || gap.value_or(0) == 0)) return false;
        continue;
      }
      // Each trip must have a cell of its own, and load it first.
      const std::vector<ForLoop> loops = inner.around(store);
      const auto slope = store.index.slope(loops.front().counter);
      if (loops.size() > 1 || inner.around(load).size() > 1 || !slope || !slope->as_constant() ||
          *slope == 0 || load.index.slope(loops.front().counter) != slope)
        return false;
      const auto gap = (load.index - store.index).as_constant();
      if (!gap || (*gap % *slope->as_constant() == 0 && (*gap != 0 || &store < &load)))
        return false;
    }
  }
  return true;
}

}  // namespace heddle
