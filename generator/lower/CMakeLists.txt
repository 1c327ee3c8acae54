heddle_component(lower
  SOURCES expand_unrolled.cpp tile_stencils.cpp staged_stores.cpp launch_in_slabs.cpp
          builders.cpp map_threads.cpp vector_sections.cpp vectorize.cpp tile_transposes.cpp result_tile.cpp
          operand_tile.cpp unroll_dots.cpp pad_shared.cpp pipeline_copies.cpp assign_axes.cpp
          bind_grid.cpp accumulator.cpp lower_reductions.cpp keep_float_steps.cpp
          team_reduction.cpp team_code.cpp launch_teams.cpp stage_rows.cpp hold_rows.cpp
          stride_sweeps.cpp bin_scatters.cpp walk_scan.cpp
  LINKS heddle_schedule heddle_normalize)
