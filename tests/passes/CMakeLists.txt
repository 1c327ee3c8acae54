# One ctest entry, so that the kernels are compiled once for all cases.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(passes_test ${sources})
heddle_configure(passes_test)
target_link_libraries(passes_test PRIVATE heddle_compile heddle_test_support
                                          GTest::gmock GTest::gtest_main)
target_compile_definitions(passes_test PRIVATE TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
add_test(NAME passes COMMAND passes_test)
