heddle_unit_test(ir SOURCES text_test.cpp verify_test.cpp LINKS heddle_ir)
