heddle_unit_test(harness SOURCES run_program_test.cpp LINKS heddle_harness)

# One ctest entry, so that the regions are compiled once for all cases.
add_executable(drop_in_test drop_in_test.cpp)
heddle_configure(drop_in_test)
target_link_libraries(drop_in_test PRIVATE heddle_harness GTest::gmock GTest::gtest_main)
target_compile_definitions(drop_in_test PRIVATE TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
add_test(NAME drop_in COMMAND drop_in_test --gtest_filter=-*Nvcc)

# On its own, so that ctest shows when it is skipped.
add_test(NAME drop_in_nvcc COMMAND drop_in_test --gtest_filter=*Nvcc)
set_tests_properties(drop_in_nvcc PROPERTIES SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
