heddle_unit_test(normalize
  SOURCES checked_run.cpp count_loops_test.cpp resolve_pointers_test.cpp privatize_test.cpp
          restore_loops_test.cpp widen_subscripts_test.cpp
  LINKS heddle_normalize heddle_test_support)
