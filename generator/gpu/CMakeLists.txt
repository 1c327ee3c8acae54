heddle_component(gpu LINKS heddle_parallelize)
