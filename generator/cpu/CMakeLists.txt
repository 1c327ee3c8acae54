heddle_component(cpu
  SOURCES block_transposes.cpp choose_workloads.cpp cpu_file.cpp cpu_passes.cpp digit_tables.cpp
          fill_lanes.cpp form_workgroups.cpp loop_shapes.cpp pack_dots.cpp reduce_in_lanes.cpp
          run_in_strips.cpp settle_updates.cpp split_updates.cpp walk_reach.cpp written_spans.cpp
  LINKS heddle_lower heddle_normalize heddle_emit)

foreach(name prelude lanes strict_fp helpers drop_in)
  heddle_embed(heddle_cpu generator/cpu/cpu_templates.h cpu_${name} cpu/${name}.inc)
endforeach()
heddle_embed(heddle_cpu generator/cpu/cpu_templates.h cpu_counts runtime/counts.h)
heddle_embed(heddle_cpu generator/cpu/cpu_templates.h cpu_watch runtime/watch.h)
heddle_embed(heddle_cpu generator/cpu/cpu_templates.h cpu_float_mode runtime/float_mode.h)
