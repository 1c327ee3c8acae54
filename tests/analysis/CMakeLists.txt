# LLVM is linked so that the test of isl's version meets the clash that it guards against.
heddle_unit_test(analysis
  SOURCES polynomial_test.cpp bounds_test.cpp dependences_test.cpp address_model_test.cpp
  LINKS heddle_llvm heddle_analysis)
target_link_options(analysis_test PRIVATE LINKER:--no-as-needed)
