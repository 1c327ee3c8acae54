heddle_component(cpu LINKS heddle_parallelize heddle_emit)

foreach(name prelude lanes strict_fp helpers drop_in)
  heddle_embed(heddle_cpu generator/cpu/cpu_templates.h cpu_${name} cpu/${name}.inc)
endforeach()
heddle_embed(heddle_cpu generator/cpu/cpu_templates.h cpu_counts runtime/counts.h)
heddle_embed(heddle_cpu generator/cpu/cpu_templates.h cpu_watch runtime/watch.h)
heddle_embed(heddle_cpu generator/cpu/cpu_templates.h cpu_float_mode runtime/float_mode.h)
