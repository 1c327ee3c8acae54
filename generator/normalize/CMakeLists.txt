heddle_component(normalize
  SOURCES count_loops.cpp loop_exits.cpp loop_tests.cpp trip_count.cpp ranges.cpp invariance.cpp
          strided_loops.cpp overlaps.cpp resolve_pointers.cpp pointees.cpp
          privatize.cpp scopes.cpp live_ranges.cpp coverage.cpp inductions.cpp renaming.cpp
          widen_subscripts.cpp index_form.cpp unsigned_subscripts.cpp select_values.cpp
          carry_leaders.cpp index_facts.cpp likeness.cpp loop_ranges.cpp sums.cpp
          restoration.cpp small_values.cpp wrapping_sums.cpp
          unrolled_loops.cpp point_loops.cpp local_tiles.cpp tiled_loops.cpp restore_loops.cpp
  LINKS heddle_analysis)
