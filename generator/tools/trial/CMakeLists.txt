heddle_component(trial LINKS heddle_compile)
