heddle_component(support LINKS heddle_ir heddle_target heddle_llvm)
