heddle_component(ir
  SOURCES type.cpp expr.cpp stmt.cpp rewrite.cpp names.cpp uses.cpp simplify.cpp
  LINKS fmt::fmt)
