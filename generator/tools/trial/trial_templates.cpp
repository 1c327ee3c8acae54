#include "generator/tools/trial/trial_templates.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

namespace heddle {
namespace {

using Files = std::map<std::string_view, std::string_view>;

// Takes each file out of `unused` as it is added.
void add_file(std::string_view name, Files& unused, std::string& text) {
  const auto file = unused.extract(name);
  if (!file) return;
  for (llvm::StringRef line : llvm::split(file.mapped(), '\n')) {
    if (line.consume_front("#include \"")) {
      add_file(line.drop_back(), unused, text);
    } else if (line != "#pragma once") {
      text.append(line) += '\n';
    }
  }
}

}  // namespace

std::string joined_templates(std::initializer_list<std::string_view> names) {
  using namespace templates;
  Files unused = {{"bench.h", trial_bench_h},
                  {"case.h", trial_case_h},
                  {"cells.h", trial_cells_h},
                  {"cpu_clock.h", trial_cpu_clock_h},
                  {"cpu_device.h", trial_cpu_device_h},
                  {"draw.h", trial_draw_h},
                  {"gpu_clock.h", trial_gpu_clock_h},
                  {"gpu_device.h", trial_gpu_device_h},
                  {"judge.h", trial_judge_h},
                  {"main.cpp", trial_main_cpp},
                  {"memory.h", trial_memory_h},
                  {"original.h", trial_original_h},
                  {"pins.h", trial_pins_h},
                  {"plan.h", trial_plan_h},
                  {"probe.h", trial_probe_h},
                  {"probe_calls.h", trial_probe_calls_h},
                  {"request.h", trial_request_h},
                  {"subject.h", trial_subject_h},
                  {"timing.h", trial_timing_h},
                  {"tune.h", trial_tune_h},
                  {"tuning_output.h", trial_tuning_output_h},
                  {"verify.h", trial_verify_h},
                  {"workshop.h", trial_workshop_h}};
  std::string text;
  for (const std::string_view name : names) add_file(name, unused, text);
  return text;
}

}  // namespace heddle
