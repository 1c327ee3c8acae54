heddle_component(options LINKS heddle_frontend)
