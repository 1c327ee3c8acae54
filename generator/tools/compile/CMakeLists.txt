heddle_component(compile LINKS heddle_options heddle_output heddle_harness heddle_gpu heddle_cpu
                               heddle_emit heddle_footprint)
