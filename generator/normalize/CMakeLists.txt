heddle_component(normalize
  SOURCES count_loops.cpp loop_exits.cpp loop_tests.cpp trip_count.cpp ranges.cpp invariance.cpp
          resolve_pointers.cpp pointees.cpp
          privatize.cpp scopes.cpp live_ranges.cpp coverage.cpp inductions.cpp renaming.cpp
          widen_subscripts.cpp index_form.cpp
  LINKS heddle_pass)
