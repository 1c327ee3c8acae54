heddle_unit_test(passes
  SOURCES pad_shared_test.cpp expand_unrolled_test.cpp
          elements_test.cpp fusion_test.cpp resident_test.cpp
          form_kernels_test.cpp nest_passes_test.cpp lowering_test.cpp reductions_test.cpp
          subscript_passes_test.cpp scans_test.cpp sweeps_test.cpp dots_test.cpp targets_test.cpp
          recurrences_test.cpp reorder_test.cpp split_test.cpp strides_test.cpp reach_test.cpp
          range_checks_test.cpp
  LINKS heddle_lower heddle_normalize heddle_test_support)
