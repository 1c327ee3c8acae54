heddle_component(footprint
  SOURCES footprint.cpp reports.cpp merge_reports.cpp slice.cpp shorten_loops.cpp
          foresight.cpp possible_cells.cpp speculation.cpp
  LINKS heddle_pass)
