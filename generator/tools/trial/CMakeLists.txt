heddle_component(trial LINKS heddle_compile)

foreach(file
    bench.h caller_support.h case.h cells.h cpu_clock.h cpu_device.h draw.h gpu_clock.h gpu_device.h
    judge.h main.cpp memory.h original.h pins.h plan.h probe.h probe_calls.h request.h subject.h
    timing.h tune.h tuning_output.h verify.h workshop.h)
  string(MAKE_C_IDENTIFIER trial_${file} name)
  heddle_embed(heddle_trial generator/tools/trial/trial_templates.h ${name} trial/${file})
endforeach()
