# One ctest entry, so that the kernels are compiled once for all cases.
add_executable(emulator_test checks_test.cpp emulated_text_test.cpp)
heddle_configure(emulator_test)
target_link_libraries(emulator_test PRIVATE heddle_harness GTest::gmock GTest::gtest_main)
target_compile_definitions(emulator_test PRIVATE TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
add_test(NAME emulator COMMAND emulator_test)
