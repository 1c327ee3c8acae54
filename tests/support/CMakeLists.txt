heddle_component(test_support
  SOURCES run_pass.cpp interpreter.cpp
  LINKS heddle_support)
