set(run Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run.py --heddle $<TARGET_FILE:heddle>
        --keep ${CMAKE_CURRENT_BINARY_DIR}/failures --no-shrink -j 1)
add_test(NAME random/gpu COMMAND ${run} --seed 1000 --nests 200 --every-pass)
add_test(NAME random/cpu COMMAND ${run} --seed 2000 --nests 50 --arch cpu)
add_test(NAME random/whole_programs
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/whole_programs.py --scenes 30
                 --heddle $<TARGET_FILE:heddle> --keep ${CMAKE_CURRENT_BINARY_DIR}/failures)
heddle_script_test(random/runner runner_test.py)
