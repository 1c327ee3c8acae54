find_package(GTest REQUIRED)
include(GoogleTest)

foreach(subject support ir frontend normalize analysis passes emit footprint emulator harness driver
                programs samples hip cpu explain trial packaging robustness fuzz device random
                properties)
  add_subdirectory(${subject})
endforeach()
