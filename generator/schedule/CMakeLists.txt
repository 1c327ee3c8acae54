heddle_component(schedule
  SOURCES carry_cells.cpp check_pooled_sums.cpp check_settings.cpp choose_teams.cpp
          choose_tiles.cpp configure_launch.cpp contract_arrays.cpp
          cut_scan.cpp cut_sweep.cpp device_values.cpp dot_layout.cpp dot_parts.cpp dot_terms.cpp
          expand_short_loops.cpp find_dots.cpp find_reductions.cpp find_sweeps.cpp fission.cpp
          flatten_loops.cpp flatten_rows.cpp form_kernels.cpp forward_stores.cpp fuse_nests.cpp
          fusion_cost.cpp inline_row_temporaries.cpp join_serial_kernels.cpp kernel_pass.cpp
          launch_guard.cpp make_dot.cpp mark_scans.cpp mark_sweeps.cpp merge_loops.cpp
          multipliers.cpp outline_kernels.cpp parallel_nests.cpp partial.cpp phases.cpp
          place_region.cpp placement.cpp plain_reductions.cpp promote_accumulators.cpp
          ration_registers.cpp recompute_stores.cpp reorder_nest.cpp
          cell_variables.cpp expand_temporaries.cpp split_nest.cpp
          same_pointers.cpp schedule_scan.cpp
          simplify_program.cpp split_sweeps.cpp teams.cpp triangles.cpp updates.cpp zip_loops.cpp
          index_forms.cpp replay.cpp place_untiled.cpp postpone_huge_terms.cpp range_checks.cpp
          reach.cpp scatters.cpp walk_plan.cpp wide_form.cpp
  LINKS heddle_analysis heddle_normalize)
