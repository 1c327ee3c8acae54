// What the host's memory should hold while the device has a copy of it. The drop-in runtime calls
// these. Like its table, the shadow is one thread's.
#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "cuda_runtime.h"
#include "faults.h"

namespace heddle_emulator {
namespace {

constexpr size_t shadow_bytes = 4096;

enum class Shade : unsigned char { Free, Watched, Spoilt };

struct ShadowPage {
  Shade shades[shadow_bytes] = {};
  unsigned char expected[shadow_bytes];
  unsigned char unspoilt[shadow_bytes];
};

// Null when empty, so that it needs no destructor and outlives the user's.
thread_local std::map<uintptr_t, ShadowPage>* shadow = nullptr;

unsigned char& host_byte(uintptr_t address) { return *reinterpret_cast<unsigned char*>(address); }

// Calls visit(page, offset in it, address).
template <typename Visit>
void for_shadow(uintptr_t begin, uintptr_t end, bool creates, const Visit& visit) {
  if (shadow == nullptr && !creates) return;
  if (shadow == nullptr) shadow = new std::map<uintptr_t, ShadowPage>;
  const uintptr_t first = begin - begin % shadow_bytes;
  for (uintptr_t at = first; creates && at < end; at += shadow_bytes) shadow->try_emplace(at);
  for (auto it = shadow->lower_bound(first); it != shadow->end() && it->first < end; ++it) {
    const uintptr_t page = it->first;
    for (uintptr_t at = std::max(begin, page); at < std::min(end, page + shadow_bytes); ++at)
      visit(it->second, at - page, at);
  }
}

}  // namespace

void watch_host(uintptr_t begin, uintptr_t end) {
  for_shadow(begin, end, true, [](ShadowPage& page, size_t at, uintptr_t address) {
    if (page.shades[at] == Shade::Spoilt) return;
    page.shades[at] = Shade::Watched;
    page.expected[at] = host_byte(address);
  });
}

void check_host(uintptr_t begin, uintptr_t end, const char* function, const char* array) {
  for_shadow(begin, end, false, [&](const ShadowPage& page, size_t at, uintptr_t address) {
    if (page.shades[at] == Shade::Free || page.expected[at] == host_byte(address)) return;
    fail("the host changed byte %zu of the %zu that the device holds of '%s' in '%s', unannounced",
         static_cast<size_t>(address - begin), static_cast<size_t>(end - begin), array, function);
  });
}

void spoil_host(uintptr_t begin, uintptr_t end, const void* on_device, const void* before) {
  const auto* now = static_cast<const unsigned char*>(on_device);
  const auto* old = static_cast<const unsigned char*>(before);
  for_shadow(begin, end, true, [&](ShadowPage& page, size_t at, uintptr_t address) {
    if (page.shades[at] != Shade::Spoilt) {
      if (now[address - begin] == old[address - begin]) return;
      page.shades[at] = Shade::Spoilt;
      page.unspoilt[at] = host_byte(address);
    }
    page.expected[at] = host_byte(address) = now[address - begin] == 0xff ? 0xa5 : 0xff;
  });
}

void mend_host(uintptr_t begin, uintptr_t end) {
  for_shadow(begin, end, false, [](ShadowPage& page, size_t at, uintptr_t address) {
    if (page.shades[at] == Shade::Spoilt) host_byte(address) = page.unspoilt[at];
    page.shades[at] = Shade::Free;
  });
}

void forget_host(uintptr_t begin, uintptr_t end) {
  if (shadow == nullptr) return;
  auto it = shadow->lower_bound(begin - begin % shadow_bytes);
  while (it != shadow->end() && it->first < end) {
    Shade* const shades = it->second.shades;
    std::fill(shades + (std::max(begin, it->first) - it->first),
              shades + std::min<size_t>(end - it->first, shadow_bytes), Shade::Free);
    static const Shade none[shadow_bytes] = {};
    it = std::memcmp(shades, none, sizeof none) == 0 ? shadow->erase(it) : std::next(it);
  }
  if (shadow->empty()) delete std::exchange(shadow, nullptr);
}

}  // namespace heddle_emulator
