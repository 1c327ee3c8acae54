find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_test(NAME samples/Text COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/samples_test.py)
set_tests_properties(samples/Text PROPERTIES ENVIRONMENT HEDDLE=$<TARGET_FILE:heddle>)

foreach(subject Expanded ExpandedBuild)
  add_test(NAME samples/${subject}
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/expanded_test.py ${subject})
  set_tests_properties(samples/${subject} PROPERTIES ENVIRONMENT HEDDLE=$<TARGET_FILE:heddle>
                       SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()

foreach(subject PlainBuild MachineCode)
  add_test(NAME samples/${subject}
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/machine_code_test.py ${subject})
  set_tests_properties(samples/${subject} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()
