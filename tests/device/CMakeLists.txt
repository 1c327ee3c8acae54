find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_test(NAME device/OnGpu COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/device_test.py)
set_tests_properties(device/OnGpu PROPERTIES
  ENVIRONMENT "HEDDLE=$<TARGET_FILE:heddle>;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/packaging"
  SKIP_REGULAR_EXPRESSION "OK \\(skipped" RUN_SERIAL ON)
