#include "generator/tools/harness/support_files.h"

namespace heddle {

std::vector<SupportFile> runtime_files() {
  return {{"heddle_drop_in.h", templates::drop_in_h},
          {"drop_in.cpp", templates::drop_in_cpp},
          {"statistics.h", templates::statistics_h},
          {"statistics.cpp", templates::statistics_cpp},
          {"counts.h", templates::counts_h},
          {"availability.h", templates::availability_h},
          {"careful_reads.h", templates::careful_reads_h},
          {"device_copy.h", templates::device_copy_h},
          {"float_mode.h", templates::float_mode_h},
          {"hull.h", templates::hull_h},
          {"messages.h", templates::messages_h},
          {"placement.h", templates::placement_h},
          {"reported_array.h", templates::reported_array_h},
          {"timing.h", templates::timing_h},
          {"watch.h", templates::watch_h}};
}

std::vector<SupportFile> emulator_files() {
  std::vector<SupportFile> files = runtime_files();
  files.insert(files.end(), {{"async_copies.h", templates::async_copies_h},
                             {"block.h", templates::block_h},
                             {"block.cpp", templates::block_cpp},
                             {"cooperative_groups.h", templates::cooperative_groups_h},
                             {"cuda_runtime.h", templates::cuda_runtime_h},
                             {"device_memory.h", templates::device_memory_h},
                             {"device_memory.cpp", templates::device_memory_cpp},
                             {"emulated_primitives.h", templates::emulated_primitives_h},
                             {"emulator.cpp", templates::emulator_cpp},
                             {"faults.h", templates::faults_h},
                             {"faults.cpp", templates::faults_cpp},
                             {"fiber.h", templates::fiber_h},
                             {"grid.cpp", templates::grid_cpp},
                             {"hip/hip_runtime.h", templates::hip_runtime_h},
                             {"host_heap.cpp", templates::host_heap_cpp},
                             {"sanitizer_options.cpp", templates::sanitizer_options_cpp},
                             {"shared_memory.ld", templates::shared_memory_ld}});
  return files;
}

}  // namespace heddle
