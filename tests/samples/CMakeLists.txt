find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

foreach(subject Text Nvcc)
  add_test(NAME samples/${subject}
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/samples_test.py ${subject})
  set_tests_properties(samples/${subject} PROPERTIES ENVIRONMENT HEDDLE=$<TARGET_FILE:heddle>
                       SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()
