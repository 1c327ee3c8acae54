find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

set(environment HEDDLE=$<TARGET_FILE:heddle> HEDDLE_BUILD_TYPE=$<CONFIG>
                HEDDLE_CC=${CMAKE_C_COMPILER} HEDDLE_CXX=${CMAKE_CXX_COMPILER}
                "HEDDLE_LINKER_FLAGS=${CMAKE_EXE_LINKER_FLAGS}")

# Each class of a file is a test.
function(packaging_tests file)
  foreach(class IN LISTS ARGN)
    add_test(NAME packaging/${class}
             COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${file}_test.py ${class})
    set_tests_properties(packaging/${class} PROPERTIES ENVIRONMENT "${environment}"
                         SKIP_REGULAR_EXPRESSION "OK \\(skipped")
  endforeach()
endfunction()

packaging_tests(text SameBytes LineDirectives)
packaging_tests(package Fetched Rebuilt)
set_tests_properties(packaging/Rebuilt PROPERTIES TIMEOUT 7200)

if(HEDDLE_INSTALL)
  packaging_tests(package Packages)
  packaging_tests(functions Rebuilds Libraries)
  packaging_tests(samples OnCpu ForCuda ForHip)
  packaging_tests(tutorial Tutorial)
endif()
