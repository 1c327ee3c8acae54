heddle_unit_test(driver
  SOURCES command_line.cpp usage_test.cpp gen_test.cpp run_test.cpp drop_in_test.cpp
          expect_test.cpp
          compile_commands_test.cpp codes_test.cpp build_step_test.cpp host_source_test.cpp
  LINKS heddle_llvm fmt::fmt)
add_dependencies(driver_test heddle)
target_compile_definitions(driver_test PRIVATE
  HEDDLE_PROGRAM="$<TARGET_FILE:heddle>"
  HEDDLE_C_COMPILER="${CMAKE_C_COMPILER}"
  HEDDLE_PROJECT="${PROJECT_SOURCE_DIR}"
  HEDDLE_TEST_PROGRAMS="${CMAKE_CURRENT_SOURCE_DIR}/programs")
