foreach(target pragma tuning_file)
  add_test(NAME fuzz/${target}
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run ${target}
                   --llvm ${LLVM_INSTALL_PREFIX})
  set_tests_properties(fuzz/${target} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

# `run` builds the targets with Clang, whatever compiles the rest. This lists them for clang-tidy.
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL pragma_fuzzer.cpp tuning_file_fuzzer.cpp)
heddle_configure(fuzz_targets)
target_link_libraries(fuzz_targets PRIVATE heddle_clang fmt::fmt)
