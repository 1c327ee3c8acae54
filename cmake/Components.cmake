# Settings shared by every target that is built from heddle's own source.
function(heddle_configure target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  # Nodes are built with designated initializers that leave the defaults unsaid.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
                         $<$<BOOL:${HEDDLE_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# heddle_component(NAME [SOURCES file...] [LINKS target...]) adds the static library heddle_NAME,
# by default from all sources in this folder and below.
function(heddle_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  if(NOT arg_SOURCES)
    file(GLOB_RECURSE arg_SOURCES CONFIGURE_DEPENDS *.cpp)
  endif()
  add_library(heddle_${name} STATIC ${arg_SOURCES})
  heddle_configure(heddle_${name})
  target_link_libraries(heddle_${name} PUBLIC ${arg_LINKS})
endfunction()

# heddle_unit_test(NAME SOURCES file... [LINKS target...]) adds the GoogleTest program NAME_test.
function(heddle_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
  add_executable(${name}_test ${arg_SOURCES})
  heddle_configure(${name}_test)
  target_link_libraries(${name}_test PRIVATE ${arg_LINKS} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES ENVIRONMENT HEDDLE_OFFLOAD=always)
endfunction()
