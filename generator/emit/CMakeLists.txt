heddle_component(emit
  SOURCES code_writer.cpp identifiers.cpp expr_printer.cpp function_printer.cpp helpers.cpp
          gpu_file.cpp checked_calls.cpp
  LINKS heddle_ir heddle_target heddle_llvm)

foreach(name cuda_primitives hip_primitives runtime_primitives wave_check helpers team_helpers
             scan_helpers step_helpers range_helpers)
  heddle_embed(heddle_emit generator/emit/helpers.h ${name} ${name}.cuh)
endforeach()
