find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_test(NAME case_runner COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/runner_test.py)

set(folder ${PROJECT_SOURCE_DIR}/tests/cases)
set(unreached ${CMAKE_CURRENT_SOURCE_DIR}/unreached.txt)
file(GLOB cases RELATIVE ${folder} CONFIGURE_DEPENDS ${folder}/*/*.c ${folder}/*/*.cpp)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${unreached})
file(STRINGS ${unreached} unknown REGEX "^[^#]")
list(REMOVE_ITEM unknown ${cases})
if(unknown)
  message(FATAL_ERROR "unreached.txt names cases that do not exist: ${unknown}")
endif()

if(TARGET heddle)
  foreach(case ${cases})
    add_test(NAME case/${case}
             COMMAND Python3::Interpreter ${folder}/run ${folder}/${case}
                     --heddle $<TARGET_FILE:heddle> --unreached ${unreached})
  endforeach()
endif()
