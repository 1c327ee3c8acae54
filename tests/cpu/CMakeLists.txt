heddle_unit_test(cpu SOURCES passes_test.cpp LINKS heddle_cpu heddle_emit heddle_test_support)

foreach(subject Samples Blocks Calls)
  heddle_script_test(cpu/${subject} programs_test.py ${subject})
endforeach()

# The cases that reach the most of the CPU's own code, vectorized and in tiny workgroups.
set(folder ${PROJECT_SOURCE_DIR}/tests/cases)
foreach(case
    idioms/class_members.cpp idioms/dots_of_other_kinds.c idioms/histogram_scatter_add.c
    idioms/relax_until_converged.c idioms/stencil_1d_pointer_swap.c traps/captured_values_move.c
    traps/half_precision.c traps/in_place_rows_read_again.c traps/interleaved_fields.c
    traps/max_macro_with_nan.c traps/nan_and_signed_zero.c traps/overlap_shifted.c
    traps/reductions_keep_c_semantics.c traps/scatters_by_counters_and_sums.c
    traps/row_selections_at_every_length.c wrong/float_modes.c wrong/forks_around_loops.c
    wrong/stale_subscripts.c)
  add_test(NAME cpu/case/${case}
           COMMAND Python3::Interpreter ${folder}/run ${folder}/${case} --target cpu
                   --heddle $<TARGET_FILE:heddle>)
  set_tests_properties(cpu/case/${case} PROPERTIES ENVIRONMENT
    "CXX=c++ -march=native -DHEDDLE_WORKGROUP_WORK=40;OMP_NUM_THREADS=3;OMP_WAIT_POLICY=passive")
endforeach()
