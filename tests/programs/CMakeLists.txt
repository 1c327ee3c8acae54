find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_test(NAME case_runner COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/runner_test.py)

foreach(subject copies signals)
  add_test(NAME ${subject} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/${subject}_test.py)
  set_tests_properties(${subject} PROPERTIES ENVIRONMENT HEDDLE=$<TARGET_FILE:heddle>)
endforeach()

set(folder ${PROJECT_SOURCE_DIR}/tests/cases)
file(GLOB cases RELATIVE ${folder} CONFIGURE_DEPENDS ${folder}/*/*.c ${folder}/*/*.cpp)
foreach(case ${cases})
  add_test(NAME case/${case}
           COMMAND Python3::Interpreter ${folder}/run ${folder}/${case} --heddle $<TARGET_FILE:heddle>)
endforeach()
