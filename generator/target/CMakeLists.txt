heddle_component(target LINKS fmt::fmt heddle_llvm)
