file(GLOB sources CONFIGURE_DEPENDS *.cpp)
heddle_unit_test(passes SOURCES ${sources} LINKS heddle_gpu heddle_test_support)
