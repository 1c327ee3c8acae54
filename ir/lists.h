// What C++20 lacks for building vectors.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <type_traits>
#include <vector>

namespace heddle::ir {

template <typename Item, typename Range = std::vector<Item>>
void append(std::vector<Item>& list, const Range& more) {
  list.insert(list.end(), more.begin(), more.end());
}

template <typename Item>
void append_once(std::vector<Item>& list, const std::type_identity_t<Item>& item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

// What `function` gives for each item, in order.
template <typename Range, typename Map>
auto mapped(const Range& items, const Map& function) {
  std::vector<std::decay_t<decltype(std::invoke(function, *items.begin()))>> results;
  std::ranges::transform(items, std::back_inserter(results), std::cref(function));
  return results;
}

}  // namespace heddle::ir
