heddle_component(cpu SOURCES cpu_file.cpp cpu_passes.cpp LINKS heddle_lower heddle_emit)
