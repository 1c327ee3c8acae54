heddle_unit_test(frontend
  SOURCES translate_text.cpp expressions_test.cpp statements_test.cpp refusals_test.cpp
          objects_test.cpp
          selection_test.cpp drop_in_test.cpp directives_test.cpp announcements_test.cpp
  LINKS heddle_frontend heddle_test_support heddle_llvm)
