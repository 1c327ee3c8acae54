# The real search, on a card that only pretends to take time.
add_library(trial_harness OBJECT ${PROJECT_SOURCE_DIR}/templates/trial/main.cpp)
heddle_configure(trial_harness)
set_target_properties(trial_harness PROPERTIES CXX_STANDARD 17)  # As on the user's machine.
add_executable(pretend_tune pretend_card.cpp)
heddle_configure(pretend_tune)
target_link_libraries(pretend_tune PRIVATE trial_harness ${CMAKE_DL_LIBS})

function(heddle_trial_tests file)
  foreach(subject IN LISTS ARGN)
    heddle_script_test(trial/${subject} ${file} ${subject})
    set_property(TEST trial/${subject} APPEND PROPERTY ENVIRONMENT
                 PRETEND_TUNE=$<TARGET_FILE:pretend_tune>)
  endforeach()
endfunction()

heddle_trial_tests(verify_test.py Samples Faults Floats Inputs Targets)
heddle_trial_tests(timing_test.py NoGpu Bench Search ExportedTune)
heddle_trial_tests(settings_test.py Settings TuningFile)
