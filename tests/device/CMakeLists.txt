heddle_script_test(device/OnGpu device_test.py)
set_tests_properties(device/OnGpu PROPERTIES RUN_SERIAL ON)
