set(environment HEDDLE_BUILD_TYPE=$<CONFIG>
                HEDDLE_CC=${CMAKE_C_COMPILER} HEDDLE_CXX=${CMAKE_CXX_COMPILER}
                "HEDDLE_LINKER_FLAGS=${CMAKE_CXX_FLAGS} ${CMAKE_EXE_LINKER_FLAGS}")

# Each class of a file is a test.
function(packaging_tests file)
  foreach(class IN LISTS ARGN)
    heddle_script_test(packaging/${class} ${file}_test.py ${class})
    set_property(TEST packaging/${class} APPEND PROPERTY ENVIRONMENT ${environment})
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
