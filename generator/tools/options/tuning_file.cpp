#include "generator/tools/options/tuning_file.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <memory>
#include <utility>

#include "generator/support/errors.h"
#include "generator/support/files.h"
#include "ir/lists.h"

namespace heddle {
namespace {

using llvm::StringRef;
using Words = llvm::SmallVector<StringRef>;

constexpr unsigned newest_version = 1;

class Reader {
 public:
  explicit Reader(ir::SourceFile source)
      : source_(std::make_shared<const ir::SourceFile>(std::move(source))) {}

  TuningFile read() && {
    if (const std::string_view why = why_not_text(source_->text); !why.empty()) {
      file_.errors.push_back(error_at({}, "bad-tuning-file",
                                      fmt::format("'{}' {}", source_->name, why),
                                      "save the tuning file as UTF-8"));
      return std::move(file_);
    }
    for (StringRef line : llvm::split(source_->text, '\n')) {
      line_ = line;
      if (++line_number_ == 1) line.consume_front(byte_order_mark);
      // A comment would otherwise swallow the entries after it.
      if (const size_t at = line.rtrim().find('\r'); at != StringRef::npos) {
        fail(line.substr(at),
             "a line ends in a lone carriage return; save the file with LF or CRLF");
        break;
      }
      Words words;
      llvm::SplitString(line.split('#').first, words);
      if (line_number_ == 1 && !read_version(words)) break;
      if (line_number_ > 1 && !words.empty()) read_entry(words);
    }
    return std::move(file_);
  }

 private:
  ir::SourceLocation location_of(StringRef word) const {
    return {source_, line_number_, static_cast<int>(word.data() - line_.data()) + 1};
  }

  bool fail(StringRef word, std::string message, std::vector<Note> notes = {}) {
    file_.errors.push_back({Severity::Error, location_of(word), std::move(message),
                            std::move(notes), "bad-tuning-file"});
    return false;
  }

  bool read_version(const Words& words) {
    unsigned version = 0;
    if (words.size() != 3 || words[0] != "heddle" || words[1] != "tuning" ||
        words[2].getAsInteger(10, version) || version == 0) {
      return fail(line_,
                  fmt::format("a tuning file starts with 'heddle tuning {}'", newest_version));
    }
    if (version <= newest_version) return true;
    return fail(
        words[2],
        fmt::format("this tuning file has version {}, and this heddle reads up to version {}",
                    version, newest_version),
        {{{}, "use a newer heddle, or tune again into another file"}});
  }

  bool read_entry(const Words& words) {
    if (words.size() < 2 || words[0].contains('=') || words[1].contains('=')) {
      return fail(words[0], "an entry starts with a function and an architecture",
                  {{{}, "for example: sgemm sm_90 tile=64x128 stages=3"}});
    }
    TuningEntry entry{words[0].str(), words[1].str(), {}, location_of(words[0])};
    if (const TuningEntry* earlier = file_.find(entry.function, entry.arch)) {
      return fail(words[0],
                  fmt::format("a second entry for '{}' on {}", entry.function, entry.arch),
                  {{earlier->location, "this is the first"}});
    }
    for (const StringRef word : llvm::drop_begin(words, 2)) {
      if (!read_word(word, entry.tuning)) return false;
    }
    file_.entries.push_back(std::move(entry));
    return true;
  }

  bool read_word(StringRef word, Tuning& tuning) {
    const auto [name, value] = word.split('=');
    const Setting* setting = find_setting(name);
    if (setting == nullptr) {
      const auto known = ir::mapped(all_settings, &Setting::name);
      return fail(word, fmt::format("unknown setting '{}'; choose from {}", name.str(),
                                    fmt::join(known, ", ")));
    }
    if (setting->is_in(tuning)) return fail(word, fmt::format("'{}' is given twice", name.str()));
    const std::string need = read_setting(*setting, value, tuning);
    return need.empty() || fail(word, fmt::format("'{}' needs {}", name.str(), need));
  }

  std::shared_ptr<const ir::SourceFile> source_;
  TuningFile file_;
  StringRef line_;
  int line_number_ = 0;
};

}  // namespace

const TuningEntry* TuningFile::find(std::string_view function, std::string_view arch) const {
  for (const TuningEntry& entry : entries) {
    if (entry.function == function && entry.arch == arch) return &entry;
  }
  return nullptr;
}

TuningFile parse_tuning_file(ir::SourceFile source) { return Reader(std::move(source)).read(); }

TuningFile read_tuning_file(const std::string& path) {
  const auto content = llvm::MemoryBuffer::getFile(path);
  if (!content) {
    throw UsageError(
        fmt::format("cannot read the tuning file '{}': {}", path, content.getError().message()));
  }
  return parse_tuning_file({path, (*content)->getBuffer().str()});
}

std::string read_setting(const Setting& setting, std::string_view value, Tuning& tuning) {
  std::vector<std::string> words = {std::string(value)};
  if (const size_t times = value.find('x'); setting.second != nullptr && times != value.npos)
    words = {std::string(value.substr(0, times)), std::string(value.substr(times + 1))};
  if (setting.read(words, tuning)) return {};
  return fmt::format("{}{}", setting.needs(), setting.second != nullptr ? ", as in 8x16" : "");
}

}  // namespace heddle
