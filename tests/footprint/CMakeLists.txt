heddle_unit_test(footprint SOURCES footprint_test.cpp trace.cpp LINKS heddle_footprint)
