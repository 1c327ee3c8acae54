heddle_component(harness
  SOURCES build.cpp emulated_text.cpp export_program.cpp files.cpp makefile.cpp managed_heap.cpp
          object_cache.cpp
          process.cpp run_program.cpp self_contained.cpp source_tree.cpp support_files.cpp
          toolchain.cpp user_flags.cpp
  LINKS fmt::fmt heddle_target heddle_llvm)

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
  heddle_embed(heddle_harness generator/harness/support_files.h ${name} ${file})
endforeach()
