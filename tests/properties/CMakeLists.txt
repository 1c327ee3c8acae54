heddle_unit_test(properties
  SOURCES expressions_test.cpp dependences_test.cpp pipeline_test.cpp
  LINKS heddle_compile heddle_test_support heddle_llvm)
target_compile_definitions(properties_test PRIVATE HEDDLE_PROJECT="${PROJECT_SOURCE_DIR}")
