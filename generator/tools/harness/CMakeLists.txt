heddle_component(harness LINKS heddle_support)
