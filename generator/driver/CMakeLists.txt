heddle_component(pass SOURCES diagnostics.cpp LINKS heddle_ir heddle_target)
