heddle_component(emit LINKS heddle_analysis heddle_target heddle_llvm)

foreach(name cuda_primitives hip_primitives runtime_primitives wave_check helpers team_helpers
             scan_helpers step_helpers range_helpers)
  heddle_embed(heddle_emit generator/emit/helpers.h ${name} ${name}.cuh)
endforeach()
