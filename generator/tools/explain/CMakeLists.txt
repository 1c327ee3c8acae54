heddle_component(explain LINKS heddle_compile)
