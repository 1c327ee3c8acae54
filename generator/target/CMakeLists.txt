heddle_component(target SOURCES target.cpp respell.cpp string_literal.cpp LINKS fmt::fmt heddle_llvm)
