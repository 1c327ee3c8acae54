heddle_component(cpu LINKS heddle_parallelize)
