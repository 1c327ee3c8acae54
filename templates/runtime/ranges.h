// A set of addresses.
#pragma once

#include <vector>

#include "hull.h"

namespace heddle_common {

class Ranges {
 public:
  Ranges() = default;
  explicit Ranges(const Hull& hull) { add(hull); }

  auto begin() const { return parts_.begin(); }
  auto end() const { return parts_.end(); }
  bool empty() const { return parts_.empty(); }
  size_t size() const { return parts_.size(); }
  Hull hull() const { return empty() ? Hull() : Hull{parts_.front().begin, parts_.back().end}; }

  size_t bytes() const {
    size_t sum = 0;
    for (const Hull& part : parts_) sum += part.bytes();
    return sum;
  }

  bool covers(const Hull& hull) const {
    const auto first = first_after(hull.begin);
    return hull.empty() || (first != end() && first->covers(hull));
  }

  bool overlaps(const Hull& hull) const {
    const auto first = first_after(hull.begin);
    return first != end() && first->overlaps(hull);
  }

  // Calls visit(piece, is_member) for each piece of `hull`, in order.
  template <typename Visit>
  void split(Hull hull, const Visit& visit) const {
    for (auto it = first_after(hull.begin); it != end() && it->overlaps(hull); ++it) {
      if (hull.begin < it->begin) visit(Hull{hull.begin, it->begin}, false);
      visit(it->within(hull), true);
      hull.begin = it->end;
    }
    if (!hull.empty()) visit(hull, false);
  }

  // Cheap at the end of the set.
  void add(Hull hull) {
    if (hull.empty()) return;
    const auto first = hull.begin == 0 ? begin() : first_after(hull.begin - 1);
    auto last = first;
    for (; last != end() && last->begin <= hull.end; ++last) hull.widen(*last);
    if (first == last) return static_cast<void>(parts_.insert(first, hull));
    parts_[first - begin()] = hull;
    parts_.erase(first + 1, last);
  }

  Ranges& operator|=(const Ranges& other) {
    if (other.size() == 1) add(other.hull());
    if (other.size() <= 1) return *this;
    Ranges both;
    auto own = begin();
    for (const Hull& part : other) {
      for (; own != end() && own->begin < part.begin; ++own) both.add(*own);
      both.add(part);
    }
    for (; own != end(); ++own) both.add(*own);
    return *this = std::move(both);
  }

  void remove(const Hull& hull) {
    const auto first = first_after(hull.begin);
    auto last = first;
    while (last != end() && last->overlaps(hull)) ++last;
    if (first == last) return;
    const Hull before = {first->begin, hull.begin}, after = {hull.end, last[-1].end};
    parts_.erase(first, last);
    add(before);
    add(after);
  }

  Ranges& operator-=(const Ranges& other) {
    if (other.size() == 1) remove(other.hull());
    return other.size() > 1 && overlaps(other.hull()) ? *this = *this - other : *this;
  }

  Ranges operator-(const Ranges& other) const { return chosen(other, false); }
  Ranges operator&(const Ranges& other) const { return chosen(other, true); }

  Ranges within(const Hull& hull) const {
    Ranges found;
    for (auto it = first_after(hull.begin); it != end() && it->overlaps(hull); ++it)
      found.parts_.push_back(it->within(hull));
    return found;
  }

 private:
  // The first part that ends after `address`.
  std::vector<Hull>::const_iterator first_after(uintptr_t address) const {
    return std::partition_point(begin(), end(), [&](const Hull& it) { return it.end <= address; });
  }

  Ranges chosen(const Ranges& other, bool wants_members) const {
    Ranges found;
    for (const Hull& part : parts_) {
      other.split(part, [&](const Hull& piece, bool is_member) {
        if (is_member == wants_members) found.parts_.push_back(piece);
      });
    }
    return found;
  }

  std::vector<Hull> parts_;  // In order. No two touch.
};

}  // namespace heddle_common
