heddle_component(schedule
  SOURCES expand_short_loops.cpp flatten_rows.cpp ration_registers.cpp
          parallel_nests.cpp same_pointers.cpp launch_guard.cpp form_kernels.cpp kernel_pass.cpp
          promote_accumulators.cpp merge_loops.cpp find_dots.cpp dot_layout.cpp
          multipliers.cpp choose_tiles.cpp flatten_loops.cpp
          dot_terms.cpp triangles.cpp make_dot.cpp configure_launch.cpp
          outline_kernels.cpp simplify_program.cpp updates.cpp find_reductions.cpp fission.cpp
          placement.cpp place_region.cpp device_values.cpp
          fuse_nests.cpp fusion_cost.cpp zip_loops.cpp forward_stores.cpp contract_arrays.cpp
          mark_sweeps.cpp partial.cpp plain_reductions.cpp find_sweeps.cpp join_serial_kernels.cpp
          teams.cpp choose_teams.cpp phases.cpp cut_sweep.cpp recompute_stores.cpp split_sweeps.cpp
          carry_cells.cpp mark_scans.cpp schedule_scan.cpp cut_scan.cpp
  LINKS heddle_analysis)
