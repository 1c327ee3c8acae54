heddle_component(footprint
  SOURCES footprint.cpp reports.cpp merge_reports.cpp slice.cpp shorten_loops.cpp foresight.cpp
  LINKS heddle_pass)
