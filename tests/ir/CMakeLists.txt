heddle_unit_test(ir
  SOURCES layout_test.cpp text_test.cpp verify_test.cpp simplify_test.cpp rewrite_test.cpp
          intrinsics_test.cpp
  LINKS heddle_ir heddle_test_support)
