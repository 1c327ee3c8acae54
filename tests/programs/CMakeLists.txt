add_test(NAME case_runner COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/runner_test.py)

foreach(subject checks copies halves included layers named_calls offload other_files reach regions signals slow_paths tour)
  heddle_script_test(${subject} ${subject}_test.py)
endforeach()

set(folder ${PROJECT_SOURCE_DIR}/tests/cases)
file(GLOB cases RELATIVE ${folder} CONFIGURE_DEPENDS ${folder}/*/*.c ${folder}/*/*.cpp)
foreach(case ${cases})
  add_test(NAME case/${case}
           COMMAND Python3::Interpreter ${folder}/run ${folder}/${case} --heddle $<TARGET_FILE:heddle>)
endforeach()

# A call that copies finds this overlap on the host. With a managed heap the launcher must.
foreach(target cuda hip)
  add_test(NAME managed/${target}/stale_subscripts
           COMMAND Python3::Interpreter ${folder}/run ${folder}/wrong/stale_subscripts.c
                   --target ${target} --option=--managed-heap --heddle $<TARGET_FILE:heddle>)
endforeach()

heddle_script_test(mpi mpi_test.py)
