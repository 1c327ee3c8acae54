find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

foreach(subject failure limits saved_files quoting)
  add_test(NAME robustness/${subject}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${subject}_test.py)
  set_tests_properties(robustness/${subject} PROPERTIES
    ENVIRONMENT "HEDDLE=$<TARGET_FILE:heddle>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/packaging"
    SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()
