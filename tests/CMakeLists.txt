find_package(GTest REQUIRED)
include(GoogleTest)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# heddle_script_test(NAME FILE [argument...]) adds a unittest script that may use support/workspace.py.
function(heddle_script_test name file)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped"
    ENVIRONMENT
    "HEDDLE=$<TARGET_FILE:heddle>;HEDDLE_OFFLOAD=always;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support")
endfunction()

foreach(subject support ir frontend normalize analysis passes emit footprint emulator harness driver
                programs samples hip cpu explain trial packaging robustness fuzz device random
                properties python residence)
  add_subdirectory(${subject})
endforeach()
