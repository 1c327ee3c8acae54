#include "generator/gpu/plan/vector_streams.h"

#include <algorithm>

#include "generator/analysis/axis_facts.h"
#include "generator/analysis/certain_cells.h"
#include "generator/target/thresholds/elements.h"

namespace heddle {
namespace {

using namespace ir;

// Accesses at constant distances from one another, in the order of the text.
struct Group {
  int stride = 1;
  std::vector<Access> accesses;

  int64_t offset_of(const Access& access) const {
    return *(access.index - accesses.front().index).as_constant();
  }

  auto ends() const {
    return std::ranges::minmax_element(accesses, {},
                                       [&](const Access& it) { return offset_of(it); });
  }

  bool is_near(const Access& access) const {
    if (!(access.index - accesses.front().index).as_constant()) return false;
    const int64_t gap = std::max<int64_t>(std::abs(stride), thresholds::widest_field_gap);
    const int64_t offset = offset_of(access);
    const auto [first, last] = ends();
    return offset >= offset_of(*first) - gap && offset <= offset_of(*last) + gap;
  }

  // Whether a load may see a value from before the iteration.
  bool needs_old_values() const {
    for (auto load = accesses.begin(); load != accesses.end(); ++load) {
      const auto overwrites = [&](const Access& it) {
        return it.is_write && !it.is_conditional && it.index == load->index;
      };
      if (!load->is_write && std::none_of(accesses.begin(), load, overwrites)) return true;
    }
    return false;
  }

  int count_cells(const auto& test) const {
    std::vector<int64_t> offsets;
    for (const Access& access : accesses) {
      if (test(access)) offsets.push_back(offset_of(access));
    }
    std::ranges::sort(offsets);
    return static_cast<int>(std::ranges::unique(offsets).begin() - offsets.begin());
  }
};

std::vector<Group> groups_of(const std::vector<Access>& accesses, const Var& counter) {
  const bool is_written = std::ranges::any_of(accesses, &Access::is_write);
  std::vector<Group> groups;
  for (const Access& access : accesses) {
    const int64_t stride = stride_along(access, counter).value_or(0);
    if (stride == 0 || (stride < 0 && is_written) ||
        std::abs(stride) > thresholds::longest_vector_stride)
      continue;
    const auto near =
        std::ranges::find_if(groups, [&](const Group& it) { return it.is_near(access); });
    if (near == groups.end()) {
      groups.push_back({static_cast<int>(stride), {access}});
    } else {
      near->accesses.push_back(access);
    }
  }
  return groups;
}

std::optional<Stream> stream_of(Group group, const Block& body) {
  const auto exists = [&](const Access& it) { return always_touches(body, it); };
  const bool is_stored = std::ranges::any_of(group.accesses, &Access::is_write);
  if (!is_stored) std::erase_if(group.accesses, [&](const Access& it) { return !exists(it); });
  if (group.accesses.empty()) return {};

  const auto [first, last] = group.ends();
  const int fields = static_cast<int>(group.offset_of(*last) - group.offset_of(*first)) + 1;
  const int used = group.count_cells([](const Access&) { return true; });
  if (fields * first->array.type.element_bytes() > thresholds::most_field_bytes) return {};
  if (used * thresholds::widest_field_gap < std::abs(group.stride)) return {};

  Stream stream{first->array, first->subscript, Route::Registers};
  stream.stride = group.stride;
  stream.fields = fields;
  const bool is_needed = group.needs_old_values();
  stream.is_loaded = is_needed && exists(*first) && exists(*last);
  stream.reads_memory = is_needed && !stream.is_loaded;
  stream.is_stored = is_stored;
  const int certain = group.count_cells([&](const Access& it) { return always_stores(body, it); });
  stream.is_masked = is_stored && (certain != fields || fields != group.stride);
  return stream;
}

// Two streams may share cells at run time. So the stores must come stream by stream, and a load
// after a store must find its value in the registers of the only stream that is stored.
bool keeps_order(const std::vector<Stream>& streams, const std::vector<Access>& accesses) {
  if (std::ranges::none_of(accesses, &Access::is_write)) return true;
  const bool stores_one = std::ranges::count_if(streams, &Stream::is_stored) == 1;
  std::optional<size_t> last_stored;
  for (const Access& access : accesses) {
    const auto holds = [&](const Stream& it) {
      return field_of(it, access.array, access.index).has_value();
    };
    if (std::ranges::count_if(streams, holds) > 1) return false;
    if (!access.is_write && !last_stored) continue;
    const size_t at = std::ranges::find_if(streams, holds) - streams.begin();
    if (at == streams.size() || !streams[at].is_stored || at < last_stored) return false;
    if (!access.is_write && (!stores_one || streams[at].reads_memory)) return false;
    last_stored = at;
  }
  return true;
}

}  // namespace

std::optional<int> field_of(const Stream& stream, const Var& array, const Polynomial& index) {
  if (array != stream.array) return {};
  const int64_t field = (index - Polynomial(stream.subscript)).as_constant().value_or(-1);
  return field >= 0 && field < stream.fields ? std::optional<int>(field) : std::nullopt;
}

std::vector<Stream> streams_of(const std::vector<Access>& accesses, const Nest& nest) {
  if (accesses.size() > thresholds::most_vector_accesses) return {};
  std::vector<Stream> streams;
  for (const Group& group : groups_of(accesses, nest.loops.back().counter)) {
    if (auto stream = stream_of(group, nest.body)) streams.push_back(std::move(*stream));
  }
  return keeps_order(streams, accesses) ? streams : std::vector<Stream>();
}

}  // namespace heddle
