heddle_component(target SOURCES target.cpp respell.cpp)
