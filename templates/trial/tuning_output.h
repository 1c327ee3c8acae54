// Changes one entry of a tuning file, and leaves every other line as it is.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace heddle_trial {

class TuningOutput {
 public:
  // Throws at once if the file is of another kind, or cannot be written.
  TuningOutput(const std::string& path, std::string function, std::string arch)
      : name_(path),
        path_(std::filesystem::weakly_canonical(path)),
        function_(std::move(function)),
        arch_(std::move(arch)) {
    std::filesystem::remove(staged(lines()));
  }

  bool has_entry() const {
    const std::vector<std::string> all = lines();
    return std::any_of(all.begin(), all.end(),
                       [&](const std::string& line) { return is_entry(line); });
  }

  // The file is replaced whole or not at all.
  void write(const std::string& settings, const std::string& comment) const {
    std::vector<std::string> all = lines();
    const std::string entry = function_ + " " + arch_ + (settings.empty() ? "" : " ") + settings +
                              "  # " + comment + (all[0].back() == '\r' ? "\r" : "");
    const auto old = std::find_if(all.begin(), all.end(),
                                  [&](const std::string& line) { return is_entry(line); });
    if (old == all.end()) {
      all.push_back(entry);
    } else {
      *old = entry;
    }
    std::filesystem::rename(staged(all), path_);
  }

 private:
  static std::vector<std::string> words_of(const std::string& line) {
    std::istringstream text(line.substr(0, line.find('#')));
    std::vector<std::string> words;
    for (std::string word; text >> word;) words.push_back(word);
    return words;
  }

  bool is_entry(const std::string& line) const {
    const std::vector<std::string> words = words_of(line);
    return words.size() >= 2 && words[0] == function_ && words[1] == arch_;
  }

  [[noreturn]] void fail(const std::string& why) const {
    throw std::runtime_error("cannot write '" + name_ + "': " + why);
  }

  std::vector<std::string> lines() const {
    const std::string heading = "heddle tuning 1";
    std::ifstream file(path_);
    if (exists(path_) && (!is_regular_file(path_) || !file)) fail("it is no readable file");
    std::vector<std::string> all;
    for (std::string line; std::getline(file, line);) all.push_back(line);
    if (all.empty()) return {heading};
    const std::string byte_order_mark = "\xEF\xBB\xBF";
    const size_t start = all[0].rfind(byte_order_mark, 0) == 0 ? byte_order_mark.size() : 0;
    if (words_of(all[0].substr(start)) != words_of(heading))
      fail("it does not start with '" + heading + "'");
    return all;
  }

  std::filesystem::path staged(const std::vector<std::string>& all) const {
    std::filesystem::path beside = path_.string() + "." + std::to_string(getpid()) + ".tmp";
    std::ofstream file(beside);
    for (const std::string& line : all) file << line << '\n';
    file.close();
    if (file) return beside;
    std::error_code ignored;
    std::filesystem::remove(beside, ignored);
    fail("its folder is missing, read-only or full");
  }

  std::string name_;
  std::filesystem::path path_;
  std::string function_;
  std::string arch_;
};

}  // namespace heddle_trial
