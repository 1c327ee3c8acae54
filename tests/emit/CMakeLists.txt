heddle_unit_test(emit SOURCES printer_test.cpp LINKS heddle_emit)
