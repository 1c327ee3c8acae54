heddle_component(lower
  SOURCES accumulator.cpp assign_axes.cpp bin_scatters.cpp bind_grid.cpp builders.cpp crew_code.cpp
          expand_unrolled.cpp hold_rows.cpp keep_float_steps.cpp keep_resident.cpp
          launch_in_slabs.cpp launch_teams.cpp lower_reductions.cpp map_threads.cpp
          move_local_arrays.cpp
          operand_copies.cpp operand_tile.cpp pad_shared.cpp pipeline_copies.cpp result_tile.cpp
          gate_kernels.cpp measure_reach.cpp separate_strides.cpp slice_grids.cpp stage_recurrences.cpp stage_rows.cpp
          staged_stores.cpp step_code.cpp step_loop.cpp step_nest.cpp stride_sweeps.cpp swizzle.cpp
          team_code.cpp team_reduction.cpp tile_stencils.cpp tile_transposes.cpp unroll_dots.cpp
          vector_sections.cpp vectorize.cpp walk_scan.cpp
  LINKS heddle_schedule heddle_normalize)
