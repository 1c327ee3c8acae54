# The commands use the driver's options, so they are part of the program itself.
add_library(heddle_trial OBJECT
  bench_command.cpp candidates.cpp count_work.cpp parameter_uses.cpp probes.cpp subject.cpp
  trial_command.cpp trial_templates.cpp trial_text.cpp tune_command.cpp tuning_file.cpp
  verify_command.cpp)
heddle_configure(heddle_trial)
target_link_libraries(heddle_trial PUBLIC heddle_ir heddle_llvm)
target_link_libraries(heddle PRIVATE heddle_trial)

foreach(file
    bench.h caller_support.h case.h cells.h cpu_clock.h cpu_device.h draw.h gpu_clock.h gpu_device.h
    judge.h main.cpp memory.h original.h pins.h plan.h probe.h probe_calls.h request.h subject.h
    timing.h tune.h tuning_output.h verify.h workshop.h)
  string(MAKE_C_IDENTIFIER trial_${file} name)
  heddle_embed(heddle_trial generator/tools/trial/trial_templates.h ${name} trial/${file})
endforeach()
