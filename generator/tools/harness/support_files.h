// The sources from templates/ that are built beside the user's program.
#pragma once

#include <string_view>
#include <vector>

namespace heddle {

namespace templates {
extern const std::string_view drop_in_h, drop_in_cpp, statistics_h, statistics_cpp, counts_h,
    careful_reads_h, device_copy_h, hull_h, messages_h, placement_h, reported_array_h, watch_h,
    timing_h, managed_heap_cpp, availability_h, float_mode_h;
extern const std::string_view async_copies_h, block_h, block_cpp, cooperative_groups_h,
    cuda_runtime_h, device_memory_h, device_memory_cpp, emulated_primitives_h, emulator_cpp,
    faults_h, faults_cpp, fiber_h, grid_cpp, hip_runtime_h, host_heap_cpp, sanitizer_options_cpp,
    shared_memory_ld;
}  // namespace templates

struct SupportFile {
  std::string_view name;
  std::string_view text;
};

// The drop-in runtime alone, for a real GPU.
std::vector<SupportFile> runtime_files();

// The emulator and the runtime. emulator.cpp includes the emulator's other sources.
std::vector<SupportFile> emulator_files();

}  // namespace heddle
