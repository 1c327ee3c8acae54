// The names under which a user gives the fields of Tuning: in a pragma, an option or a file.
#pragma once

#include <array>
#include <charconv>
#include <span>
#include <string>
#include <string_view>

#include "generator/target/tuning.h"

namespace heddle {

struct Setting {
  std::string_view name;
  int Tuning::* first = nullptr;
  int Tuning::* second = nullptr;  // Of a setting that has rows and columns.

  bool is_in(const Tuning& tuning) const { return tuning.*first != 0; }

  // Tells whether `words` are its one or two positive numbers.
  bool read(std::span<const std::string> words, Tuning& tuning) const {
    const auto number = [&](std::string_view word, int Tuning::* field) {
      const char* end = word.data() + word.size();
      const std::from_chars_result result = std::from_chars(word.data(), end, tuning.*field);
      return result.ec == std::errc() && result.ptr == end && tuning.*field > 0;
    };
    if (second == nullptr) return words.size() == 1 && number(words[0], first);
    return words.size() == 2 && number(words[0], first) && number(words[1], second);
  }
};

inline constexpr auto all_settings = std::to_array<Setting>({
    {"threads", &Tuning::threads},
    {"vector_bytes", &Tuning::vector_bytes},
    {"tile", &Tuning::tile_rows, &Tuning::tile_columns},
    {"thread_tile", &Tuning::thread_rows, &Tuning::thread_columns},
    {"tile_depth", &Tuning::tile_depth},
    {"stages", &Tuning::stages},
});

inline const Setting* find_setting(std::string_view name) {
  for (const Setting& setting : all_settings) {
    if (setting.name == name) return &setting;
  }
  return nullptr;
}

// `first`, with the settings that it lacks taken from `second`.
inline Tuning filled_from(Tuning first, const Tuning& second) {
  for (const Setting& setting : all_settings) {
    if (setting.is_in(first)) continue;
    first.*setting.first = second.*setting.first;
    if (setting.second != nullptr) first.*setting.second = second.*setting.second;
  }
  return first;
}

// As a tuning file has it: "tile=64x128 stages=3".
inline std::string to_text(const Tuning& tuning) {
  std::string text;
  for (const Setting& setting : all_settings) {
    if (!setting.is_in(tuning)) continue;
    text.append(text.empty() ? "" : " ").append(setting.name) += '=';
    text += std::to_string(tuning.*setting.first);
    if (setting.second != nullptr) text += 'x' + std::to_string(tuning.*setting.second);
  }
  return text;
}

}  // namespace heddle
