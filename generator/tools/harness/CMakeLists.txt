heddle_component(harness LINKS heddle_support)

foreach(file
    runtime/drop_in.h runtime/drop_in.cpp runtime/statistics.h runtime/statistics.cpp
    runtime/counts.h runtime/careful_reads.h runtime/device_copy.h runtime/hull.h runtime/messages.h
    runtime/placement.h runtime/reported_array.h runtime/watch.h runtime/timing.h
    runtime/managed_heap.cpp runtime/availability.h runtime/float_mode.h
    emulator/async_copies.h emulator/block.h emulator/block.cpp emulator/cuda_runtime.h
    emulator/device_memory.h emulator/device_memory.cpp emulator/emulated_primitives.h
    emulator/emulator.cpp emulator/faults.h emulator/faults.cpp emulator/fiber.h emulator/grid.cpp
    emulator/cooperative_groups.h emulator/host_heap.cpp
    emulator/hip/hip_runtime.h emulator/sanitizer_options.cpp emulator/shared_memory.ld)
  cmake_path(GET file FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} name)
  heddle_embed(heddle_harness generator/tools/harness/support_files.h ${name} ${file})
endforeach()
