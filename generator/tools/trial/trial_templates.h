// The sources in templates/trial/.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace heddle {

namespace templates {
extern const std::string_view trial_bench_h, trial_caller_support_h, trial_case_h, trial_cells_h,
    trial_cpu_clock_h, trial_cpu_device_h, trial_draw_h, trial_gpu_clock_h, trial_gpu_device_h,
    trial_judge_h, trial_main_cpp, trial_memory_h, trial_original_h, trial_pins_h, trial_plan_h,
    trial_probe_h, trial_probe_calls_h, trial_request_h, trial_subject_h, trial_timing_h,
    trial_tune_h, trial_tuning_output_h, trial_verify_h, trial_workshop_h;
}  // namespace templates

// These files as one text, in which each header that they include stands once.
std::string joined_templates(std::initializer_list<std::string_view> names);

}  // namespace heddle
