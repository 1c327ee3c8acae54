heddle_unit_test(explain SOURCES memory_test.cpp LINKS heddle_explain)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
foreach(subject report page)
  add_test(NAME explain/${subject}
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${subject}_test.py)
  set_tests_properties(explain/${subject} PROPERTIES ENVIRONMENT HEDDLE=$<TARGET_FILE:heddle>
                       SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()
