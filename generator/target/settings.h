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
  int Tuning::* second = nullptr;        // Of a setting that has rows and columns.
  std::string Tuning::* word = nullptr;  // Of one that is a name, and has no numbers.

  bool is_in(const Tuning& tuning) const {
    return word != nullptr ? !(tuning.*word).empty() : tuning.*first != 0;
  }

  void copy(const Tuning& from, Tuning& to) const {
    if (word != nullptr) to.*word = from.*word;
    if (first != nullptr) to.*first = from.*first;
    if (second != nullptr) to.*second = from.*second;
  }

  std::string text(const Tuning& tuning, const char* separator = "x") const {
    if (word != nullptr) return tuning.*word;
    return std::to_string(tuning.*first) +
           (second != nullptr ? separator + std::to_string(tuning.*second) : "");
  }

  std::string_view needs() const {
    if (word != nullptr) return "a planner's name";
    return second != nullptr ? "rows and columns" : "a positive whole number";
  }

  // Tells whether `words` are its name, or its one or two positive numbers.
  bool read(std::span<const std::string> words, Tuning& tuning) const {
    if (word != nullptr) {
      if (words.size() == 1) tuning.*word = words[0];
      return words.size() == 1 && !words[0].empty() &&
             words[0].find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
    }
    const auto number = [&](std::string_view digits, int Tuning::* field) {
      const char* end = digits.data() + digits.size();
      const std::from_chars_result result = std::from_chars(digits.data(), end, tuning.*field);
      return result.ec == std::errc() && result.ptr == end && tuning.*field > 0;
    };
    if (second == nullptr) return words.size() == 1 && number(words[0], first);
    return words.size() == 2 && number(words[0], first) && number(words[1], second);
  }
};

inline constexpr auto all_settings = std::to_array<Setting>({
    {.name = "plan", .word = &Tuning::plan},
    {"threads", &Tuning::threads},
    {"vector_bytes", &Tuning::vector_bytes},
    {"tile", &Tuning::tile_rows, &Tuning::tile_columns},
    {"thread_tile", &Tuning::thread_rows, &Tuning::thread_columns},
    {"tile_depth", &Tuning::tile_depth},
    {"stages", &Tuning::stages},
    {"team", &Tuning::team},
    {"thread_cells", &Tuning::thread_cells},
    {"waves", &Tuning::waves},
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
    if (!setting.is_in(first)) setting.copy(second, first);
  }
  return first;
}

// As a tuning file has it: "tile=64x128 stages=3".
inline std::string to_text(const Tuning& tuning) {
  std::string text;
  for (const Setting& setting : all_settings) {
    if (!setting.is_in(tuning)) continue;
    text.append(text.empty() ? "" : " ").append(setting.name) += '=' + setting.text(tuning);
  }
  return text;
}

}  // namespace heddle
