// The input is a whole tuning file.
#include <cstdint>
#include <string>

#include "generator/tools/options/tuning_file.h"
#include "tests/fuzz/properties.h"

namespace heddle {
namespace {

void check(const std::string& text) {
  const TuningFile file = parse_tuning_file({"fuzzed", text});
  for (const Diagnostic& error : file.errors) {
    require(render(error).find("fuzzed") != std::string::npos, "an error names the file");
  }
  std::string written = "heddle tuning 1\n";
  for (const TuningEntry& entry : file.entries) {
    require_whole_settings(entry.tuning);
    written += entry.function + " " + entry.arch + " " + to_text(entry.tuning) + "\n";
  }
  const TuningFile again = parse_tuning_file({"written", written});
  for (const TuningEntry& entry : file.entries) {
    const TuningEntry* twin = again.find(entry.function, entry.arch);
    require(again.errors.empty() && twin != nullptr && twin->tuning == entry.tuning,
            "what was read can be written and read again");
  }
}

}  // namespace
}  // namespace heddle

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  heddle::check({data, data + size});
  return 0;
}
